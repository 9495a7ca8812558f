import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import * as vscode from "vscode";
import { MAX_FILE_BYTES } from "../../../changes";

type Document = vscode.TextDocument;

export const hashOf = (text: string): string => createHash("sha256").update(text).digest("hex");

export const withLf = (text: string): string => text.replace(/\r\n?/g, "\n");

/** Undefined for a text with no line endings, or with several kinds. */
export function eolOf(text: string): vscode.EndOfLine | undefined {
  const [first, second] = new Set(text.match(/\r\n?|\n/g));
  if (second || !first || first === "\r") return undefined;
  return first === "\n" ? vscode.EndOfLine.LF : vscode.EndOfLine.CRLF;
}

/** VS Code's names of encodings, where `TextDecoder` knows them by another. */
const labels: Record<string, string> = {
  utf8bom: "utf-8",
  utf16le: "utf-16le",
  utf16be: "utf-16be",
  macroman: "macintosh",
  koi8r: "koi8-r",
  koi8u: "koi8-u",
  shiftjis: "shift_jis",
  eucjp: "euc-jp",
  euckr: "euc-kr",
  cp950: "big5",
  big5hkscs: "big5",
};

export const isUnicode = ({ encoding }: Document): boolean => encoding.startsWith("utf");

/** Undefined if `TextDecoder` lacks the document's encoding, or the bytes are not valid in a legacy one. */
function decode(document: Document, bytes: Uint8Array): string | undefined {
  const label = labels[document.encoding] ?? document.encoding.replace("windows", "windows-");
  try {
    const decoder = new TextDecoder(label, { fatal: !isUnicode(document) });
    // Without `stream`, some versions of Node read Windows-1252 as Latin-1, and lose "€" and curly quotes.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return undefined;
  }
}

/**
 * Whether VS Code can save this text in the document's encoding with no character changed. In legacy
 * encodings, `TextDecoder` and VS Code disagree about a few characters, which a save would turn into "?".
 */
export async function survivesSave(document: Document, text: string): Promise<boolean> {
  return decode(document, await vscode.workspace.encode(text, { encoding: document.encoding })) === text;
}

/**
 * Bytes as this document would show them, or undefined if they cannot be read in its encoding.
 * This does not use `workspace.decode`, which waits for the window: the callers compare the disk with
 * the document inside an editor event, and a keystroke or a save must not come between.
 */
export function asTextOf(document: Document, bytes: Buffer): string | undefined {
  const text = decode(document, bytes);
  if (text === undefined || text.includes("\0")) return undefined;
  // UTF-16 has a zero byte in every space and line break, so a file with none was rewritten in another encoding.
  if (document.encoding.startsWith("utf16") && !bytes.includes(0)) return undefined;
  if (eolOf(text)) return text;
  return withLf(text).replaceAll("\n", document.eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n");
}

/** Undefined if the file is gone, too large, or not text in the document's encoding. */
export function textOnDisk(document: Document): string | undefined {
  try {
    const stats = statSync(document.uri.fsPath);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
    return asTextOf(document, readFileSync(document.uri.fsPath));
  } catch {
    return undefined;
  }
}
