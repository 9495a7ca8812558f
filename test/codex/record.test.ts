import fc from "fast-check";
import { expect, test } from "vitest";
import { Pager } from "../../src/threads/transcript/pager";
import { Transcript } from "../../src/threads/transcript/transcript";
import { TurnNotes } from "../../src/threads/transcript/turnNotes";
import {
  callFunction,
  checklist,
  code,
  gate,
  httpError,
  patch,
  run,
  runEscalated,
  say,
  think,
} from "../support/scriptedModel.mjs";
import { killCodex, openSession, startChat } from "../support/session";

/** A thread, and the ways to end and reopen the window that shows it. */
async function startRecord() {
  const first = await startChat();
  const it = {
    ...first,
    async reload() {
      await it.close();
      Object.assign(it, await openSession(it.sandbox));
      it.chat = await it.show(it.chat.key);
      await it.chat.thread.transcript.loadUntil();
    },
    /** A restart forgives the kill, several of which would add up to giving up. */
    async kill() {
      await killCodex(it.session);
      await it.session.server.restart();
    },
    restart: () => it.session.server.restart(),
    stop: () => it.ending(() => it.chat.thread.stop()),
    /** Codex reports a command's end a moment after it has been ended. */
    async ending(action) {
      const commands = async () => (await it.chat.thread.listCommands()).map(({ itemId }) => itemId);
      const before = await commands();
      await action(before);
      await it.chat.idle();
      const left = await commands();
      const isOver = ({ id, durationMs }) => durationMs >= 0 || left.includes(id) || !before.includes(id);
      await it.chat.until(() => it.chat.rows.every(isOver));
    },
    /** The rows as the panel gets them. */
    read: async () => ({
      markdown: await it.chat.thread.transcript.toMarkdown(),
      rows: JSON.parse(JSON.stringify(it.chat.rows)),
    }),
  };
  return it;
}

let serial = 0;
const shows = (chat, text) => chat.until(() => chat.rows.some((row) => row.text?.includes(text)));

/** Work that the model does and gets past. */
const steps = {
  talk: () => ({ reply: [think("Hm."), say("Looking."), run("echo seen")] }),
  fail: () => ({ reply: run("echo no; exit 3") }),
  write: () => ({ reply: patch(`*** Add File: ${++serial}.txt`, "+new") }),
  checklist: () => ({ reply: checklist([`Step ${++serial}`], 0) }),
  overlap: () => ({
    reply: code(
      `await Promise.all(["sleep 0.2; echo slow", "echo quick"].map((cmd) => tools.exec_command({ cmd })))`,
    ),
  }),
  serve: () => ({ reply: run("echo up; sleep 60", { yield_time_ms: 250 }) }),
  approve: () => ({ reply: runEscalated("echo yes"), user: (chat) => chat.answer("Approve") }),
  decline: () => ({ reply: runEscalated("echo never"), user: (chat) => chat.answer("Decline") }),
};

/** What the turn is doing when it is stopped or cut off. */
const stalls = {
  reply: (text) => ({ reply: say([text, gate()]), user: (chat) => shows(chat, text) }),
  command: (text) => ({ reply: run(`sleep 0.2; echo ${text}; sleep 60`), user: (chat) => shows(chat, text) }),
  approval: () => ({ reply: runEscalated("echo asked"), user: (chat) => chat.card() }),
};

async function play(it, { work, stall, end }) {
  const last = { done: { reply: say("Done.") }, error: { reply: httpError(400, { message: "No." }) } }[end];
  const script = [...work.map((name) => steps[name]()), last ?? stalls[stall](`half${++serial}`)];
  it.model.script(...script.map(({ reply }) => reply));
  await it.chat.send(`Turn ${++serial}`);
  for (const { user } of script) await user?.(it.chat);
  if (!last) await it[end]();
  await it.chat.idle();
}

const turn = fc.record({
  work: fc.array(fc.constantFrom(...Object.keys(steps)), { maxLength: 3 }),
  stall: fc.constantFrom(...Object.keys(stalls)),
  end: fc.constantFrom("done", "done", "error", "stop", "stop", "kill", "restart", "reload"),
});

test("a transcript and its export read the same after a reload, in pages of any size", async () => {
  for (const turns of fc.sample(fc.array(turn, { minLength: 5, maxLength: 5 }), 4)) {
    const it = await startRecord();
    for (const each of turns) await play(it, each);
    // A reload would end these, and their rows would rightly say so.
    await it.ending((commands) => it.chat.thread.stopBackground(commands));
    const before = await it.read();
    await it.reload();
    expect(await it.read(), JSON.stringify(turns)).toEqual(before);

    const { status, transcript } = it.chat.thread;
    const notes = new TurnNotes(it.chat.store);
    await notes.load(new Set(transcript.rows.map(({ turnId }) => turnId)));
    const { connection } = await it.session.server.connect();
    const { thread: info } = await connection.request("thread/read", { threadId: status.id });
    for (const size of [1, 3]) {
      const [pager, paged] = [new Pager(info), new Transcript(it.session.folder)];
      while (!pager.done) {
        paged.prepend(await pager.next(connection, size), (id) => notes.get(id)?.journal);
      }
      expect(paged.rows, JSON.stringify(turns)).toEqual(transcript.rows);
    }
    await it.close();
  }
}, 180_000);

test.each([
  ["stop", undefined],
  ["kill", "Codex ended unexpectedly during this turn"],
  ["restart", "Codex was restarted during this turn"],
  ["reload", "The window was reloaded or closed during this turn"],
])("an approval that a %s cut off was not declined, and the turn says how it ended", async (end, title) => {
  const it = await startRecord();
  await play(it, { work: ["decline"], stall: "approval", end });
  await it.reload();
  expect(it.chat.rowsOf("command").map((row) => row.status)).toEqual(["declined", "stopped"]);
  const { problem } = it.chat.rowsOf("turn")[0];
  expect([problem?.title, problem?.remedies]).toEqual([title, title && ["continue"]]);
  const { markdown } = await it.read();
  expect(markdown).toContain("$ echo never\n```\n\n_Declined: this did not run._");
  expect(markdown).toContain("$ echo asked\n```\n\n_Stopped before it finished._");
  expect(markdown).toContain(title ?? "_Stopped._");
});

test("a question with its answer, the checklist and half a reply outlast a reload", async () => {
  const it = await startRecord();
  await play(it, { work: ["checklist"], stall: "reply", end: "stop" });
  await it.chat.thread.setOptions({ plan: true });
  const options = ["Red", "Blue"].map((label) => ({ label, description: label }));
  it.model.script(
    callFunction("request_user_input", {
      questions: [{ id: "c", header: "C", question: "Which?", options }],
    }),
  );
  await it.chat.send("Plan");
  await it.chat.answer("Answer", { values: { c: ["Blue"] } });
  await it.chat.idle();
  const before = await it.read();
  await it.reload();
  expect(await it.read()).toEqual(before);
  expect(before.markdown).toMatch(/- \[ \] Step \d+\n\nhalf\d+\n\n_Stopped[^]*> Which\? — Blue/);
});

test.each(["done", "stop", "kill"])(
  "a review and a compaction read the same after a reload: %s",
  async (end) => {
    const it = await startRecord();
    await it.chat.turn("First");
    const asked = gate();
    const verdict = say(JSON.stringify({ findings: [], overall_explanation: "Sound." }));
    it.model.script(run("echo read"), () => (end === "done" ? verdict : (asked.open(), gate())));
    await it.chat.thread.review({ type: "custom", instructions: "Look" });
    if (end !== "done") await asked.then(() => it[end]());
    await it.chat.idle();
    await it.chat.thread.compact();
    await it.chat.idle();
    const before = await it.read();
    await it.reload();
    expect(await it.read()).toEqual(before);
    expect(it.chat.rowsOf("turn").map(({ status }) => status)).toEqual([
      "done",
      end === "done" ? "done" : "stopped",
      "done",
    ]);
  },
);
