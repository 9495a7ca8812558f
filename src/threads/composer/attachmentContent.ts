import { existsSync } from "node:fs";
import { access, readdir, realpath } from "node:fs/promises";
import path from "node:path";
import { errorMessage } from "../../base/errors";
import { displayPath, isInside, realPath } from "../../base/paths";
import type { Checkout } from "../../checkout/checkout";
import { type EditorQueries, isNotebook, nameWithCell } from "../../context";
import { Git } from "../../git/git";
import type { UserInput } from "../../protocol/threads";
import type { Attachment } from "./attachment";
import { commentContent } from "./comments";
import { attachmentInput } from "./messageInput";
import { aside, compareSelection, type Comparison, NOT_HERE, warningFor } from "./otherCopy";

const MAX_FOLDER_FILES = 500;
const MAX_FOLDER_CHARS = 100_000;
const MAX_PROBLEMS = 200;
const IN_FOLDER =
  "(The rest are reported in the user's own checkout. Your copy may have them on other lines, or not at all.)";

/** Where attachments are read from. */
interface Source {
  checkout: Pick<Checkout, "root" | "git" | "context" | "copies">;
  /** The checkout's root, then the thread's other folders. */
  folders: string[];
  queries: Pick<EditorQueries, "diagnostics">;
}

/** The same while one message is read, with what the user should be told about its files. */
type Reading = Source & { warnings: string[] };

async function fileContent(file: string, { checkout, folders, warnings }: Reading): Promise<string> {
  const read = await checkout.context.readAttachment(file, folders.slice(1));
  if ("refused" in read) throw new Error(read.refused);
  if (read.warning) warnings.push(read.warning);
  return read.unsaved ? `(Unsaved: the file on disk differs.)\n${read.text}` : read.text;
}

async function filesUnder(folder: string): Promise<string[]> {
  const known = await new Git(folder)
    .paths("ls-files", "--cached", "--others", "--exclude-standard")
    .catch(() => []);
  if (known.length) return known.map((name) => path.join(folder, name));

  const files: string[] = [];
  const folders = [folder];
  for (const parent of folders) {
    if (files.length > MAX_FOLDER_FILES) break;
    for (const entry of await readdir(parent, { withFileTypes: true })) {
      if (entry.name === ".git" || entry.name === "node_modules") continue;
      (entry.isDirectory() ? folders : files).push(path.join(parent, entry.name));
    }
  }
  return files;
}

/** Every file is named, and its text follows while the budget lasts. */
async function folderContent(folder: string, reading: Reading): Promise<string> {
  const { context, root, copies } = reading.checkout;
  const files = await filesUnder(folder);
  let budget = MAX_FOLDER_CHARS;

  async function textOf(file: string): Promise<string> {
    const real = await realpath(file);
    if (!reading.folders.some((each) => isInside(each, copies.own(real)))) {
      throw new Error("it links outside the workspace");
    }
    if (context.isExcluded(file) || context.isExcluded(real)) throw new Error("it is excluded");
    const text = await fileContent(real, reading);
    if (text.length > budget) {
      throw new Error("the folder is too large to send whole; read it if you need it");
    }
    budget -= text.length;
    return text;
  }

  const sections: string[] = [];
  for (const file of files.slice(0, MAX_FOLDER_FILES)) {
    const text = await textOf(file).catch(
      (error: unknown) => `(Left out: ${copies.ownIn(errorMessage(error))}.)`,
    );
    sections.push(`=== ${displayPath(root, copies.own(file))} ===\n${text}`);
  }
  if (files.length > MAX_FOLDER_FILES) {
    sections.push(`(Only the first ${MAX_FOLDER_FILES} files are listed.)`);
  }
  return sections.join("\n") || "(The folder is empty.)";
}

async function diffContent({ checkout: { root, git, context } }: Source): Promise<string> {
  const untracked = await git.paths("ls-files", "--others", "--exclude-standard");
  const base = await git.run("rev-parse", "--verify", "HEAD").then(
    () => "HEAD",
    () => "--cached",
  );
  // Without renames, so that an excluded file cannot come along under its other name.
  const options = [
    "--no-ext-diff",
    "--no-textconv",
    "--no-renames",
    "--no-color",
    "--submodule=short",
    "--relative",
    base,
  ];
  const changed = await git.paths("diff", "--name-only", ...options);
  const excluded = changed.filter((name) => context.isExcluded(path.join(root, name)));
  const diff = await git.run(
    "diff",
    ...options,
    "--",
    ".",
    ...excluded.map((name) => `:(exclude,literal)${name}`),
  );
  const listed = (heading: string, names: string[]) => names.length > 0 && `${heading}:\n${names.join("\n")}`;
  const sections = [
    diff,
    listed("Changed, but excluded from this diff", excluded),
    listed("Untracked", untracked),
  ];
  return sections.filter(Boolean).join("\n") || "(There are no uncommitted changes.)";
}

async function problemsContent({ checkout, folders, queries }: Source): Promise<string> {
  const { root, context, copies } = checkout;
  // What the user sees in Problems is mostly of the folder, so a worktree's thread gets that too, after its own.
  const isOwn = (file: string) => folders.some((folder) => isInside(folder, file));
  const counts = (file: string) => isOwn(file) || (copies.inFolder(file) === file && isOwn(copies.own(file)));
  const problems = (await queries.diagnostics())
    .filter(({ path: file, severity }) => severity !== "info" && counts(file) && !context.isExcluded(file))
    .sort((a, b) => Number(isOwn(b.path)) - Number(isOwn(a.path)));
  const lines = problems.slice(0, MAX_PROBLEMS).map(({ path: file, cell, line, severity, message }) => {
    const name = nameWithCell(displayPath(root, copies.own(file)), cell);
    return `${name}:${line} ${severity}: ${copies.ownIn(message)}`;
  });
  const firstForeign = problems.slice(0, MAX_PROBLEMS).findIndex(({ path: file }) => !isOwn(file));
  if (firstForeign >= 0) lines.splice(firstForeign, 0, IN_FOLDER);
  if (problems.length > MAX_PROBLEMS) lines.push(`(And ${problems.length - MAX_PROBLEMS} more.)`);
  return lines.join("\n") || "(The editor reports no problems.)";
}

/** A comment goes even if its file is gone or cannot be read, with its lines as they were. */
async function commentInput(
  comment: Attachment,
  { checkout, folders }: Source,
  note?: string,
): Promise<UserInput> {
  const read = await checkout.context.readAttachment(comment.path ?? "", folders.slice(1));
  // A notebook is read as cells, and the comment is on lines of its JSON.
  const now = "text" in read && !isNotebook(comment.path ?? "") ? read : undefined;
  const { label, content } = commentContent(comment, checkout.root, now);
  return attachmentInput({ ...comment, label }, content, note);
}

/** Nobody was asked about this file, and it may have been excluded while its message waited. */
function editorContent(file: string, selected: string, { checkout: { context } }: Source): string {
  if (context.isExcluded(file) || context.isExcluded(realPath(file))) {
    throw new Error("it matches codexThreads.exclude");
  }
  return selected;
}

async function compare(attachment: Attachment, { checkout, folders }: Source): Promise<Comparison> {
  const { kind, label, path: file = "" } = attachment;
  const own = checkout.copies.own(file);
  if (!existsSync(own)) return { outcome: "missing", label, note: NOT_HERE };
  if (kind === "folder") return { outcome: "same", label };
  const read = (each: string) => checkout.context.textOf(each, folders.slice(1));
  const [ours, theirs] = await Promise.all([read(own), read(file)]);
  if (kind === "file") {
    if (theirs === undefined || ours === theirs) return { outcome: "same", label };
    return { outcome: "differs", label, note: aside("Its text differs there, and the one above is yours.") };
  }
  const comparison = compareSelection(attachment, { ours, theirs });
  // A comment says for itself where its lines are.
  return kind === "comment" ? { outcome: comparison.outcome, label } : comparison;
}

/** The attachment as one of the thread's own checkout, whichever the user took it from, with a note for the model. */
async function asOwn(attachment: Attachment, reading: Reading): Promise<[Attachment, note?: string]> {
  const { copies } = reading.checkout;
  const { kind, path: given, text = "", otherCopy } = attachment;
  const file = given && otherCopy ? copies.inFolder(given) : given;
  if (kind === "image") return [attachment];
  if (!file) {
    const own = kind === "selection" ? text : copies.ownIn(text);
    if (own === text) return [attachment];
    const note = aside("Its paths have been changed to lead into yours, where the files may differ.");
    return [{ ...attachment, label: copies.ownIn(attachment.label), text: own }, note];
  }
  if (!copies.isForeign(file) && !otherCopy) return [attachment];

  const { outcome, label, note } = await compare({ ...attachment, path: file }, reading);
  const warning = warningFor(attachment, outcome, copies.isWorktree ? "this worktree" : "the folder");
  // The editor's chip comes unasked, and with nothing selected it has sent no text.
  if (warning && (kind !== "editor" || text)) reading.warnings.push(warning);
  const isReadThere = outcome === "missing" && (kind === "file" || kind === "folder");
  return [{ ...attachment, label, path: isReadThere ? file : copies.own(file) }, note];
}

async function inputFor(given: Attachment, reading: Reading): Promise<UserInput> {
  const [attachment, note] = await asOwn(given, reading);
  const { kind, path: file = "", text = "" } = attachment;
  if (kind === "image") return access(file).then(() => ({ type: "localImage", path: file }));
  if (kind === "comment") return commentInput(attachment, reading, note);
  const readers = {
    file: () => fileContent(file, reading),
    folder: () => folderContent(file, reading),
    diff: () => diffContent(reading),
    problems: () => text || problemsContent(reading),
    selection: () => text,
    conversation: () => text,
    editor: () => editorContent(file, text, reading),
    terminal: () => text,
    debugger: () => text,
  };
  return attachmentInput(attachment, await readers[kind](), note);
}

/** Reads each attachment as it is now. One that cannot be read fails the whole message. */
export async function readAttachments(attachments: Attachment[], source: Source) {
  const reading: Reading = { ...source, warnings: [] };
  const inputs = await Promise.all(
    attachments.map((attachment) =>
      inputFor(attachment, reading).catch((error: unknown) => {
        throw new Error(
          `${attachment.label} cannot be attached: ${errorMessage(error)}. Edit the message to remove it.`,
        );
      }),
    ),
  );
  return { inputs, warnings: reading.warnings };
}
