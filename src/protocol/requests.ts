import * as z from "zod";
import { type AccessUpdate, permissionProfile, requirements, type SandboxPolicy } from "./access";
import { type LoginParams, model, rateLimits } from "./account";
import { codexConfig } from "./config";
import { goal, type GoalChange } from "./goal";
import { hook } from "./hooks";
import { item } from "./items";
import { skillList } from "./skills";
import {
  type AdditionalContext,
  type DynamicTool,
  loadedThread,
  type LoadParams,
  type ReviewTarget,
  threadInfo,
  turn,
  type UserInput,
} from "./threads";

export type RequestId = string | number;

interface OfThread {
  threadId: string;
}

interface Page {
  cursor?: string;
  limit?: number;
}

interface ThreadFilter extends Page {
  archived?: boolean;
  sortKey?: "updated_at";
  sourceKinds?: ("cli" | "vscode" | "exec" | "appServer" | "unknown")[];
}

interface Message extends OfThread {
  input: UserInput[];
  clientUserMessageId?: string;
  additionalContext?: AdditionalContext;
}

/** Every request that we send. `test/codex/contract.test.ts` checks these against Codex's own types. */
export interface RequestParams {
  initialize: {
    clientInfo: { name: string; title: string; version: string };
    capabilities: {
      experimentalApi: boolean;
      requestAttestation: boolean;
      optOutNotificationMethods?: string[];
    };
  };
  "account/read": { refreshToken?: boolean };
  "account/login/start": LoginParams;
  "account/login/cancel": { loginId: string };
  "account/logout": undefined;
  "account/rateLimits/read": undefined;
  "command/exec": {
    command: string[];
    processId: string;
    cwd: string;
    env: Record<string, string | null>;
    timeoutMs: number;
    permissionProfile?: string;
    sandboxPolicy?: SandboxPolicy;
    streamStdoutStderr?: boolean;
    outputBytesCap?: number;
  };
  "command/exec/terminate": { processId: string };
  "environment/info": { environmentId: "local" };
  "config/read": { cwd: string; includeLayers?: boolean };
  "config/batchWrite": {
    edits: {
      keyPath: "hooks.state";
      mergeStrategy: "upsert";
      value: Record<string, { trusted_hash: string }>;
    }[];
    reloadUserConfig: true;
  };
  "configRequirements/read": undefined;
  "hooks/list": { cwds: string[] } | { threadId: string };
  "permissionProfile/list": { cwd: string };
  "model/list": Page;
  "mcpServerStatus/list": Page & { threadId?: string };
  "mcpServer/oauth/login": { name: string };
  "skills/list": { cwds: string[]; forceReload: boolean };
  "skills/extraRoots/set": { extraRoots: string[] };
  "fuzzyFileSearch/sessionStart": { sessionId: string; roots: string[] };
  "fuzzyFileSearch/sessionUpdate": { sessionId: string; query: string };
  "fuzzyFileSearch/sessionStop": { sessionId: string };
  "windowsSandbox/readiness": undefined;
  "windowsSandbox/setupStart": { mode: "elevated" | "unelevated"; cwd: string };
  "thread/start": LoadParams & {
    baseInstructions?: string;
    dynamicTools?: DynamicTool[];
    ephemeral?: boolean;
  };
  "thread/resume": OfThread &
    LoadParams & { excludeTurns: true; initialTurnsPage?: { limit: number; itemsView: "full" } };
  "thread/fork": OfThread & LoadParams & { model?: string; lastTurnId?: string; excludeTurns: true };
  "thread/read": OfThread;
  "thread/loaded/list": Page;
  "thread/queue/list": OfThread & Page;
  "thread/goal/get": OfThread;
  "thread/goal/set": OfThread & GoalChange & { origin?: "user" };
  "thread/goal/clear": OfThread & { origin?: "user" };
  "thread/settings/update": OfThread & AccessUpdate;
  "thread/unsubscribe": OfThread;
  "thread/archive": OfThread;
  "thread/unarchive": OfThread;
  "thread/delete": OfThread;
  "thread/name/set": OfThread & { name: string };
  "thread/compact/start": OfThread;
  "thread/revert": OfThread & { beforeTurnId: string };
  "thread/sample": OfThread & {
    expectedTurnId: string;
    allowInProgressTurn: boolean;
    prompt: string;
    stream: boolean;
    model?: string;
  };
  "thread/sample/cancel": { requestId: RequestId };
  "thread/list": ThreadFilter & { cwd: string[]; modelProviders: string[]; useStateDbOnly?: boolean };
  "thread/search": ThreadFilter & { searchTerm: string };
  "thread/turns/list": OfThread &
    Page & { sortDirection: "asc" | "desc"; itemsView: "notLoaded" | "summary" | "full" };
  "thread/searchOccurrences": OfThread & Page & { searchTerm: string };
  "thread/items/list": OfThread & {
    turnId?: string;
    cursor?: string;
    limit: number;
    sortDirection: "asc" | "desc";
  };
  "thread/backgroundTerminals/list": OfThread & Page;
  "thread/backgroundTerminals/terminate": OfThread & { processId: string };
  "turn/start": Message & {
    /** With this and no input, the request joins a running turn with no message of the user's. */
    toolOutput?: { name: string; namespace: null; output: string };
    model?: string;
    effort?: string;
    serviceTier?: string | null;
    runtimeWorkspaceRoots?: string[];
    summary?: "auto";
    collaborationMode?: {
      mode: "plan" | "default";
      settings: { model: string; reasoning_effort: string | null; developer_instructions: null };
    };
  };
  "turn/steer": Message & { expectedTurnId: string };
  "turn/interrupt": OfThread & { turnId: string };
  "review/start": OfThread & { target: ReviewTarget };
}

const ignored = z.unknown();
const text = z.string().nullish();
const page = <Entry extends z.ZodType>(entry: Entry) => z.object({ data: z.array(entry), nextCursor: text });
const itemEntry = z.object({ turnId: z.string(), item });

export const results = {
  initialize: z.object({ userAgent: z.string(), codexHome: z.string(), platformOs: text }),
  "account/read": z.object({
    account: z.object({ type: z.string(), email: text, planType: text }).nullish(),
    requiresOpenaiAuth: z.boolean(),
  }),
  "account/login/start": z.object({ loginId: text, authUrl: text, verificationUrl: text, userCode: text }),
  "account/login/cancel": ignored,
  "account/logout": ignored,
  "account/rateLimits/read": z.object({
    rateLimits,
    rateLimitsByLimitId: z.record(z.string(), rateLimits.optional()).nullish(),
  }),
  "command/exec": z.object({ exitCode: z.number(), stdout: z.string(), stderr: z.string() }),
  "command/exec/terminate": ignored,
  "environment/info": z.object({ shell: z.object({ name: z.string(), path: z.string() }), cwd: text }),
  "config/read": codexConfig,
  "config/batchWrite": ignored,
  "hooks/list": z.object({ data: z.array(z.object({ hooks: z.array(hook) })) }),
  "configRequirements/read": z.object({ requirements: requirements.nullish() }),
  "permissionProfile/list": page(permissionProfile),
  "model/list": page(model),
  "mcpServerStatus/list": page(
    z.object({
      name: z.string(),
      runtimeStatus: text,
      authStatus: z.string(),
      tools: z.record(z.string(), z.unknown()),
      toolsError: text,
    }),
  ),
  "mcpServer/oauth/login": z.object({ authorizationUrl: z.string() }),
  "skills/list": skillList,
  "skills/extraRoots/set": ignored,
  "fuzzyFileSearch/sessionStart": ignored,
  "fuzzyFileSearch/sessionUpdate": ignored,
  "fuzzyFileSearch/sessionStop": ignored,
  "windowsSandbox/readiness": z.object({ status: z.string() }),
  "windowsSandbox/setupStart": z.object({ started: z.boolean() }),
  "thread/start": loadedThread,
  "thread/resume": loadedThread.extend({ initialTurnsPage: page(turn).nullish() }),
  "thread/fork": loadedThread,
  "thread/read": z.object({ thread: threadInfo }),
  "thread/loaded/list": ignored,
  "thread/queue/list": page(ignored),
  "thread/goal/get": z.object({ goal: goal.nullish() }),
  "thread/goal/set": z.object({ goal }),
  "thread/goal/clear": ignored,
  "thread/settings/update": ignored,
  "thread/unsubscribe": ignored,
  "thread/archive": ignored,
  "thread/unarchive": ignored,
  "thread/delete": ignored,
  "thread/name/set": ignored,
  "thread/compact/start": ignored,
  "thread/revert": ignored,
  "thread/sample": z.object({ text }),
  "thread/sample/cancel": ignored,
  "thread/list": page(threadInfo),
  "thread/search": page(z.object({ thread: threadInfo, snippet: z.string() })),
  "thread/searchOccurrences": page(z.object({ turnId: z.string(), itemId: z.string(), snippet: z.string() })),
  "thread/turns/list": page(turn),
  "thread/items/list": page(itemEntry),
  "thread/backgroundTerminals/list": page(
    z.object({ itemId: z.string(), processId: z.string(), command: z.string() }),
  ),
  "thread/backgroundTerminals/terminate": ignored,
  "turn/start": z.object({ turn }),
  "turn/steer": ignored,
  "turn/interrupt": ignored,
  "review/start": z.object({ turn }),
} satisfies Record<keyof RequestParams, z.ZodType>;

export type Method = keyof RequestParams;
export type Result<M extends Method> = z.infer<(typeof results)[M]>;
