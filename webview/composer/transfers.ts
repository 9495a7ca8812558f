import { imageTooLarge } from "../../src/messages/limits";
import { act } from "../host";
import { failure, view } from "../state";

function attachImage(file: File): void {
  failure.value = imageTooLarge(file.name, file.size);
  if (failure.value) return;
  const thread = view.key.value;
  const reader = new FileReader();
  reader.onload = () => {
    const url = reader.result as string;
    act("attachImage", { name: file.name, base64: url.slice(url.indexOf(",") + 1) }, thread);
  };
  reader.onerror = () => (failure.value = `${file.name} could not be read. Attach it again.`);
  reader.readAsDataURL(file);
}

export function onPaste(event: ClipboardEvent): void {
  // Cells copied from a spreadsheet come with a picture of themselves, and the text is what is meant.
  if (!event.clipboardData?.files.length || event.clipboardData.getData("text/plain")) return;
  event.preventDefault();
  [...event.clipboardData.files].forEach(attachImage);
}

export function onDrop(event: DragEvent): void {
  const files = [...(event.dataTransfer?.files ?? [])];
  const uris = (event.dataTransfer?.getData("text/uri-list") ?? "")
    .split(/\r?\n/)
    .filter((uri) => /^(file|vscode-remote):/.test(uri));
  if (!files.length && !uris.length) return;
  event.preventDefault();
  if (files.length) files.forEach(attachImage);
  else for (const uri of uris) act("attach", { kind: "uri", path: uri });
}
