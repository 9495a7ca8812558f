import { access, readdir, realpath } from "node:fs/promises";
import path from "node:path";
import { errorMessage } from "../../base/errors";
import { displayPath, isInside } from "../../base/paths";
import { Git } from "../../git/git";
import type { UserInput } from "../../protocol/threads";
import type { Thread } from "../thread";
import type { Attachment } from "./attachment";
import { attachmentInput } from "./messageInput";

const MAX_FOLDER_FILES = 500;
const MAX_FOLDER_CHARS = 100_000;
const MAX_PROBLEMS = 200;

async function fileContent(file: string, { session, folders }: Thread): Promise<string> {
  const read = await session.checkout.context.readAttachment(file, folders.slice(1));
  if ("refused" in read) throw new Error(read.refused);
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
async function folderContent(folder: string, thread: Thread): Promise<string> {
  const { context, root } = thread.session.checkout;
  const files = await filesUnder(folder);
  let budget = MAX_FOLDER_CHARS;

  async function textOf(file: string): Promise<string> {
    const real = await realpath(file);
    if (!thread.folders.some((each) => isInside(each, real))) {
      throw new Error("it links outside the workspace");
    }
    if (context.isExcluded(file) || context.isExcluded(real)) throw new Error("it is excluded");
    const text = await fileContent(real, thread);
    if (text.length > budget) {
      throw new Error("the folder is too large to send whole; read it if you need it");
    }
    budget -= text.length;
    return text;
  }

  const sections: string[] = [];
  for (const file of files.slice(0, MAX_FOLDER_FILES)) {
    const text = await textOf(file).catch((error: unknown) => `(Left out: ${errorMessage(error)}.)`);
    sections.push(`=== ${displayPath(root, file)} ===\n${text}`);
  }
  if (files.length > MAX_FOLDER_FILES) {
    sections.push(`(Only the first ${MAX_FOLDER_FILES} files are listed.)`);
  }
  return sections.join("\n") || "(The folder is empty.)";
}

async function diffContent({
  session: {
    checkout: { root: folder, context },
  },
}: Thread): Promise<string> {
  const untracked = await new Git(folder).paths("ls-files", "--others", "--exclude-standard");
  const base = await new Git(folder).run("rev-parse", "--verify", "HEAD").then(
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
  const changed = await new Git(folder).paths("diff", "--name-only", ...options);
  const excluded = changed.filter((name) => context.isExcluded(path.join(folder, name)));
  const diff = await new Git(folder).run(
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

async function problemsContent({ session, folders }: Thread): Promise<string> {
  const problems = (await session.host.queries.diagnostics()).filter(
    ({ path: file, severity }) =>
      severity !== "info" &&
      folders.some((folder) => isInside(folder, file)) &&
      !session.checkout.context.isExcluded(file),
  );
  const lines = problems
    .slice(0, MAX_PROBLEMS)
    .map(
      ({ path: file, line, severity, message }) =>
        `${displayPath(session.folder, file)}:${line} ${severity}: ${message}`,
    );
  if (problems.length > MAX_PROBLEMS) lines.push(`(And ${problems.length - MAX_PROBLEMS} more.)`);
  return lines.join("\n") || "(The editor reports no problems.)";
}

async function inputFor(attachment: Attachment, thread: Thread): Promise<UserInput> {
  const { kind, path: file = "", text = "" } = attachment;
  if (kind === "image") return access(file).then(() => ({ type: "localImage", path: file }));
  const readers = {
    file: () => fileContent(file, thread),
    folder: () => folderContent(file, thread),
    diff: () => diffContent(thread),
    problems: () => text || problemsContent(thread),
    selection: () => text,
    conversation: () => text,
  };
  return attachmentInput(attachment, await readers[kind]());
}

export function attachmentInputs(attachments: Attachment[], thread: Thread): Promise<UserInput[]> {
  return Promise.all(
    attachments.map((attachment) =>
      inputFor(attachment, thread).catch((error: unknown) => {
        throw new Error(
          `${attachment.label} cannot be attached: ${errorMessage(error)}. Edit the message to remove it.`,
        );
      }),
    ),
  );
}
