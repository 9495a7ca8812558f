import type { DynamicTool, Json } from "../../protocol/threads";

const tool = (
  name: string,
  description: string,
  properties: Record<string, Json>,
  required: string[],
): DynamicTool => ({
  type: "function",
  name,
  description,
  inputSchema: { type: "object", properties, required },
});

const string = { type: "string" };

/**
 * A thread keeps the tools that it started with, so never change a name or a schema. Keep them short: every
 * request includes them.
 */
export const editorTools: DynamicTool[] = [
  tool(
    "editor_diagnostics",
    "Errors and warnings in the user's editor, for a file, a folder or all.",
    { path: string },
    [],
  ),
  tool(
    "editor_locate",
    "Definition or references of a symbol on a line (from 1), by language server.",
    {
      find: { type: "string", enum: ["definition", "references"] },
      path: string,
      line: { type: "integer" },
      symbol: string,
    },
    ["find", "path", "line", "symbol"],
  ),
  tool("editor_symbols", "Search workspace symbols by name.", { query: string }, ["query"]),
  tool("editor_state", "The user's open files and selection.", {}, []),
];
