import * as vscode from "vscode";
import type { Attachable, Suggestion } from "../../messages/actions";
import { placeLabel } from "../../messages/links";
import type { Thread } from "../../threads";
import { linesOf, rangeOf } from "../shared/lines";
import { underRealFolder, uriOf, worktreeAt } from "../shared/paths";
import type { Sessions } from "../shared/sessions";
import { maySendUnasked } from "./activeEditor";
import { excerpt } from "./attachments";

const MAX_SYMBOLS = 10;

/** A provider may add to a name, as in `retry()`. */
const bare = (name: string) => name.replace(/\(.*/s, "").trim();

export async function suggestSymbols(
  sessions: Sessions,
  thread: Thread,
  query: string,
): Promise<Suggestion[]> {
  const found = await vscode.commands.executeCommand<vscode.SymbolInformation[]>(
    "vscode.executeWorkspaceSymbolProvider",
    query,
  );
  const typed = query.toLowerCase();
  const rank = ({ name }: vscode.SymbolInformation) =>
    bare(name).toLowerCase() === typed ? 0 : name.toLowerCase().startsWith(typed) ? 1 : 2;

  const suggestions: Suggestion[] = [];
  for (const symbol of found.toSorted((a, b) => rank(a) - rank(b))) {
    const { uri, range } = symbol.location;
    const path = underRealFolder(uri);
    if (uri.scheme !== "file" || !maySendUnasked(sessions, thread, path)) continue;
    // A language server knows another thread's worktree once one of its files has been open.
    if (worktreeAt(path) && thread.checkout.copies.isForeign(path)) continue;
    const [name, lines] = [bare(symbol.name), linesOf(range)];
    const detail = placeLabel(thread.checkout.nameOf(path), [lines[0], lines[0]]);
    if (suggestions.some((each) => each.detail === detail && each.name === name)) continue;
    const attach = { kind: "symbol", path, name, lines } as const;
    if (suggestions.push({ kind: "symbol", label: symbol.name, detail, name, attach }) === MAX_SYMBOLS) break;
  }
  return suggestions;
}

const flatten = (symbols: vscode.DocumentSymbol[]): vscode.DocumentSymbol[] =>
  symbols.flatMap((symbol) => [symbol, ...flatten(symbol.children)]);

export async function attachSymbol(
  thread: Thread,
  { path, name, lines }: Extract<Attachable, { kind: "symbol" }>,
): Promise<string | undefined> {
  const document = await vscode.workspace.openTextDocument(uriOf(path));
  // Many language servers give only the place of the name, and have the whole extent in the file's outline.
  const outline = await vscode.commands.executeCommand<vscode.DocumentSymbol[] | undefined>(
    "vscode.executeDocumentSymbolProvider",
    document.uri,
  );
  const listed = rangeOf(document, lines);
  const symbols = flatten(outline ?? []);
  const named = symbols.filter((symbol) => bare(symbol.name) === name);
  // Some give no line until they are asked again, and some spell a method differently in the outline.
  const whole =
    named.findLast(({ range }) => range.intersection(listed)) ??
    (lines[0] === 0 ? named[0] : undefined) ??
    symbols.find(({ selectionRange }) => selectionRange.start.line === lines[0]);
  const range = whole ? rangeOf(document, linesOf(whole.range)) : listed;
  const selected = await excerpt(thread, document, range, name.match(/\w+/g)?.join("-"));
  return selected && thread.draft.attach(selected);
}
