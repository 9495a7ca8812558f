import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { appendNote, ensureMemory } from "../../src/context/memory";
import { textCodec, utf16be, utf16le } from "../support/textCodec";

const utf8 = (text) => Buffer.from(text);
const latin1 = (text) => Buffer.from(text, "latin1");

function notes(bytes) {
  const dir = mkdtempSync(path.join(tmpdir(), "notes-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const file = path.join(dir, "MEMORY.md");
  if (bytes) writeFileSync(file, bytes);
  return file;
}

test.for([
  ["UTF-8", utf8, {}],
  ["UTF-8 with a BOM, whatever the settings", (text) => utf8(`\ufeff${text}`), { encoding: "latin1" }],
  ["UTF-16 LE", utf16le, {}],
  ["UTF-16 BE", utf16be, {}],
  ["the encoding of the settings", latin1, { encoding: "latin1" }],
])("a note is added in %s", async ([, encode, settings]) => {
  const file = notes(encode("é\r\nold"));
  await appendNote(file, "café\nmore", textCodec(settings));
  expect(readFileSync(file)).toEqual(encode("é\r\nold\r\n- café\r\n  more\r\n"));
});

test.for([
  ["is garbled", latin1("é\n"), {}, "é", "files.encoding"],
  ["has a guessed encoding", latin1("é\n"), { guess: "latin1" }, "é", "add it there"],
  ["cannot hold the note", latin1("é\n"), { encoding: "latin1" }, "語", "add it there"],
  ["is UTF-8 against the settings", utf8("é\n"), { encoding: "latin1" }, "é", "add it there"],
  ["is binary", Buffer.from([1, 0, 0, 2]), {}, "a", "not a text file"],
])("a file that %s is left as it is", async ([, bytes, settings, note, error]) => {
  const file = notes(bytes);
  await expect(appendNote(file, note, textCodec(settings))).rejects.toThrow(error);
  expect(readFileSync(file)).toEqual(bytes);
});

test("a file that is saved in another encoding meanwhile gets the note in that one", async () => {
  const file = notes(utf8("old\n"));
  const codec = textCodec();
  const encode = (text) => (writeFileSync(file, utf16le("old\n")), codec.encode(text));
  await appendNote(file, "é", { ...codec, encode });
  expect(readFileSync(file)).toEqual(utf16le("old\n- é\n"));
});

test("personal memory holds any note, whatever the settings", async () => {
  const store = { dir: path.dirname(notes()) };
  for (const note of ["語", "é"]) {
    await appendNote(await ensureMemory(store), note, textCodec({ encoding: "latin1" }));
  }
  expect(readFileSync(await ensureMemory(store), "utf8")).toBe("\ufeff- 語\n- é\n");
});
