import type { Copies } from "../../base/copies";
import type { EditorQueries, OpenEditor, Place } from "./queries";

/** A name can be found in thousands of files, and two are read for each. */
const MAX_FILES = 200;

type Read = (file: string) => Promise<string | undefined>;

const linesOf = (text = "") => text.split("\n").map((line) => line.trim());

/** Where a line stands in another version of its text. Of lines that repeat, the nth is taken for the nth. */
function lineIn(ours: string[], theirs: string[], line: number): number | undefined {
  const placesIn = (lines: string[]) =>
    lines.flatMap((each, at) => (each === theirs[line - 1] ? at + 1 : []));
  const places = placesIn(ours);
  return places[placesIn(theirs).indexOf(line)] ?? places.at(-1);
}

/**
 * Has the editor answer for one checkout. Its language servers index the workspace folder, so in a worktree each
 * place that they find is looked for in the worktree's copy. A diagnostic depends on other files too, so it holds
 * only for the checkout that it is from.
 */
export function inOwnCopies(queries: EditorQueries, copies: Copies, read: Read): EditorQueries {
  const textsOf = (file: string) => Promise.all([read(copies.own(file)), read(file)]);

  async function foundAgain<Found extends Place>(places: Found[]): Promise<Found[]> {
    const isFolders = (file: string) => copies.isForeign(file) && copies.inFolder(file) === file;
    const files = [...new Set(places.map(({ path }) => path))].filter(isFolders).slice(0, MAX_FILES);
    const texts = new Map(await Promise.all(files.map(async (file) => [file, await textsOf(file)] as const)));
    const found = places.flatMap((place) => {
      const [ours, theirs] = texts.get(place.path) ?? [];
      if (ours === undefined) return place;
      const line =
        ours === theirs ? place.line : !place.cell && lineIn(linesOf(ours), linesOf(theirs), place.line);
      return line ? { ...place, path: copies.own(place.path), line } : [];
    });
    return [...new Map(found.map((place) => [JSON.stringify(place), place])).values()];
  }

  async function asOwn(editor: OpenEditor): Promise<OpenEditor> {
    if (!copies.isForeign(editor.path)) return editor;
    const [ours, theirs] = await textsOf(editor.path);
    return { ...editor, path: copies.own(editor.path), unsaved: false, differs: ours !== theirs };
  }

  return {
    diagnostics: async () =>
      (await queries.diagnostics()).map((each) => ({ ...each, message: copies.ownIn(each.message) })),
    async locate(find, at, symbol) {
      const places = await queries.locate(find, at, symbol);
      return places && foundAgain(places);
    },
    symbols: async (query) => foundAgain(await queries.symbols(query)),
    async editors() {
      const open = await queries.editors();
      const isOpenHere = (file: string) => open.some(({ path }) => path === copies.own(file));
      const meant = open.filter(({ path, active }) => active || !copies.isForeign(path) || !isOpenHere(path));
      return Promise.all(meant.map(asOwn));
    },
  };
}
