import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { changedLines, proposedSides } from "../../src/threads/approvals/proposal";
import {
  callFunction,
  callTool,
  code,
  gate,
  inputTexts,
  patch,
  run,
  runEscalated,
  say,
  waitFor,
} from "../support/scriptedModel.mjs";
import { askingMcpServer, killCodex, openSession, startChat } from "../support/session";
import { textCodec } from "../support/textCodec";

const exists = (sandbox, ...names) => names.map((name) => existsSync(path.join(sandbox.workspace, name)));
const lastOutput = (model) => inputTexts(model.last).at(-1);

test("a file approval shows its diff and lines, and nothing is written before it", async () => {
  const { chat, model, sandbox } = await startChat({
    files: { "a.txt": "1\n2\n3\n4\n" },
    settings: { access: "ask" },
  });
  model.script(
    patch(
      "*** Update File: a.txt",
      "*** Move to: b.txt",
      "@@",
      " 2",
      "-3",
      "+three",
      "*** Add File: c.txt",
      "+new",
    ),
  );
  await chat.send("Go");
  const card = await chat.card();
  expect(card.files).toMatchObject([
    { label: "a.txt", movedTo: "b.txt", added: 1, removed: 1, diff: "@@ -2,3 +2,3 @@\n 2\n-3\n+three\n 4" },
    { label: "c.txt", change: "add", diff: "+new" },
  ]);
  const [update] = chat.thread.proposal(card.id);
  expect(await proposedSides(update, textCodec({}))).toEqual({
    before: "1\n2\n3\n4\n",
    after: "1\n2\nthree\n4\n",
  });
  expect(changedLines(update)).toEqual([[2, 2]]);
  expect(exists(sandbox, "b.txt")).toEqual([false]);

  expect(await Promise.all([chat.answer("Approve", { card }), chat.answer("Decline", { card })])).toEqual([
    true,
    false,
  ]);
  await chat.idle();
  expect(readFileSync(path.join(sandbox.workspace, "b.txt"), "utf8")).toBe("1\n2\nthree\n4\n");
});

test("a card warns of a file that is overwritten, and of a command too long to see at once", async () => {
  const { chat, model } = await startChat({ files: { "a.txt": "precious\n" }, settings: { access: "ask" } });
  model.script(patch("*** Add File: a.txt", "+new"), runEscalated(`ls${"\n".repeat(80)}touch hidden`));
  await chat.send("Go");
  for (const warning of ["This replaces all that is now in a.txt.", "Read to its end: it has 81 lines."]) {
    expect((await chat.card()).warnings).toEqual([warning]);
    await chat.answer("Decline");
  }
});

test("a sub-agent that outlives the turn can be stopped", async () => {
  const { chat, model } = await startChat();
  model.script(
    callFunction("spawn_agent", { task_name: "slow", message: "Take long" }, { namespace: "collaboration" }),
  );
  model.fallback = (request) =>
    request.client_metadata["x-openai-subagent"] ? waitFor(gate()) : say("Done");
  await chat.turn();
  const [agent] = await chat.until(() => chat.view.background.length && chat.view.background);
  expect(agent.label).toBe("Sub-agent slow");
  await chat.thread.stopBackground([agent.id]);
  await chat.until(() => !chat.thread.status.busy);
});

test("Always allow spells out its rule, and the next such command does not ask", async () => {
  const { chat, model, sandbox } = await startChat();
  model.script(runEscalated("touch one", "Why", { prefix_rule: ["touch"] }), runEscalated("touch two"));
  await chat.send("Go");
  const { choices } = await chat.card();
  expect(choices.map(({ label }) => label)).toEqual(["Approve", "Always allow", "Decline", "End turn"]);
  expect(choices[1].consequence).toContain("starts with “touch”");
  await chat.answer("Always allow");
  await chat.idle();
  expect(exists(sandbox, "one", "two")).toEqual([true, true]);
});

test("three requests across two threads, answered out of order, each get their own answer", async () => {
  const { chat, model, sandbox, show, session } = await startChat();
  const calls = [];
  session.threads.onAlert(({ about }) => calls.push(about));
  const other = await show();
  other.hide();
  const escalated = (cmd) =>
    `tools.exec_command(${JSON.stringify({ cmd, sandbox_permissions: "require_escalated", justification: "x" })})`;
  model.script(
    code(`await Promise.allSettled([${escalated("touch a")}, ${escalated("touch b")}])`),
    runEscalated("touch c"),
  );
  await chat.send("First");
  await chat.until(() => chat.view.requests.length === 2);
  await other.send("Second");
  await other.card();
  expect(session.threads.activity).toEqual({ [chat.key]: "waiting", [other.key]: "waiting" });

  const card = (name) => chat.view.requests.find(({ command }) => command === `touch ${name}`);
  await chat.answer("Approve", { card: card("b") });
  await other.answer("Approve");
  await chat.answer("Decline", { card: card("a") });
  await Promise.all([chat.idle(), other.idle()]);
  expect(exists(sandbox, "a", "b", "c")).toEqual([false, true, true]);
  expect(calls).toEqual(["request", "finished"]);
  expect(session.threads.activity).toEqual({ [other.key]: "unread" });
});

test("Stop clears a card, and its command never runs", async () => {
  const { chat, model, sandbox } = await startChat();
  model.script(runEscalated("touch late"));
  await chat.send("Go");
  const card = await chat.card();
  await chat.thread.stop();
  await chat.idle();
  expect(chat.view.requests).toEqual([]);
  expect(await chat.answer("Approve", { card })).toBe(false);
  expect(exists(sandbox, "late")).toEqual([false]);
});

test.each([
  ["Stop", ({ chat }) => chat.thread.stop().then(chat.idle), "Not that\n\nA draft"],
  ["a crash", ({ session }) => killCodex(session), "Not that\n\nA draft"],
  ["a reload", () => undefined, "Not that\n\nA draft"],
  ["an answer", ({ chat }) => chat.answer("Approve").then(chat.idle), "A draft"],
])("what was being written on a card, after %s", async (_, end, draft) => {
  const window = await startChat();
  const { chat, model, sandbox, close } = window;
  model.script(runEscalated("true"));
  await chat.send("Go");
  chat.thread.setTypedAnswer((await chat.card()).id, "Not that");
  chat.thread.draft.setText("A draft");
  await end(window);
  await close();
  const reopened = await (await openSession(sandbox)).show(chat.key);
  expect(reopened.thread.draft.text).toBe(draft);
});

test("plan mode asks its question, gives a plan row, and can be left", async () => {
  const { chat, model } = await startChat();
  await chat.thread.setOptions({ plan: true });
  const options = ["Red", "Blue"].map((label) => ({ label, description: `${label} paint` }));
  model.script(
    callFunction("request_user_input", {
      questions: [{ id: "colour", header: "Colour", question: "Which?", options }],
    }),
    say("<proposed_plan>\n1. Paint it\n</proposed_plan>"),
  );
  await chat.send("Plan it");
  expect((await chat.card()).fields).toMatchObject([
    { id: "colour", label: "Which?", type: "one", open: true },
  ]);
  await chat.answer("Answer", { values: { colour: ["Green, really"] } });
  await chat.idle();
  expect(lastOutput(model)).toContain("Green, really");
  expect(chat.rowsOf("note")).toMatchObject([{ text: "Which? — Green, really" }]);
  expect(chat.rowsOf("plan")).toMatchObject([{ text: "1. Paint it\n", status: "done" }]);

  await chat.thread.setOptions({ plan: false });
  await chat.turn();
  expect(inputTexts(model.last).findLast((text) => text.includes("<collaboration_mode>"))).toMatch(
    /Mode: Default/,
  );
});

test("a question that blocks nothing becomes a row with its options", async () => {
  const { chat, model } = await startChat();
  model.script(
    callFunction("request_user_input_async", { questions: [{ title: "Tabs?", options: ["Yes", "No"] }] }),
  );
  await chat.turn();
  expect(chat.rowsOf("agent")[0].questions).toMatchObject([
    { label: "Tabs?", options: [{ value: "Yes" }, { value: "No" }] },
  ]);
});

test("a request for permissions names them, and granting lets the write through", async () => {
  const { chat, model, sandbox } = await startChat();
  const config = path.join(sandbox.codexHome, "config.toml");
  writeFileSync(
    config,
    readFileSync(config, "utf8").replace("[features]", "$&\nrequest_permissions_tool = true"),
  );
  const target = path.join(sandbox.home, "granted");
  model.script(
    callTool("permissions__request_permissions", {
      reason: "To save",
      permissions: { file_system: { write: [sandbox.home] } },
    }),
    run(`touch '${target}'`),
  );
  await chat.send("Go");
  expect(await chat.card()).toMatchObject({ reason: "To save", facts: [`May write ${sandbox.home}`] });
  await chat.answer("Approve");
  await chat.idle();
  expect(existsSync(target)).toBe(true);
});

test("an MCP form is checked and answered with typed values, and a URL request shows its address", async () => {
  const { chat, model } = await startChat({ tables: askingMcpServer });
  const properties = {
    age: { type: "integer", minimum: 1 },
    size: { type: "string", enum: ["S", "M"] },
    ok: { type: "boolean" },
  };
  model.script(
    callTool("mcp__asker__ask", {
      message: "Details?",
      requestedSchema: { type: "object", properties, required: ["age"] },
    }),
    callTool("mcp__asker__ask", {
      mode: "url",
      message: "Sign in",
      url: "http://127.0.0.1/login",
      elicitationId: "1",
    }),
  );
  await chat.send("Go");
  await expect(chat.answer("Submit")).rejects.toThrow("“age” needs an answer.");
  await expect(chat.answer("Submit", { values: { age: ["1.5"] } })).rejects.toThrow("whole number");
  await chat.answer("Submit", { values: { age: ["7"], size: ["M"], ok: ["true"] } });
  expect(await chat.card()).toMatchObject({ url: "http://127.0.0.1/login", reason: "Sign in" });
  await chat.answer("Decline");
  await chat.idle();
  expect(chat.rowsOf("tool").map(({ text }) => JSON.parse(text))).toEqual([
    { action: "accept", content: { age: 7, size: "M", ok: true } },
    { action: "decline" },
  ]);
});

test("a sub-agent's request comes to its parent's thread, also after the parent's turn", async () => {
  const { chat, model, sandbox } = await startChat();
  let asked = false;
  model.script(
    callFunction(
      "spawn_agent",
      { task_name: "scout", message: "Look around" },
      { namespace: "collaboration" },
    ),
  );
  model.fallback = (request) =>
    request.client_metadata["x-openai-subagent"] && !asked && (asked = true)
      ? runEscalated("touch scouted")
      : say("Parent's reply");
  await chat.turn();
  expect(await chat.card()).toMatchObject({ agent: "scout", command: "touch scouted" });
  await chat.answer("Approve");
  await chat.until(() => chat.rowsOf("note").length === 2);
  expect(exists(sandbox, "scouted")).toEqual([true]);
  expect(chat.rowsOf("note").map(({ text }) => text)).toEqual([
    "Sub-agent scout started",
    "Sub-agent scout finished",
  ]);
  expect(chat.rowsOf("agent")).toHaveLength(1);
  const work = await chat.thread.transcript.agentMarkdown(chat.rowsOf("note")[0].agentId);
  expect(work).toContain("$ touch scouted\n```\n\n");
  expect(work).not.toMatch(/_(Declined|Stopped|Exit|Failed|Still)/);
});
