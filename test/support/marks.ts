import { locateHunks } from "../../src/changes";
import { changesIn } from "./changes";

/** The hunks of the first marked file, in a document with this text. */
export async function hunksOf(w, document = w.read("f"), marks = w.marks) {
  const [mark] = marks.files;
  return mark ? locateHunks(await marks.text(mark, async (bytes) => String(bytes)), document) : [];
}

export async function undoHunk(w, index = 0) {
  await w.marks.undo(w.marks.files, (await hunksOf(w)).at(index));
  await w.changes.settled();
}

export async function threeHunks() {
  const w = changesIn({ f: "1\n2\n3\n4\n5\n" });
  return { ...w, scope: await w.turn({ f: "one\n2\n4\n5\nsix\n" }) };
}
