import * as z from "zod";
import type { Json } from "./threads";

const text = z.string().nullish();
const ofItem = z.object({ threadId: z.string(), turnId: z.string(), itemId: z.string() });

// Unknown fields are kept, because granting the permissions means sending the same object back.
const permissions = z.looseObject({
  network: z.looseObject({ enabled: z.boolean().nullish() }).nullish(),
  fileSystem: z
    .looseObject({
      read: z.array(z.string()).nullish(),
      write: z.array(z.string()).nullish(),
      entries: z
        .array(z.looseObject({ access: z.string(), path: z.record(z.string(), z.unknown()) }))
        .nullish(),
    })
    .nullish(),
});
export type Permissions = z.infer<typeof permissions>;

/** The requests from Codex that we can answer. Any other gets an error. */
export const serverRequests = {
  "item/commandExecution/requestApproval": ofItem.extend({
    kind: text,
    command: text,
    cwd: text,
    reason: text,
    networkApprovalContext: z.object({ host: z.string(), protocol: z.string() }).nullish(),
    additionalPermissions: permissions.nullish(),
    availableDecisions: z.array(z.unknown()).nullish(),
  }),
  "item/fileChange/requestApproval": ofItem.extend({ reason: text, grantRoot: text }),
  "item/permissions/requestApproval": ofItem.extend({ reason: text, permissions }),
  "item/tool/requestUserInput": ofItem.extend({
    questions: z.array(
      z.object({
        id: z.string(),
        question: z.string(),
        isSecret: z.boolean(),
        options: z.array(z.object({ label: z.string(), description: z.string() })).nullish(),
      }),
    ),
  }),
  "mcpServer/elicitation/request": z.object({
    threadId: z.string(),
    turnId: text,
    serverName: z.string(),
    _meta: z.unknown().optional(),
    message: text,
    url: text,
    requestedSchema: z.unknown().optional(),
  }),
  "item/tool/call": z.object({
    threadId: z.string(),
    turnId: z.string(),
    tool: z.string(),
    arguments: z.unknown(),
  }),
};

export interface ServerRequestAnswers {
  /** One of the request's `availableDecisions`, or `decline`. */
  "item/commandExecution/requestApproval": { decision: unknown };
  "item/fileChange/requestApproval": { decision: "accept" | "acceptForSession" | "decline" | "cancel" };
  "item/permissions/requestApproval": { permissions: object; scope: "turn" | "session" };
  "item/tool/requestUserInput": { answers: Record<string, { answers: string[] }> };
  "mcpServer/elicitation/request": { action: "accept" | "decline" | "cancel"; content: Json; _meta: Json };
  "item/tool/call": { contentItems: { type: "inputText"; text: string }[]; success: boolean };
}

export type ServerMethod = keyof typeof serverRequests;
export type ServerRequestParams<M extends ServerMethod> = z.infer<(typeof serverRequests)[M]>;
export type ServerRequest = {
  [M in ServerMethod]: { id: string | number; method: M; params: ServerRequestParams<M> };
}[ServerMethod];
export type ServerRequestAnswer = ServerRequestAnswers[ServerMethod];
