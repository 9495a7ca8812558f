import { readFileSync } from "node:fs";
import { afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { run } from "../support/scriptedModel.mjs";
import { utf16le } from "../support/textCodec";
import { text, Typist } from "../support/typist.mjs";

let editor, page, link, user;

beforeAll(async () => {
  user = await Typist.atWork();
  ({ editor } = user);
  ({ page, link } = editor);
});
beforeEach(() => user.startTurn());
afterEach(({ task }) => user.tidyUp({ failed: task.result?.state === "fail" }));

/** Opens a new file of these bytes in an encoding, and types in it. */
async function editIn(encoding, bytes) {
  const [name] = await user.open(1, bytes);
  await editor.command("Change File Encoding");
  await editor.pick("Reopen with Encoding");
  await page.getByPlaceholder("Select File Encoding to Reopen File").fill(encoding);
  await editor.pick(encoding);
  await page
    .locator(".statusbar-item")
    .getByText(new RegExp(encoding.replace(" ", " ?")))
    .waitFor();
  await user.focused(name);
  await user.type("1");
  return name;
}

const latin1 = (content) => Buffer.from(content, "latin1");
const bytesOf = (name) => readFileSync(user.at(name));
const codexWrites = (name, bytes) =>
  user.codex(run(`echo ${bytes.toString("base64")} | base64 -d > ${name}`));

test.each([
  ["UTF-16 LE", "é語", (content) => utf16le(content.replace("#", "é語"))],
  ["Windows 1252", "é€’", (content) => latin1(content.replace("#", "\xe9\x80\x92"))],
  ["Shift JIS", "表示", (content) => latin1(content.replace("#", "\x95\x5c\x8e\xa6"))],
])("a write in %s is merged and saved byte for byte, over a slow link", async (encoding, word, encode) => {
  const name = await editIn(encoding, encode(text("", "old #")));
  link.delayMs = 150;
  await codexWrites(name, encode(text("", "newer #")));
  await user.shows(name, text("1", `newer ${word}`));
  // The save comes before this one is merged, and must wait for it.
  await codexWrites(name, encode(text("", "newest #")));
  await user.press("Control+s");
  await expect.poll(() => bytesOf(name)).toEqual(encode(text("1", "newest #")));
  await expect.poll(() => user.isDirty(name)).toBe(false);
});

test.each([
  ["CP 437", "which TextDecoder lacks"],
  ["ISO 8859-9", "in which TextDecoder reads a byte differently"],
])("a write in %s, %s, is not merged, and VS Code asks", async (encoding) => {
  const name = await editIn(encoding, latin1(text()));
  const theirs = latin1(text("", "newer \x80"));
  await codexWrites(name, theirs);
  await editor.notification(`Codex changed ${name}, and in its encoding`).waitFor();
  await user.press("Control+s");
  await user.refusal().waitFor();
  expect(bytesOf(name)).toEqual(theirs);
  await user.shows(name, text("1"));
  await user.refusal().getByRole("button", { name: "Overwrite" }).click();
  await user.saved(name, text("1"));
  await editor.command("Notifications: Clear All Notifications");
});
