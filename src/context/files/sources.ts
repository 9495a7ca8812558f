import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import type { Copies } from "../../base/copies";
import { inSlice } from "../../base/inSlice";
import { displayPath, isInside } from "../../base/paths";
import { type Content, contentFor, type FileContent, type FileReader, refusalFor } from "../reader";
import type { Rule } from "../rules/format";
import type { FolderChoices, ThreadChoices } from "../stored";
import type { Candidate } from "./find";

/** A context file as it is now. Its path is its id. */
export interface Source extends Candidate {
  /** `label` is shown to the user, and `name` to the model. */
  label: string;
  name: string;
  real: string;
  /** What the model should have. */
  content?: Content;
  unsaved?: boolean;
  /** Decoding left replacement characters in `content`. */
  garbled?: boolean;
  /** The file on disk, which is what Codex would read. */
  saved?: FileContent;
  leftOut?: LeftOut;
  /** Set for a file in another tool's rule format. */
  rule?: Rule;
  /** The file that has made the rule apply, or the rule's own if a message has named it. */
  trigger?: string;
}

export interface LeftOut {
  reason: string;
  /**
   * The transcript does not report `choice`, `config`, `empty`, `missing` or `waiting`. The user can allow `link` and
   * `deniedLink`.
   */
  cause: "choice" | "config" | "empty" | "missing" | "waiting" | "link" | "deniedLink" | "problem";
}

export interface Surroundings {
  /** The thread's own folder first. */
  folders: [string, ...string[]];
  home: string;
  reader: FileReader;
  unsaved: ReadonlyMap<string, string>;
  folderChoices: FolderChoices;
  threadChoices: ThreadChoices;
  /** The files that the thread has had attached, or has read or changed. */
  filesInPlay: string[];
  /** What the message names after an `@`. */
  named: string[];
  /** `codexThreads.exclude`, as the thread's own folder has it. */
  isExcluded: (file: string) => boolean;
  copies: Copies;
  limitTokens: number;
}

const ONLY_IN_FOLDER =
  "the folder has it and this worktree does not. “Update Worktree” brings it, unless Git ignores it: name such a file in .worktreeinclude";

export async function readSource(candidate: Candidate, around: Surroundings): Promise<Source> {
  const source: Source = { ...candidate, ...namesOf(candidate, around), real: candidate.path };
  const refuse = ({ refused, missing }: { refused: string; missing?: boolean }): Source => ({
    ...source,
    leftOut: { reason: refused, cause: missing ? "missing" : "problem" },
  });
  try {
    source.real = await inSlice(() => realpathSync.native(source.path));
  } catch (error) {
    const refusal = refusalFor(error);
    const isInFolder = refusal.missing && existsSync(around.copies.inFolder(source.path));
    if (!isInFolder) return refuse(refusal);
    const switchedOff = userObjection(source.path, around.folderChoices, around.threadChoices);
    return { ...source, leftOut: switchedOff ?? { reason: ONLY_IN_FOLDER, cause: "problem" } };
  }
  const leftOut = objection(source, around);
  if (leftOut) return { ...source, leftOut };

  // A file past 16 bytes a token (UTF-16 with CRLF) cannot fit the limit, so it is not read. The global
  // `AGENTS.md` has no limit, since Codex sends it anyway.
  const maxBytes = source.codexReads === "always" ? 2 ** 26 : around.limitTokens * 16;
  const saved = await around.reader.read(source.real, maxBytes);
  const buffer = around.unsaved.get(source.real);
  if ("refused" in saved) {
    return refuse(saved.tooLarge ? { refused: `${saved.refused} for ${limitOf(around)}` } : saved);
  }
  const content = buffer === undefined ? saved : contentFor(source.real, buffer);
  if ("refused" in content) return refuse(content);
  if (!content.text.trim()) return { ...source, saved, leftOut: { reason: "it is empty", cause: "empty" } };
  const garbled = saved.garbled && content.text.includes("\ufffd");
  return { ...source, saved, content, garbled, unsaved: content.version !== saved.version };
}

export const limitOf = ({ limitTokens }: Surroundings) =>
  `the limit of ${limitTokens.toLocaleString("en")} tokens for all context (codexThreads.contextLimit)`;

function objection(source: Source, around: Surroundings): LeftOut | undefined {
  const { path: file, real, scope, kind, importedBy } = source;
  const { folderChoices, threadChoices } = around;
  const switchedOff = userObjection(file, folderChoices, threadChoices);
  if (switchedOff && source.codexReads !== "always") return switchedOff;
  if (!scope && !importedBy) return undefined;
  if (importedBy && real.split(path.sep).includes(".git")) {
    return { reason: "it is one of Git's own files, which can hold credentials", cause: "problem" };
  }
  if (scope && !isInside(scope.root, real) && !folderChoices.allowed.includes(real)) {
    const cause = folderChoices.denied.includes(real) ? "deniedLink" : "link";
    const reason =
      file === real ? "it lies outside the workspace" : `it links outside the workspace, to ${real}`;
    return { reason, cause };
  }
  // The user may pin an excluded file on purpose, but a pin that links to an excluded file is refused.
  const { isExcluded } = scope ?? around;
  const covered = kind === "pinned" ? !isExcluded(file) && isExcluded(real) : [file, real].some(isExcluded);
  return covered ? { reason: "it matches codexThreads.exclude", cause: "problem" } : undefined;
}

export function userObjection(id: string, folder: FolderChoices, thread: ThreadChoices): LeftOut | undefined {
  if (folder.excluded.includes(id)) return { reason: "it is excluded for this folder", cause: "choice" };
  if (thread.excluded.includes(id)) return { reason: "it is excluded for this thread", cause: "choice" };
  return undefined;
}

/**
 * The model gets an absolute path for a file outside the thread's own folder, so it cannot confuse two of the same
 * name.
 */
function namesOf({ path: file, kind, codexReads, scope }: Candidate, { folders: [own], home }: Surroundings) {
  if (kind === "memory") return { label: "Personal memory", name: "personal memory" };
  const name = displayPath(own, file);
  if (codexReads === "always") return { name, label: `${path.basename(file)} (global)` };
  if (!scope || !isInside(scope.root, file)) {
    return { name, label: name === file && isInside(home, file) ? `~/${displayPath(home, file)}` : name };
  }
  const relative = path.relative(scope.folder, file).replaceAll(path.sep, "/");
  return { name, label: scope.folder === own ? relative : `${path.basename(scope.folder)}: ${relative}` };
}
