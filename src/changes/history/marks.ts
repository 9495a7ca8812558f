import type { Objects } from "../snapshots/objects";
import { isFile, type Step, type Version } from "../snapshots/version";
import { byFile, type ChangedFile, editsOf } from "./files";
import { type Change, type History, isCommitted, isUndone, leftOf } from "./history";
import { joinSteps, takeBack } from "./revert";

/** A file with changes that the user has neither kept nor undone: `before` is the reviewed version, and `after` the latest. */
export interface Mark extends ChangedFile, Step {
  threads: string[];
}

export const unreviewedStep = (change: Change): Step => ({ before: change.reviewed, after: leftOf(change) });

/** A mark says that Codex wrote the lines, so an unsure change has none. */
function isUnreviewed(change: Change): boolean {
  if (change.kept || change.unsure || isUndone(change) || isCommitted(change)) return false;
  const { before, after } = unreviewedStep(change);
  return (
    !!change.from || (before !== after && [before, after].every((each) => each === null || isFile(each)))
  );
}

const unreviewedChanges = (history: History): Change[] => [...history.changes.values()].filter(isUnreviewed);

/** Works out the marks of a history. It remembers its merges, since most are the same the next time. */
export class Marker {
  private merges = new Map<string, Version>();

  constructor(private readonly objects: Objects) {}

  async marksOf(history: History): Promise<Mark[]> {
    const earlier = this.merges;
    const merges = new Map<string, Version>();
    const marks: Mark[] = [];
    for (const file of byFile(history.moves, unreviewedChanges(history))) {
      const steps = editsOf(file).map(unreviewedStep);
      const { after = null } = steps.at(-1) ?? file.changes[0] ?? {};
      let before = after;
      for (const step of joinSteps(steps).reverse()) {
        if (before === step.after) before = step.before;
        else {
          // Lines that the user has rewritten between two changes count as reviewed.
          const key: string = [step.before, step.after, before].join();
          const from: Version = before;
          before = earlier.get(key) ?? (await takeBack(this.objects, step, from).catch(() => from));
          merges.set(key, before);
        }
      }
      if (before === after && !file.movedFrom) continue;
      const threads = [...new Set(file.changes.flatMap(({ turn }) => turn.threads))];
      marks.push({ ...file, before, after, threads });
    }
    this.merges = merges;
    return marks;
  }

  /** The versions that exist only as results of those merges. */
  get derived(): Version[] {
    return [...this.merges.values()];
  }
}
