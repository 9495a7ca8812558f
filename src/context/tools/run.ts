import path from "node:path";
import * as z from "zod";
import { errorMessage } from "../../base/errors";
import { displayPath, isInside, realPath } from "../../base/paths";
import type { ServerRequestAnswers } from "../../protocol/serverRequests";
import { wrapUntrusted } from "../prompt";
import type { Scope } from "../scope";
import { type EditorQueries, nameWithCell, splitCell } from "./queries";

const limits = { milliseconds: 10_000, results: 100, lineLength: 300, selectionLength: 8000 };

interface Editor {
  queries: EditorQueries;
  scopes: [Scope, ...Scope[]];
}

const tool =
  <Args>(schema: z.ZodType<Args>, run: (args: Args, editor: Editor) => Promise<string>) =>
  (args: unknown, editor: Editor) => {
    const parsed = schema.safeParse(args ?? {});
    if (!parsed.success) throw new Error(`Invalid arguments.\n${z.prettifyError(parsed.error)}`);
    return run(parsed.data, editor);
  };

const name = z.string().min(1).max(4096);
const severities = ["error", "warning", "info"];

const tools = new Map(
  Object.entries({
    editor_diagnostics: tool(z.object({ path: z.string().nullish() }), async (args, { queries, scopes }) => {
      const under = args.path ? confine(args.path, scopes) : undefined;
      const found = visible(await queries.diagnostics(), scopes)
        .filter(({ real }) => !under || isInside(under.path, real))
        .filter(({ cell }) => !under?.cell || under.cell === cell)
        .sort((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));
      const lines = found.map(
        ({ shown, line, severity, message }) => `${shown}:${line} ${severity}: ${oneLine(message)}`,
      );
      return list(lines, "No diagnostics. The editor may check only the files that are open.");
    }),

    editor_locate: tool(
      z.object({
        find: z.enum(["definition", "references"]),
        path: name,
        line: z.int().min(1),
        symbol: name,
      }),
      async ({ find, path: file, line, symbol }, { queries, scopes }) => {
        const places = await queries.locate(find, { ...confine(file, scopes), line }, symbol);
        if (!places) throw new Error(`Line ${line} of ${file} does not hold ${symbol}.`);
        const found = visible(places, scopes);
        const none =
          places.length > 0 ? "Found only outside the workspace or in excluded files." : NO_LANGUAGE_SERVER;
        return list([...new Set(found.map((place) => `${place.shown}:${place.line}`))], none);
      },
    ),

    editor_symbols: tool(z.object({ query: name }), async ({ query }, { queries, scopes }) => {
      const found = visible(await queries.symbols(query), scopes);
      return list(
        found.map((symbol) => `${symbol.shown}:${symbol.line} ${symbol.kind} ${oneLine(symbol.name)}`),
        NO_LANGUAGE_SERVER,
      );
    }),

    editor_state: tool(z.object({}), async (_, { queries, scopes }) => {
      const open = visible(await queries.editors(), scopes).sort(
        (a, b) => Number(b.active) - Number(a.active),
      );
      const lines = open.map(({ shown, active, unsaved, differs, selection }) => {
        const remarks = [active && "active", unsaved && "unsaved", differs && OTHER_COPY];
        const file = [shown, ...remarks.flatMap((remark) => (remark ? `(${remark})` : []))].join(" ");
        if (!active || !selection) return file;
        const { startLine, endLine, text } = selection;
        if (!text) return `${file}, cursor on line ${startLine}`;
        return `${file}, selection:\n${wrapUntrusted(`${shown}:${startLine}-${endLine}`, cut(text, limits.selectionLength))}`;
      });
      return list(lines, "No file of the workspace is open.");
    }),
  }),
);

const OTHER_COPY = "open in another checkout, whose text differs from yours";
const NO_LANGUAGE_SERVER = "Nothing found. The editor may have no language server running for these files.";

export async function runEditorTool(
  call: { tool: string; arguments: unknown },
  reachEditor: () => Promise<Editor>,
): Promise<ServerRequestAnswers["item/tool/call"]> {
  const answer = (success: boolean, text: string) => ({
    success,
    contentItems: [{ type: "inputText" as const, text: text.toWellFormed() }],
  });
  const run = async () => {
    const editor = await reachEditor();
    if (!editor.scopes[0].settings.editorTools) throw new Error("The user has turned the editor tools off.");
    const handler = tools.get(call.tool);
    if (!handler) throw new Error(`This editor has no tool named ${call.tool}.`);
    return handler(call.arguments, editor);
  };
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(
      reject,
      limits.milliseconds,
      new Error("The editor did not answer in time. Go on without it."),
    );
  });
  try {
    return answer(true, await Promise.race([run(), timeout]));
  } catch (error) {
    return answer(false, cut(errorMessage(error), 1000));
  } finally {
    clearTimeout(timer);
  }
}

/** The file's real path, or undefined if it is excluded or outside the thread's folders. */
function permitted(file: string, scopes: Scope[]): string | undefined {
  const real = realPath(file);
  const holders = scopes.filter(({ folder }) => isInside(folder, real));
  const excluded = holders.some(({ isExcluded }) => isExcluded(real) || isExcluded(file));
  return holders.length > 0 && !excluded ? real : undefined;
}

function confine(name: string, scopes: Editor["scopes"]) {
  const named = splitCell(name);
  const real = permitted(scopes[0].copies.own(path.resolve(scopes[0].folder, named.path)), scopes);
  if (!real) throw new Error(`${name} is outside the thread's folders, or excluded by the user.`);
  return { ...named, path: real };
}

function visible<Result extends { path: string; cell?: number }>(
  results: Result[],
  scopes: Editor["scopes"],
) {
  const files = [...new Set(results.map((result) => result.path))];
  const reals = new Map(files.map((file) => [file, permitted(file, scopes)]));
  return results.flatMap((result) => {
    const real = reals.get(result.path);
    if (!real) return [];
    return { ...result, real, shown: nameWithCell(displayPath(scopes[0].folder, real), result.cell) };
  });
}

const cut = (text: string, length: number) =>
  text.length > length ? `${text.slice(0, length)}… [${text.length - length} more characters]` : text;

const oneLine = (text: string) => cut(text.replace(/\s+/g, " "), limits.lineLength);

function list(lines: string[], none: string): string {
  const more = lines.length - limits.results;
  return [...lines.slice(0, limits.results), ...(more > 0 ? [`… and ${more} more.`] : [])].join("\n") || none;
}
