import path from "node:path";
import type { CommitPreview } from "../../changes";
import { wrapUntrusted } from "../../context";
import { Git } from "../../git/git";
import type { OneShot } from "../turns/oneShot";

const LOGGED_COMMITS = 12;
const MAX_CHARS = { commit: 400, files: 4000, diff: 24_000, fileDiff: 6000 };

const INSTRUCTIONS =
  "Write the Git commit message for the change that you are shown. Follow the style of the repository's recent " +
  "messages: their language, prefixes, capitals, tense and length, and whether they have a body. With none to go by, " +
  "write an imperative subject of at most 72 characters. Say only what the diff shows, and add no trailers or issue " +
  "numbers. Use no tool. Reply with the message alone.";

const clipped = (text: string, max: number) => (text.length > max ? `${text.slice(0, max)}\n[cut]\n` : text);

/** Has the model write a message for a commit, from its diff and the repository's log. */
export async function draftMessage(
  { top, base, tree, names }: CommitPreview,
  isExcluded: (file: string) => boolean,
  oneShot: Pick<OneShot, "ask">,
  signal: AbortSignal,
): Promise<string> {
  const git = new Git(top);
  const excluded = names.filter((name) => isExcluded(path.join(top, name)));
  const [log, files, diff] = await Promise.all([
    // A repository with no commit has no log.
    git
      .run("log", "-z", `-${LOGGED_COMMITS}`, "--no-merges", "--no-show-signature", "--format=%B")
      .catch(() => ""),
    git.run("diff-tree", "-r", "--find-renames", "--name-status", base, tree),
    git.run(
      ...["diff-tree", "--patch", "--irreversible-delete", base, tree],
      // A rename would show what an excluded file held, under its other name.
      ...(excluded.length > 0
        ? ["--", ".", ...excluded.map((name) => `:(exclude,literal)${name}`)]
        : ["--find-renames"]),
    ),
  ]);
  const messages = log.split("\0").filter(Boolean);
  const patches = diff.split(/^(?=diff --git )/m).map((patch) => clipped(patch, MAX_CHARS.fileDiff));
  const prompt = [
    wrapUntrusted(
      "recent commit messages",
      messages.map((each) => clipped(each, MAX_CHARS.commit).trim()).join("\n---\n"),
    ),
    wrapUntrusted("changed files", clipped(files, MAX_CHARS.files)),
    wrapUntrusted("diff", clipped(patches.join(""), MAX_CHARS.diff)),
  ].join("\n\n");
  return (await oneShot.ask(INSTRUCTIONS, prompt, signal))
    .trim()
    .replace(/^```.*\n([^]*?)\n```$/, "$1")
    .trim();
}
