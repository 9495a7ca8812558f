import { existsSync } from "node:fs";
import { displayPath } from "../../base/paths";
import { isTooLargeToCopy } from "../../changes";
import type { ServerRequestParams } from "../../protocol/serverRequests";
import { fileDiffs } from "../transcript/fileDiffs";
import type { Prompt, PromptContext } from "./prompt";

export function fileChangePrompt(
  { itemId, reason, grantRoot }: ServerRequestParams<"item/fileChange/requestApproval">,
  context: PromptContext,
): Prompt {
  const changes = context.changesOf(itemId);
  const files = fileDiffs(changes, context.folder);
  // Codex reports these as a new file or a move, without saying that an existing file is overwritten.
  const overwritten = changes
    .flatMap(({ path, kind }) => (kind.type === "add" ? path : (kind.move_path ?? [])))
    .filter((file) => existsSync(file))
    .map((file) => `This replaces all that is now in ${displayPath(context.folder, file)}.`);
  const unseen = files
    .filter(({ tooLarge }) => tooLarge)
    .map(({ label }) => `The change to ${label} is too large to show.`);
  const final = changes
    .flatMap(({ path, kind }) => [path, kind.move_path ?? []].flat())
    .filter(isTooLargeToCopy)
    .map((file) => `Undo cannot restore ${displayPath(context.folder, file)}: it is larger than 10 MB.`);
  return {
    title: files.length > 1 ? `Change these ${files.length} files?` : "Change this file?",
    reason: reason ?? undefined,
    files,
    warnings: files.length
      ? [...overwritten, ...unseen, ...final]
      : ["Codex has not said what it will change. Decline to be safe."],
    options: [
      { label: "Approve", role: "approve", answer: () => ({ decision: "accept" }) },
      {
        label: "Allow for this session",
        role: "grant",
        consequence: `Later changes ${grantRoot ? `under ${grantRoot}` : "to the same files"} are approved without asking until Codex reloads the thread.`,
        answer: () => ({ decision: "acceptForSession" }),
      },
      { label: "Decline", role: "decline", answer: () => ({ decision: "decline" }) },
    ],
    dismissal: { decision: "cancel" },
  };
}
