import { expect, test } from "vitest";
import { gate, patch, run, say, waitFor } from "../support/scriptedModel.mjs";
import { openSession, startChat } from "../support/session";
import { edit } from "../support/undoChat";

const files = { "src/a.txt": "1\n", "b.txt": "1\n" };
const step = (file, from) => edit(file, from, from + 1);
const notesOf = (chat) => chat.rowsOf("note").map(({ text }) => text);

async function start() {
  const started = await startChat({ files });
  /** A turn with one patch, and all that follows from it. */
  async function change(chat, text, ...steps) {
    started.model.script(patch(...steps.flat()), say("Done"));
    await chat.turn(text);
    await chat.session.tasks.settled();
  }
  return { ...started, change };
}

test("two running threads both say at once that they changed a file, once for each file, and still do after a reload", async () => {
  const { chat: first, model, show, change, close, sandbox } = await start();
  const ends = gate();
  model.script(patch(...step("src/a.txt", 1), ...step("b.txt", 1)), [waitFor(ends), say("Done")]);
  await first.send("First");
  await expect.poll(() => model.requests.length).toBe(2);

  const second = await show();
  await change(second, "Second", step("src/a.txt", 2));
  expect([first.thread.status.running, notesOf(first)]).toEqual([
    true,
    ["This thread and “Second” have both changed src/a.txt."],
  ]);
  await change(second, "Again", step("src/a.txt", 3), step("b.txt", 2));
  ends.open();
  await first.idle();
  await close();

  const later = await openSession(sandbox);
  const [one, other] = [await later.show(first.key), await later.show(second.key)];
  await change(one, "And back", step("b.txt", 3));
  const about = (title) =>
    ["src/a.txt", "b.txt"].map((file) => `This thread and “${title}” have both changed ${file}.`);
  await other.until(() => other.rows.length);
  expect([notesOf(one), notesOf(other)]).toEqual([about("Second"), about("First")]);
});

test("a closed thread has the note when it is opened, and many files make one note", async () => {
  const { chat: first, model, session, show } = await start();
  const writeAll = (text) => [run(`for n in 1 2 3 4 5; do echo ${text} > $n.txt; done`), say("Done")];
  model.script(...writeAll("first"), ...writeAll("second"));
  await first.turn("First");
  await session.threads.close(first.thread);
  await (await show()).turn("Second");
  await session.tasks.settled();

  const again = await show(first.key);
  await again.until(() => again.rows.length);
  expect(notesOf(again)).toEqual([
    "This thread and “Second” have both changed 1.txt, 2.txt, 3.txt and 2 more files.",
  ]);
  expect(again.rows.slice(-2).map(({ kind }) => kind)).toEqual(["note", "turn"]);
});

test("other files, kept changes, a fork's origin and an archived thread raise no note", async () => {
  const { chat: first, session, show, change } = await start();
  await change(first, "First", step("src/a.txt", 1));
  const second = await show();
  await change(second, "Another file", step("b.txt", 1));
  await second.thread.changes.review.keep();

  const fork = await show(await first.thread.fork());
  await change(fork, "Kept, and the origin's", step("b.txt", 2), step("src/a.txt", 2));
  await session.threads.archive(fork.thread);
  await change(second, "After the archived one", step("b.txt", 3));
  expect([first, second, fork].flatMap(notesOf)).toEqual([]);
});
