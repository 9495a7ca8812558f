import { createHash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import iconv from "iconv-lite";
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

/**
 * Bytes as this document would show them, or undefined if they are not text in its encoding.
 * `workspace.decode` asks the window twice, which on a slow link takes longer than a save waits.
 */
export function asTextOf(document: Document, bytes: Buffer): string | undefined {
  const encoding = document.encoding === "utf8bom" ? "utf8" : document.encoding;
  if (!iconv.encodingExists(encoding)) return undefined;
  const text = iconv.decode(bytes, encoding);
  if (text.includes("\0") || (encoding.startsWith("utf16") && !bytes.includes(0))) return undefined;
  if (eolOf(text)) return text;
  return withLf(text).replaceAll("\n", document.eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n");
}

/** Undefined if the file is gone, too large or not text. Synchronous, so that no event of the editor comes between. */
export function textOnDisk(document: Document): string | undefined {
  try {
    const stats = statSync(document.uri.fsPath);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
    return asTextOf(document, readFileSync(document.uri.fsPath));
  } catch {
    return undefined;
  }
}
