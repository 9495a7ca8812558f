import { quote } from "../base/quote";
import { isListed, labelOf } from "./fileChanges";
import type { Ledger } from "./ledger";
import type { Services } from "./services";
import type { ModelNote } from "./types";

const LISTED_FILES = 50;

/** The note that tells the model which changes were undone or restored since it was last told. */
export function modelNote(
  { folder, marks }: Services,
  ledger: Ledger,
  threadKey: string,
): ModelNote | undefined {
  const news = ledger.data.turns.flatMap((turn) =>
    turn.files
      .filter((file) => isListed(file) && Boolean(file.undone) !== (file.toldUndone ?? false))
      .map(({ path, undone }) => ({ turnId: turn.id, path, undone: Boolean(undone) })),
  );
  const rejections = marks.rejections(threadKey);
  const latest = ledger.data.turns.at(-1)?.id;
  const undone = news.filter((each) => each.undone);

  const list = (lead: string, files: { path: string }[]) => {
    const names = [...new Set(files.map(({ path }) => labelOf(folder, [], path)))].map(quote);
    const more = names.length > LISTED_FILES ? ` and ${names.length - LISTED_FILES} more` : "";
    return names.length > 0 ? [`${lead}: ${names.slice(0, LISTED_FILES).join(", ")}${more}.`] : [];
  };
  const lines = [
    ...list(
      "The user undid what your latest turn changed in",
      undone.filter(({ turnId }) => turnId === latest),
    ),
    ...list(
      "The user undid what earlier turns changed in",
      undone.filter(({ turnId }) => turnId !== latest),
    ),
    ...list(
      "The user undid some of your changes in",
      rejections.filter(({ path }) => !undone.some((each) => each.path === path)),
    ),
    ...list(
      "The user restored or kept changes from earlier turns in",
      news.filter((each) => !each.undone),
    ),
  ];
  if (lines.length === 0) return undefined;

  return {
    text: [
      ...lines,
      "Read these files again before you rely on them. Do not redo undone work unless asked.",
    ].join("\n"),
    async commit() {
      const told = new Map(news.map(({ turnId, path, undone }) => [turnId + path, undone]));
      await ledger.editFiles((id, file) => (file.toldUndone = told.get(id + file.path) ?? file.toldUndone));
      await marks.told(rejections);
    },
  };
}
