import path from "node:path";
import { realPath } from "../../base/paths";
import type { Thread } from "../../threads";
import { confirm } from "./dialogs";
import { isInWorkspace } from "./paths";

/** Asks first about a file that we would never send unasked. */
export async function maySend({ checkout }: Pick<Thread, "checkout">, file: string): Promise<boolean> {
  const real = realPath(file);
  const name = path.basename(file);
  if (checkout.context.isExcluded(file) || checkout.context.isExcluded(real)) {
    return confirm(
      `Send ${name} to Codex?`,
      "It matches codexThreads.exclude, so it may hold secrets.",
      "Send It",
    );
  }
  if (isInWorkspace(real)) return true;
  return confirm(`Send ${name} to Codex?`, `It is outside the workspace, at ${real}.`, "Send It");
}
