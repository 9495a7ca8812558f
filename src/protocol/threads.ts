import * as z from "zod";
import { item } from "./items";

export const turnError = z.object({
  message: z.string(),
  codexErrorInfo: z.union([z.string(), z.record(z.string(), z.unknown())]).nullish(),
  additionalDetails: z.string().nullish(),
});
export type TurnError = z.infer<typeof turnError>;

export const turn = z.object({
  id: z.string(),
  status: z.string(),
  items: z.array(item),
  error: turnError.nullish(),
});
export type Turn = z.infer<typeof turn>;

export const threadInfo = z.object({
  id: z.string(),
  parentThreadId: z.string().nullish(),
  forkedFromId: z.string().nullish(),
  name: z.string().nullish(),
  preview: z.string(),
  cwd: z.string(),
  createdAt: z.number(),
  updatedAt: z.number(),
  status: z.object({ type: z.string() }),
  model: z.string().nullish(),
  historyMode: z.string().nullish(),
  agentNickname: z.string().nullish(),
});
export type ThreadInfo = z.infer<typeof threadInfo>;

export const loadedThread = z.object({
  thread: threadInfo,
  model: z.string(),
  reasoningEffort: z.string().nullish(),
  sandbox: z.object({ type: z.string() }),
});
export type LoadedThread = z.infer<typeof loadedThread>;

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json | undefined };

export type UserInput =
  | { type: "text"; text: string; text_elements: never[] }
  | { type: "localImage"; path: string }
  | { type: "skill"; name: string; path: string };

export type AdditionalContext = Record<string, { value: string; kind: "application" | "untrusted" }>;

export interface DynamicTool {
  type: "function";
  name: string;
  description: string;
  inputSchema: Json;
}

/** What Codex forgets when it unloads a thread, and so is told on every start, resume and fork. */
export interface LoadParams {
  cwd?: string;
  runtimeWorkspaceRoots?: string[];
  sandbox?: "read-only" | "workspace-write" | "danger-full-access";
  /** A named profile of the user's config, in place of `sandbox`. */
  permissions?: string;
  approvalPolicy?: "on-request" | "never";
  /** With `auto_review`, a model answers the approvals and we are never asked. */
  approvalsReviewer?: "user" | "auto_review";
  config?: Record<string, Json>;
}

export type SandboxPolicy =
  | { type: "dangerFullAccess" }
  | { type: "readOnly"; networkAccess: boolean }
  | {
      type: "workspaceWrite";
      writableRoots: string[];
      networkAccess: boolean;
      excludeTmpdirEnvVar: boolean;
      excludeSlashTmp: boolean;
    };

export type ReviewTarget =
  | { type: "uncommittedChanges" }
  | { type: "baseBranch"; branch: string }
  | { type: "custom"; instructions: string };
