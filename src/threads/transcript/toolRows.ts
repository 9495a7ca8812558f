import * as z from "zod";
import { displayPath } from "../../base/paths";
import type { Progress, RowBody } from "../../messages/rows";
import { isCut } from "../../protocol/cut";
import type { ItemOf } from "../../protocol/items";
import { unwrapCommand } from "./commandLine";
import { TOO_LARGE } from "./fileDiffs";
import { isImagePart } from "./itemImages";

/** How much output a row holds. The user can open the full output in an editor. */
export const MAX_OUTPUT_CHARS = 12_000;
const SIGKILL_EXIT_CODE = 137;

const progressByStatus = new Map<string, Progress>([
  ["inProgress", "running"],
  ["completed", "done"],
  ["declined", "declined"],
  ["interrupted", "stopped"],
]);

export const progress = (status: string): Progress => progressByStatus.get(status) ?? "failed";

export function outputTail(output: string): { text: string; clipped: boolean } {
  if (output.length <= MAX_OUTPUT_CHARS) return { text: output, clipped: false };
  const tail = output.slice(-MAX_OUTPUT_CHARS);
  return { text: tail.slice(tail.indexOf("\n") + 1) || tail, clipped: true };
}

const verbs = new Map<string, "read" | "search" | "list">([
  ["read", "read"],
  ["search", "search"],
  ["listFiles", "list"],
]);

export function commandRow(
  item: ItemOf<"commandExecution">,
  folder: string,
): Extract<RowBody, { kind: "command" }> {
  const looks = item.commandActions.flatMap(({ type, name, query, path }) => {
    const verb = verbs.get(type);
    return verb ? { verb, target: query ?? name ?? path ?? "." } : [];
  });
  // A search with no match fails without output. Any other failure must get a row of its own.
  const plain = item.status !== "declined" && !(item.exitCode && item.aggregatedOutput);
  // When Codex ends a command, it reports exit code -1 or SIGKILL's, whichever it notices first.
  const abandoned = item.exitCode === -1 && !!item.durationMs;
  const killed = item.exitCode === SIGKILL_EXIT_CODE;
  return {
    kind: "command",
    command: unwrapCommand(item.command),
    cwd: displayPath(folder, item.cwd),
    ...outputTail(item.aggregatedOutput ?? ""),
    status: abandoned || killed ? "stopped" : progress(item.status),
    exitCode: abandoned ? undefined : (item.exitCode ?? undefined),
    durationMs: item.durationMs ?? undefined,
    looks: plain && looks.length && looks.length === item.commandActions.length ? looks : undefined,
  };
}

type ToolCall = ItemOf<"mcpToolCall" | "dynamicToolCall">;

const textPart = z.union([
  z.object({ text: z.string() }).transform(({ text }) => text),
  z.object({ resource: z.object({ text: z.string() }) }).transform(({ resource }) => resource.text),
  z.object({ uri: z.string() }).transform(({ uri }) => uri),
]);
const textsOf = (parts: unknown[]) =>
  parts
    .filter((part) => !isImagePart(part))
    .map((part) => textPart.safeParse(part).data ?? (isCut(part) ? TOO_LARGE : "(not text)"))
    .join("\n");

const asJson = (value: unknown) => JSON.stringify(value ?? {}, null, 2).replace(/^\{\}$/, "");

function resultOf(call: ToolCall): string {
  if (call.type === "dynamicToolCall") return textsOf(call.contentItems ?? []);
  // A server that gives both usually repeats the structured content in the text.
  return (
    call.error?.message ?? (textsOf(call.result?.content ?? []) || asJson(call.result?.structuredContent))
  );
}

/** All that a tool gave back, after its arguments if a row cannot hold those either. */
export function wholeCall(call: ToolCall): string {
  const input = asJson(call.arguments);
  return input.length > MAX_OUTPUT_CHARS ? `${input}\n\n${resultOf(call)}` : resultOf(call);
}

const editorArguments = z
  .object({ find: z.string(), symbol: z.string(), query: z.string(), path: z.string() })
  .partial();

function describeEditorCall({ tool, arguments: given }: ItemOf<"dynamicToolCall">): string {
  const { find, symbol = "a symbol", query = "", path } = editorArguments.safeParse(given).data ?? {};
  const descriptions = new Map([
    ["editor_diagnostics", path ? `Checked the problems in ${path}` : "Checked the problems"],
    ["editor_locate", `Looked up ${find === "references" ? "references to" : "the definition of"} ${symbol}`],
    ["editor_symbols", `Searched the symbols for “${query}”`],
    ["editor_state", "Looked at your open files"],
  ]);
  return descriptions.get(tool) ?? tool;
}

const opening = (text: string) =>
  text.length > MAX_OUTPUT_CHARS ? `${text.slice(0, MAX_OUTPUT_CHARS)}…` : text;

export function toolRow(item: ToolCall): RowBody {
  const [input, output] = [asJson(item.arguments), resultOf(item)];
  return {
    kind: "tool",
    icon: item.type === "mcpToolCall" ? "plug" : "symbol-method",
    title: item.type === "mcpToolCall" ? `${item.tool} · ${item.server}` : describeEditorCall(item),
    input: opening(input),
    text: opening(output),
    clipped: Math.max(input.length, output.length) > MAX_OUTPUT_CHARS,
    status: progress(item.status),
  };
}
