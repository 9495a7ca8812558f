import { isUtf8 } from "node:buffer";
import type { TextCodec } from "./types";

export interface Decoded {
  /** What the editor shows: no BOM, and the file's own line endings. */
  editorText: string;
  /** What Codex gets from the same bytes. It always reads UTF-8, and keeps a BOM as a character. */
  codexText: string;
  savedAs: "utf8" | "utf8bom" | "other";
  /** Codex and the editor read the same text, apart from a BOM. */
  codexAgrees: boolean;
  /** Decoding put replacement characters in `editorText`. Any that the file really holds do not count. */
  garbled: boolean;
  /** A BOM or `files.encoding` accounts for every byte, so writing `editorText` as UTF-8 writes no guess. */
  convertible: boolean;
}

export const BOM = "\ufeff";

/** A text in each encoding that a BOM can announce: UTF-8, UTF-16 LE and UTF-16 BE. */
export const unicodeForms = (text: string): Buffer[] => [
  Buffer.from(text),
  Buffer.from(text, "utf16le"),
  Buffer.from(text, "utf16le").swap16(),
];

/** Reads a file's bytes as the editor does. Undefined for a binary file. */
export async function decode(bytes: Buffer, file: string, codec: TextCodec): Promise<Decoded | undefined> {
  const editorText = await codec.decode(bytes, file).catch(() => undefined);
  // The editor looks for NUL only at the start of a file, and so takes many a PDF for text.
  if (editorText === undefined || editorText.includes("\0")) return undefined;

  const asUtf8 = bytes.toString();
  const codexText = asUtf8 === editorText ? editorText : asUtf8;
  const validUtf8 = isUtf8(bytes) && !bytes.includes(0);
  const savedAs = !validUtf8 ? "other" : codexText.startsWith(BOM) ? "utf8bom" : "utf8";
  const codexAgrees = validUtf8 && (codexText === editorText || codexText === BOM + editorText);

  const exact =
    codexAgrees ||
    (editorText.isWellFormed() && unicodeForms(BOM + editorText).some((form) => form.equals(bytes)));
  const garbled = !exact && editorText.toWellFormed().includes("\ufffd");
  // Encoding follows `files.encoding` and never guesses, so a guessed text does not give the same bytes back.
  const convertible =
    savedAs !== "utf8" && (exact || (!garbled && bytes.equals(await codec.encode(editorText, file))));
  return { editorText, codexText, savedAs, codexAgrees, garbled, convertible };
}

export const garbledWarning = (name: string): string =>
  `Some characters of ${name} could not be read, so Codex gets \ufffd in their place. ` +
  "Set files.encoding to the file's encoding, or turn on files.autoGuessEncoding.";
