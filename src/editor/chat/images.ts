import { createHash } from "node:crypto";
import { mkdir, readFile, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { realPath } from "../../base/paths";
import { parseLink } from "../../messages/links";
import type { ImageSource } from "../../messages/transcriptActions";
import { ThreadStore } from "../../threads";
import { uriOf } from "../shared/paths";
import { literally } from "./citedFiles";
import type { Target } from "./feature";
import { asMeantBy, isAtHand, openLink } from "./links";

/** An image goes to the panel whole, and a larger one would hold up the stream on a remote link. */
const MAX_THUMBNAIL_BYTES = 10 * 1024 * 1024;

const mimeTypes = new Map([
  [".png", "image/png"],
  [".jpg", "image/jpeg"],
  [".jpeg", "image/jpeg"],
  [".gif", "image/gif"],
  [".webp", "image/webp"],
  [".svg", "image/svg+xml"],
]);

const extensionFor = (mimeType: string) => [...mimeTypes].find(([, type]) => type === mimeType)?.[0];

async function fileUrl(file: string): Promise<string | null> {
  const mimeType = mimeTypes.get(path.extname(file).toLowerCase());
  const stats = await stat(file).catch(() => undefined);
  if (!mimeType || !stats?.isFile() || stats.size > MAX_THUMBNAIL_BYTES) return null;
  const base64 = await readFile(file, "base64").catch(() => undefined);
  return base64 ? `data:${mimeType};base64,${base64}` : null;
}

async function linkedUrl({ session, thread }: Target, href: string): Promise<string | null> {
  const link = parseLink(href);
  for (const reading of link?.kind === "file" ? asMeantBy(thread, link.readings) : []) {
    for (const file of literally(reading.path, thread.status.folders).map(realPath)) {
      const url = isAtHand(file, session) && (await fileUrl(file));
      if (url) return url;
    }
  }
  return null;
}

export async function thumbnail(target: Target, source: ImageSource): Promise<string | null> {
  if ("path" in source) return linkedUrl(target, source.path);
  const image = target.thread.transcript.imagesOf(source.itemId)[source.index];
  if (!image) return null;
  if ("path" in image) return fileUrl(image.path);
  const fits = Buffer.byteLength(image.base64, "base64") <= MAX_THUMBNAIL_BYTES;
  return fits && extensionFor(image.mimeType) ? `data:${image.mimeType};base64,${image.base64}` : null;
}

/** The editor's viewer needs a file. It lies with the thread's attachments, and is deleted with them. */
async function saveForViewing({ session, key }: Target, mimeType: string, base64: string): Promise<string> {
  const extension = extensionFor(mimeType);
  if (!extension) throw new Error("Only a PNG, JPEG, GIF, WebP or SVG image can be opened.");
  const name = createHash("sha256").update(base64).digest("hex");
  const { dir } = new ThreadStore(session.store).thread(key).child("images", name);
  await mkdir(dir, { recursive: true, mode: 0o700 });
  const file = path.join(dir, `image${extension}`);
  await writeFile(file, base64, "base64");
  return file;
}

export async function openImage(target: Target, source: ImageSource, viewColumn: vscode.ViewColumn) {
  if ("path" in source) return openLink(target, source.path, viewColumn);
  const image = target.thread.transcript.imagesOf(source.itemId)[source.index];
  if (!image) throw new Error("That image is no longer in the thread.");
  const file = "path" in image ? image.path : await saveForViewing(target, image.mimeType, image.base64);
  if (!(await stat(file).catch(() => undefined))) {
    throw new Error(`There is no file ${file}. It may have been moved or deleted.`);
  }
  await vscode.commands.executeCommand("vscode.open", uriOf(file), { viewColumn });
}
