/** A line of a file, or of a notebook's cell. Both are counted from 1. */
export interface Place {
  path: string;
  cell?: number;
  line: number;
}

/** The tools' schemas have no field for a cell, so it goes with the name, to the model and back. */
export const nameWithCell = (name: string, cell: number | undefined): string =>
  cell ? `${name}#cell-${cell}` : name;

export function splitCell(name: string): Omit<Place, "line"> {
  const [, path = name, cell] = /^(.+)#cell-?(\d+)$/s.exec(name) ?? [];
  return cell ? { path, cell: Number(cell) } : { path };
}

export interface OpenEditor {
  path: string;
  /** The cell that has the focus, in the active notebook. `selection` is in that cell. */
  cell?: number;
  active: boolean;
  unsaved: boolean;
  /** The editor shows the copy in another checkout, with another text. */
  differs?: boolean;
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
