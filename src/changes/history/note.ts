import { quote } from "../../base/quote";
import { byFile, labelOf } from "./files";
import { type Change, type History, isUndone, leftOf } from "./history";

const LISTED_FILES = 50;

const leads = {
  latestUndone: "The user undid what your latest turn changed in",
  earlierUndone: "The user undid what earlier turns changed in",
  partlyUndone: "The user undid some of your changes in",
  standing: "The user restored or kept changes from earlier turns in",
};

/** How a change stands, as a text that differs whenever the model should hear of it. */
export const stateOf = (change: Change): string =>
  isUndone(change) ? "undone" : change.undos.length > 0 ? String(leftOf(change)) : "applied";

/** The note that tells a thread's model how its changes stand, where that is not what it believes. */
export function modelNote(history: History, thread: string, folder: string) {
  const [turns, rewound] = [history.turnsOf(thread), history.rewoundIn(thread)];
  const remembered = turns.filter(({ id }) => !rewound.has(id));
  const heard = new Map(remembered.flatMap(({ id }) => Object.entries(history.told.get(id) ?? {})));

  const states: Record<string, string> = {};
  const names = new Map(Object.values(leads).map((lead) => [lead, new Set<string>()]));
  for (const turn of turns) {
    // The model knows nothing of a rewound turn, which is as if all of its changes were undone.
    const beliefIn = ({ id, unsure }: Change) =>
      heard.get(id) ?? (rewound.has(turn.id) && !unsure ? "undone" : "applied");
    const isNews = (change: Change) =>
      stateOf(change) !== beliefIn(change) && (!rewound.has(turn.id) || !change.unsure);
    if (!turn.changes.some(isNews)) continue;
    for (const { path, movedFrom, changes } of byFile(history.moves, turn.changes, { asMade: true })) {
      if (!changes.some(isNews)) continue;
      for (const change of changes) states[change.id] = stateOf(change);
      const own = changes.filter((change) => !change.unsure || change.undos.length > 0 || isNews(change));
      const undone = turn === remembered.at(-1) ? leads.latestUndone : leads.earlierUndone;
      const lead = own.every(isUndone)
        ? undone
        : own.some(({ undos }) => undos.length > 0)
          ? leads.partlyUndone
          : leads.standing;
      for (const file of movedFrom ? [movedFrom, path] : [path]) {
        names.get(lead)?.add(labelOf(folder, [], file));
      }
    }
  }

  const lines = [...names].flatMap(([lead, files]) => {
    const more = files.size > LISTED_FILES ? ` and ${files.size - LISTED_FILES} more` : "";
    return files.size > 0
      ? `${lead}: ${[...files].slice(0, LISTED_FILES).map(quote).join(", ")}${more}.`
      : [];
  });
  if (lines.length === 0) return undefined;
  const advice = "Read these files again before you rely on them. Do not redo undone work unless asked.";
  return { text: [...lines, advice].join("\n"), states };
}
