import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { contextThread } from "../support/contextThread";
import { cases } from "../support/fuzz";
import { allText, skill } from "../support/modelView";
import { copiesOf, httpError, run, usage } from "../support/scriptedModel.mjs";
import { killCodex } from "../support/session";
import { utf16le } from "../support/textCodec";

const skillFile = ".agents/skills/s/SKILL.md";
const files = ["AGENTS.md", "SOUL.md", ".agents/context/a.md", "pinned.txt", skillFile];

// With only three texts a file often returns to an earlier one, which is the hard case.
const edit = fc.record({
  file: fc.constantFrom(...files),
  version: fc.constantFrom(1, 2, 3, undefined),
  form: fc.constantFrom("utf-8", "utf-8", "utf-16le", "unsaved"),
});
const step = fc.record({
  edits: fc.array(edit, { maxLength: 3 }),
  event: fc.constantFrom(
    "none",
    "none",
    "failedTurn",
    "compaction",
    "midTurnCompaction",
    "midTurnEdit",
    "midTurnEditAndCompaction",
    "restart",
    "crash",
    "revert",
    "fork",
  ),
});

const textOf = (file, version) => `[${files.indexOf(file)}:${version}]`;

/** Reads a request from top to bottom, as the model would. Undefined means that it holds no text of the file. */
function lastTold(request, file) {
  const signs = [
    String.raw`\[${files.indexOf(file)}:(\d)\]`,
    file === skillFile ? "skills are withdrawn" : `"${file}" is withdrawn`,
  ];
  // Codex's own copy of AGENTS.md holds again when ours is handed back.
  if (file === "AGENTS.md") signs.push('Disregard the text of "AGENTS.md"');
  const last = [...allText(request).matchAll(new RegExp(signs.join("|"), "g"))].at(-1);
  const version = last?.[0].startsWith("Disregard")
    ? [...allText(request).matchAll(/<INSTRUCTIONS>([^]*?)<\/INSTRUCTIONS>/g)]
        .at(-1)?.[1]
        .match(/\[0:(\d)\]/)?.[1]
    : last?.[1];
  return version && Number(version);
}

/** Compaction drops a skill's text, and a change in mid-turn is only announced. The model then reads the file. */
function mustReadSkill(request) {
  const signs = /\[4:\d\]|skills are withdrawn|and are not attached|Another language model/g;
  return /not attached|Another/.test(allText(request).match(signs)?.at(-1) ?? "");
}

test("after every delivered turn and every tool call, what the model was last told equals the workspace", async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 12 }), async (steps) => {
    const t = await contextThread({ config: "model_auto_compact_token_limit = 50000" });
    const workspace = new Map();
    await t.pin("pinned.txt");
    await t.send();

    const apply = ({ file, version, form }) => {
      t.unsaved.delete(t.path(file));
      workspace.set(file, version);
      const text = textOf(file, version);
      if (!version) rmSync(t.path(file), { force: true });
      else if (file === skillFile) t.sandbox.write({ [file]: skill("s", text) });
      else if (form !== "unsaved") t.sandbox.write({ [file]: form === "utf-8" ? text : utf16le(text) });
      else {
        t.sandbox.write({ [file]: textOf(file, 9) });
        t.unsaved.set(t.path(file), text);
      }
    };
    const expectCurrent = (request, moment) => {
      for (const file of files) {
        if (file !== skillFile || !mustReadSkill(request)) {
          expect(lastTold(request, file), `${file} after ${moment}`).toBe(workspace.get(file));
        }
      }
    };
    const editInTurn = async (edits, call, ...rest) => {
      t.model.script(() => (edits.forEach(apply), call), ...rest);
      const next = t.model.requests.length + 1;
      const request = await t.send();
      expectCurrent(t.model.requests[next], "the next tool call");
      return request;
    };
    const events = {
      none: () => undefined,
      failedTurn: () => (t.model.script(httpError(400, { message: "No." })), t.send()),
      compaction: () => t.compact(),
      midTurnCompaction: () => (t.model.script([run("true"), usage(90_000)]), t.send()),
      midTurnEdit: (edits) => editInTurn(edits, run("true")),
      async midTurnEditAndCompaction(edits) {
        const request = await editInTurn(edits, run("true"), [run("true"), usage(90_000)]);
        for (const file of files.filter((each) => each !== skillFile)) {
          const copies = allText(request).split(`[${files.indexOf(file)}:`).length - 1;
          // Until the thread can be reloaded, Codex repeats the AGENTS.md that it loaded, which ours replaces.
          if (file !== "AGENTS.md") expect(copies, file).toBe(workspace.get(file) ? 1 : 0);
          else if (workspace.get(file)) expect(copiesOf(request, textOf(file, workspace.get(file)))).toBe(1);
        }
      },
      crash: () => killCodex(t),
      revert: () => t.chat.rowsOf("user").length > 1 && t.revert(),
      fork: () => t.fork(0),
      async restart() {
        const buffers = [...t.unsaved];
        await t.restart();
        for (const [file, text] of buffers) t.unsaved.set(file, text);
      },
    };

    for (const { edits, event } of steps) {
      const inTurn = event.startsWith("midTurnEdit") ? edits.slice(1) : [];
      edits.slice(0, inTurn.length > 0 ? 1 : 2).forEach(apply);
      await events[event](inTurn);
      edits.slice(2).forEach(apply);
      expectCurrent(await t.send(), event);
    }
  });
  await fc.assert(property, { ...cases(3), endOnFailure: true });
}, 600_000);
