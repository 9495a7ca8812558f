// The demo's model. It keeps no state and reads no disk: like a real one, it knows only what is in the request.
// Each task is a generator that yields a tool call and is given its result.
import { testCommand, tour } from "./demo.mjs";
import { callFunction, inputTexts, patch, remark, run, say } from "./scriptedModel.mjs";

/** An edit replaces `from` in a line, or else adds `to` at the end. It is made already if the file holds `sign`. */
const changes = {
  quantity: {
    subject: "Count each item by its quantity",
    why: "`total` adds each price once, whatever the quantity.",
    done: "`total` in [cart.mjs](cart.mjs) now multiplies each price by its quantity.",
    edits: [{ from: "+= item.cents;", to: "+= item.cents * item.quantity;", sign: "item.quantity" }],
  },
  missingQuantity: {
    subject: "Count a missing quantity as one",
    done: "An item with no quantity now counts as one.",
    edits: [{ from: "* item.quantity;", to: "* (item.quantity ?? 1);" }],
  },
  discount: {
    subject: "Add a discount",
    done: "`total` now takes a discount in percent, and has a test for it.",
    edits: [
      { from: "total(items)", to: "total(items, discount = 0)" },
      { from: "return sum;", to: "return sum * (1 - discount / 100);", sign: "discount / 100" },
      { file: "test.mjs", to: 'test("a discount", total([{ cents: 249, quantity: 1 }], 50), 125);' },
    ],
  },
  rounding: {
    subject: "Round the total to a whole cent",
    why: "The discount leaves a fraction of a cent.",
    done: "`total` now rounds the discounted price to a whole cent.",
    edits: [
      { from: "return sum * (1 - discount / 100);", to: "return Math.round(sum * (1 - discount / 100));" },
    ],
  },
  receipt: {
    subject: "Add a receipt",
    done: "I added [receipt.mjs](receipt.mjs).",
    edits: [
      {
        file: "receipt.mjs",
        sign: "function receipt(",
        to: `import { total } from "./cart.mjs";

const line = (name, cents) => name.padEnd(12) + (cents / 100).toFixed(2).padStart(8);

/** A line for each item, and the total. */
export function receipt(items) {
  const lines = items.map((item) => line(item.name, total([item])));
  return [...lines, line("Total", total(items))].join("\\n");
}`,
      },
    ],
  },
};

/** The change that mends each failure in the tests' output. */
const repairs = [
  [/^FAIL {2}three of an item: got 250,/m, changes.quantity],
  [/^FAIL {2}a discount: got 124\.5,/m, changes.rounding],
];

const next = {
  review: `Choose **Review**, click the **+** beside the new line, and add the comment \`${tour.comment}\`. Then send it from here.`,
  check: `Send \`/check ${testCommand}\`, and then \`${tour.discount}\`.`,
  worktree: `Press F1, run **New Thread in Worktree**, and send \`${tour.receipt}\`.`,
  apply: "Choose **Apply** to merge this into your folder, where you can review it.",
};

/** What the script can do, and the words that ask for it. */
const tasks = [
  { words: /\b(fix|fail|bug)/i, title: "Fix the cart total", work: fix },
  {
    words: /\b(missing|no|without|default)\b.*\bquantity|as (one|1)\b/i,
    title: "Default the quantity",
    work: defaultQuantity,
  },
  { words: /\bdiscount/i, title: "Add a discount", work: addDiscount },
  { words: /\breceipt/i, title: "Add a receipt", work: addReceipt },
];

const menu = `I am a script, and know only these requests:\n\n${Object.values(tour)
  .map((text) => `- \`${text}\``)
  .join("\n")}`;

function* fix() {
  const { passed, output } = yield* command(testCommand);
  if (passed) return { text: "The tests pass, so there is nothing to fix." };
  const { made, text } = yield* repair(output);
  return made ? yield* tested(text, next.review) : { text };
}

function* defaultQuantity() {
  const { made, isLost, text } = yield* make(changes.missingQuantity);
  if (isLost) return { text: `${text} \`${tour.fix}\` writes that line.` };
  return made ? yield* tested(text, next.check) : { text };
}

/** It leaves the testing to the check, which has a mistake to find. */
function* addDiscount() {
  const { made, text } = yield* make(changes.discount);
  if (!made) return { text };
  return {
    text: `${text} I have not run the tests. A check does that, if you have set one with \`/check ${testCommand}\`.`,
  };
}

function* addReceipt({ inWorktree }) {
  const { made, text } = yield* make(changes.receipt);
  if (!made) return { text };
  return inWorktree
    ? { text: `${text} It is only in this worktree so far.`, hint: next.apply }
    : { text: `${text} This thread has no worktree, so it is in your folder already.` };
}

function* repair(output) {
  const known = repairs.filter(([failure]) => failure.test(output));
  if (known.length === 0) return { text: "The script has no fix for this failure, so I changed nothing." };
  const results = [];
  for (const [, change] of known) results.push(yield* make(change));
  return { made: results.every(({ made }) => made), text: results.map(({ text }) => text).join(" ") };
}

function* tested(text, hint) {
  const { passed } = yield* command(testCommand);
  return passed ? { text: `${text} The tests pass.`, hint } : { text: `${text} The tests do not pass yet.` };
}

/** Reads the files, and patches in those edits of a change that they lack. */
function* make({ edits, why, done }) {
  const lines = [];
  for (const file of new Set(edits.map(fileOf))) {
    const { passed: exists, output } = yield* command(`cat ${file}`);
    const text = exists ? output : "";
    const due = edits.filter((edit) => fileOf(edit) === file && !text.includes(edit.sign ?? edit.to));
    const lost = due.find(({ from }) => from && !text.includes(from));
    if (lost) return { isLost: true, text: `I found no \`${lost.from}\` in ${file}, and left it alone.` };
    if (due.length === 0) continue;
    lines.push(`*** ${exists ? "Update" : "Add"} File: ${file}`);
    for (const edit of due) lines.push(...(exists ? ["@@"] : []), ...hunk(edit, text));
  }
  if (lines.length === 0) return { text: "That change is in the files already." };
  const { completed } = yield* call(why ? remark(why) : [], patch(...lines));
  return completed ? { made: true, text: done } : { text: "The patch was declined or did not apply." };
}

const fileOf = ({ file = "cart.mjs" }) => file;

function hunk({ from, to }, text) {
  if (!from) return to.split("\n").map((line) => `+${line}`);
  const line = text.split(/\r?\n/).find((each) => each.includes(from));
  return [`-${line}`, `+${line.replace(from, to)}`];
}

function* command(line) {
  const { completed, body } = yield* call(run(line, { yield_time_ms: 30_000 }));
  // Codex cuts a long result, which is then no JSON.
  const { exit_code, output = "" } = completed && body.startsWith("{") ? JSON.parse(body) : {};
  return { passed: exit_code === 0, output };
}

/** Codex answers early for a call that takes long, as one does while its approval waits. */
function* call(...steps) {
  let result = yield steps.flat();
  for (let cell; (cell = /^Script running with cell ID (\S+)/.exec(result));) {
    result = yield callFunction("wait", { cell_id: cell[1], yield_time_ms: 300_000 });
  }
  return { completed: result.startsWith("Script completed"), body: result.replace(/^[^]*?Output:\s*/, "") };
}

function* respond(message) {
  const { typed, remarks, failure, inPlanMode } = message;
  if (inPlanMode) return signed("I am a script, and make no plans. Leave plan mode to go on with the tour.");
  if (failure) {
    const { made, text } = yield* repair(failure);
    return signed(text, made && next.worktree);
  }
  const asked = tasksFor(typed, ...remarks);
  const results = [];
  for (const { work } of asked) results.push(yield* work(message));
  const texts = results.map(({ text }) => text);
  if (remarks.some((each) => tasksFor(each).length === 0)) {
    texts.push("A comment of yours reached me with its lines, but I cannot act on it.", menu);
  } else if (asked.length === 0) texts.push(menu);
  return signed(texts.join("\n\n"), results.at(-1)?.hint);
}

const tasksFor = (...texts) => tasks.filter(({ words }) => texts.some((text) => words.test(text)));

function signed(text, hint) {
  const words = `${text}\n\n*Scripted reply.*${hint ? ` **Next:** ${hint}` : ""}`.match(/\S+\s*/g);
  return say(words, { pauseMs: 10, phase: "final_answer" });
}

/** Codex adds messages of its own under the user's role, each in a tag such as `<environment_context>`. */
const isFromUser = ({ role, content }) => role === "user" && !/^<(skill|\w+_\w+)[ >]/.test(content[0]?.text);

/** The message that has no answer yet, and the results of the tool calls since. A goal's later turns have none. */
function readTurn(request) {
  const start = request.input.findLastIndex((item) => isFromUser(item) || item.phase === "final_answer");
  const [{ role, content }, ...since] = request.input.slice(start);
  const parts = role === "user" ? content.map(({ text = "" }) => text) : [];
  const latest = (tag) => inputTexts(request).join("\n").split(tag).slice(1).at(-1) ?? "";
  const isFromCheck = parts[0]?.startsWith("The check has failed");
  const message = {
    // Only the first line, since the long prompts of Codex and the extension hold any word.
    typed: parts[0]?.split("\n")[0] ?? "",
    remarks: parts.flatMap((text) => /^The user's remark on these lines: (.*)/m.exec(text)?.[1] ?? []),
    failure: isFromCheck && parts.join("\n"),
    inWorktree: /^[^<]*\.codex-threads[\\/]worktrees/.test(latest("<cwd>")),
    inPlanMode: /^\s*# Plan Mode/.test(latest("<collaboration_mode>")),
  };
  const calls = new Set(since.flatMap(({ call_id, output }) => (call_id && !output ? call_id : [])));
  const results = inputTexts({ input: since.filter(({ call_id, output }) => output && calls.has(call_id)) });
  return { message, results };
}

/** Names the changes that the diff adds. */
function commitMessage(diff) {
  const added = diff.split("\n").filter((line) => line.startsWith("+"));
  const isAdded = ({ sign, to }) => added.some((line) => line.includes(sign ?? to));
  const subjects = Object.values(changes).flatMap(({ subject, edits }) =>
    edits.some(isAdded) ? subject : [],
  );
  const [first = "Update the sample", ...more] = subjects;
  return [first, more.map((subject) => `- ${subject}`).join("\n")].join("\n\n");
}

/** Plays the turn again from its start with the results so far, which brings it to its next step. */
export function demoReply(request) {
  const texts = inputTexts(request);
  if (texts.some((text) => text.startsWith("Write the Git commit message"))) {
    return say(commitMessage(texts.at(-1)));
  }
  const { message, results } = readTurn(request);
  const turn = respond(message);
  return results.reduce((_, result) => turn.next(result), turn.next()).value;
}

export function demoTitle(request) {
  const typed = inputTexts(request, "user").at(-1).split("\n")[1];
  return say(tasksFor(typed)[0]?.title ?? typed);
}
