import { askGit, changesIn, filesIn, initRepository } from "./changes";

export const lines = (...texts) => texts.map((text) => `${text}\n`).join("");
export const five = lines(1, 2, 3, 4, 5);

/** A thread in a folder that is a repository, with ways to commit and to read what Git holds. */
export function repository(files = { f: five }, message) {
  const w = changesIn(files, { prepare: ({ folder }) => initRepository(folder, message) });
  const choices = (chosen) => new Map(Object.entries(chosen).map(([name, way]) => [w.at(name), way]));
  const preview = (chosen = {}, { changes } = w) => changes.commits.preview(w.folder, choices(chosen));
  return {
    ...w,
    preview,
    git: (...args) => askGit(w.folder, ...args),
    head: () => filesIn(w.folder),
    index: () => filesIn(w.folder, ":"),
    async commit(chosen = {}, thread = w, signal = new AbortController().signal) {
      const outcome = await thread.changes.commits.commit(
        await preview(chosen, thread),
        choices(chosen),
        "Message",
        signal,
      );
      await thread.changes.settled();
      return outcome;
    },
  };
}
