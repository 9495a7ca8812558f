import * as z from "zod";
import { rateLimits } from "./account";
import { goal } from "./goal";
import { hookRun } from "./hooks";
import { item } from "./items";
import { threadInfo, turn, turnError } from "./threads";

const text = z.string().nullish();
const requestId = z.union([z.string(), z.number()]);
const ofThread = z.object({ threadId: z.string() });
const ofTurn = ofThread.extend({ turnId: z.string() });
const delta = ofTurn.extend({ itemId: z.string(), delta: z.string() });
const tokens = z.object({
  totalTokens: z.number(),
  inputTokens: z.number(),
  cachedInputTokens: z.number(),
  outputTokens: z.number(),
});

/** The notifications that we act on. Any other is dropped. */
export const notifications = {
  "account/updated": z.object({}),
  "account/login/completed": z.object({ loginId: text, success: z.boolean(), error: text }),
  "account/rateLimits/updated": z.object({ rateLimits }),
  "command/exec/outputDelta": z.object({
    processId: z.string(),
    stream: z.enum(["stdout", "stderr"]),
    deltaBase64: z.string(),
    capReached: z.boolean(),
  }),
  configWarning: z.object({ summary: z.string(), details: text }),
  warning: z.object({ threadId: text, message: z.string() }),
  guardianWarning: ofThread.extend({ message: z.string() }),
  "mcpServer/startupStatus/updated": z.object({
    threadId: text,
    name: z.string(),
    status: z.string(),
    error: text,
  }),
  "windowsSandbox/setupCompleted": z.object({ success: z.boolean(), error: text }),
  error: ofTurn.extend({ error: turnError, willRetry: z.boolean() }),
  "model/rerouted": ofTurn.extend({ fromModel: z.string(), toModel: z.string() }),
  "fuzzyFileSearch/sessionUpdated": z.object({
    sessionId: z.string(),
    query: z.string(),
    files: z.array(z.object({ root: z.string(), path: z.string(), match_type: z.string() })),
  }),
  "fuzzyFileSearch/sessionCompleted": z.object({ sessionId: z.string() }),
  "skills/changed": z.object({}),
  "serverRequest/resolved": ofThread.extend({ requestId }),
  "thread/started": z.object({ thread: threadInfo }),
  "thread/deleted": ofThread,
  "thread/sample/textDelta": z.object({ requestId, delta: z.string() }),
  "thread/goal/updated": ofThread.extend({ goal }),
  "thread/goal/cleared": ofThread,
  "hook/completed": ofThread.extend({ turnId: text, run: hookRun }),
  "thread/name/updated": ofThread.extend({ threadName: text }),
  "thread/tokenUsage/updated": ofTurn.extend({
    tokenUsage: z.object({ total: tokens, last: tokens, modelContextWindow: z.number().nullish() }),
  }),
  "turn/started": ofThread.extend({ turn }),
  "turn/completed": ofThread.extend({ turn }),
  "turn/plan/updated": ofTurn.extend({
    explanation: text,
    plan: z.array(z.object({ step: z.string(), status: z.string() })),
  }),
  "item/started": ofTurn.extend({ item, startedAtMs: z.number().nullish() }),
  "item/completed": ofTurn.extend({ item }),
  "item/autoApprovalReview/completed": ofTurn.extend({
    targetItemId: text,
    review: z.object({ status: z.string() }),
    action: z.object({ type: z.string() }),
  }),
  "item/agentMessage/delta": delta,
  "item/plan/delta": delta,
  "item/reasoning/summaryTextDelta": delta.extend({ summaryIndex: z.number() }),
  "item/commandExecution/outputDelta": delta,
};

type Schemas = typeof notifications;
export type NotificationParams<M extends keyof Schemas> = z.infer<Schemas[M]>;
/** The text of a sample concerns only the request that asked for it, so it is not among these. */
export type Notification = {
  [M in keyof Schemas]: { method: M; params: NotificationParams<M> };
}[Exclude<keyof Schemas, "thread/sample/textDelta">];
