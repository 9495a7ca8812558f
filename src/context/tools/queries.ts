/** A line of a file, counted from 1. */
export interface Place {
  path: string;
  line: number;
}

export interface OpenEditor {
  path: string;
  active: boolean;
  unsaved: boolean;
  selection?: { startLine: number; endLine: number; text: string };
}

/**
 * Questions that only the editor can answer. The answers are unfiltered; `run.ts` drops excluded files and limits
 * their size.
 */
export interface EditorQueries {
  diagnostics(): Promise<(Place & { severity: "error" | "warning" | "info"; message: string })[]>;
  /** Undefined when the line does not hold the symbol. */
  locate(find: "definition" | "references", at: Place, symbol: string): Promise<Place[] | undefined>;
  symbols(query: string): Promise<(Place & { name: string; kind: string })[]>;
  editors(): Promise<OpenEditor[]>;
}
