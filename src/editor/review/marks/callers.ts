import * as vscode from "vscode";
import * as z from "zod";

/** Where a review command was given. VS Code says that only by the shape of its arguments. */
export type Caller =
  | { from: "lens"; uri: vscode.Uri; key: [number, number]; version: string | null }
  /** With the first line of the change that it shows, counted from 0. */
  | { from: "peek"; uri: vscode.Uri; line: number }
  | { from: "title"; uri: vscode.Uri }
  | { from: "sourceControl"; uris: vscode.Uri[] }
  /** A key that repeats while it is held. */
  | { from: "stroke" }
  | { from: "keyboard" };

const uri = z.custom<vscode.Uri>((value) => value instanceof vscode.Uri);
const lens = z.tuple([uri, z.tuple([z.number(), z.number()]), z.string().nullable()]);
const peek = z.tuple([uri, z.array(z.object({ modifiedStartLineNumber: z.number() })), z.number()]);
const rows = z.array(z.object({ resourceUri: uri })).nonempty();

export function callerOf(args: unknown[]): Caller {
  const [fromLens, fromPeek, fromRows] = [
    lens.safeParse(args).data,
    peek.safeParse(args).data,
    rows.safeParse(args).data,
  ];
  if (fromLens) return { from: "lens", uri: fromLens[0], key: fromLens[1], version: fromLens[2] };
  if (fromPeek) {
    const [file, changes, shown] = fromPeek;
    return { from: "peek", uri: file, line: Math.max(0, (changes[shown]?.modifiedStartLineNumber ?? 0) - 1) };
  }
  if (fromRows) return { from: "sourceControl", uris: fromRows.map(({ resourceUri }) => resourceUri) };
  if (args[0] instanceof vscode.Uri) return { from: "title", uri: args[0] };
  return { from: args[0] === "stroke" ? "stroke" : "keyboard" };
}
