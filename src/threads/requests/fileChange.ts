import type { ServerRequestParams } from "../../protocol/serverRequests";
import { fileDiffs } from "../transcript/fileDiffs";
import type { Prompt, PromptContext } from "./prompt";

export function fileChangePrompt(
  { itemId, reason, grantRoot }: ServerRequestParams<"item/fileChange/requestApproval">,
  context: PromptContext,
): Prompt {
  const files = fileDiffs(context.changesOf(itemId), context.folder);
  return {
    title: files.length > 1 ? `Change these ${files.length} files?` : "Change this file?",
    reason: reason ?? undefined,
    files,
    facts: files.length ? [] : ["Codex has not said what it will change. Decline to be safe."],
    options: [
      { label: "Approve", role: "approve", answer: () => ({ decision: "accept" }) },
      {
        label: "Allow for this session",
        role: "other",
        consequence: `Later changes ${grantRoot ? `under ${grantRoot}` : "to the same files"} are approved without asking until Codex reloads the thread.`,
        answer: () => ({ decision: "acceptForSession" }),
      },
      { label: "Decline", role: "decline", answer: () => ({ decision: "decline" }) },
    ],
    dismissal: { decision: "cancel" },
  };
}
