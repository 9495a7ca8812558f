import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../support/sandbox.mjs";
import { callTool, checklist, gate, remark, run, runEscalated, say } from "../support/scriptedModel.mjs";
import { askingMcpServer, openSession, startChat } from "../support/session";

const png = readFileSync(path.join(import.meta.dirname, "../../media/icon.png"));
/** Codex adds a new list of tools to the thread whenever they change. */
const offersChecklist = ({ input }) =>
  JSON.stringify(input.findLast(({ type }) => type === "additional_tools")).includes("update_plan(");
const turnedOff = "[tools.update_plan]\nenabled = false";

test.each(["standard", "lean"])(
  "the %s prompt has the checklist, which is pinned while its turn runs",
  async (profile) => {
    const { model, chat } = await startChat({ settings: { profile } });
    const end = gate();
    model.script(checklist(["Read", "Fix"], 1), say([end, "Done."]));
    await chat.send("Go");
    await chat.until(() => chat.view.steps.length);
    expect(chat.view.steps).toEqual([
      { text: "Read", status: "completed" },
      { text: "Fix", status: "inProgress" },
    ]);
    end.open();
    await chat.idle();
    expect([offersChecklist(model.last), chat.view.steps]).toEqual([true, []]);
  },
);

test("the user's config, or the project's, can turn the checklist off, also in a thread that has it", async () => {
  const { model, chat, sandbox } = await startChat({ files: { ".codex/config.toml": turnedOff } });
  await chat.turn();
  writeFiles(sandbox.workspace, { ".codex/config.toml": "" });
  await chat.turn();
  writeFileSync(path.join(sandbox.codexHome, "config.toml"), `\n${turnedOff}`, { flag: "a" });
  await chat.turn();
  expect(model.requests.map(offersChecklist)).toEqual([false, true, false]);
});

test("a message keeps its phase, and a turn its duration", async () => {
  const { model, chat } = await startChat();
  model.script([remark("Looking."), run("sleep 0.2")], [say("So."), say("Done.", { phase: "final_answer" })]);
  expect((await chat.turn()).durationMs).toBeGreaterThan(200);
  expect(chat.rowsOf("agent").map(({ phase }) => phase)).toEqual(["commentary", undefined, "answer"]);
});

test("a running command has its output and its start, which is not before its approval", async () => {
  const { model, chat } = await startChat();
  const script = "sleep 0.2; echo up; sleep 60";
  model.script(run(script, { yield_time_ms: 250 }), runEscalated(script));
  const sentAt = Date.now();
  await chat.send("Go");
  await chat.card();
  const [free, waiting] = chat.rowsOf("command");
  expect(free.startedAt).toBeGreaterThanOrEqual(sentAt);
  expect([waiting.status, waiting.startedAt]).toEqual(["running", undefined]);

  const approvedAt = Date.now();
  await chat.answer("Approve");
  await chat.until(() => chat.rowsOf("command")[1].text === "up\n");
  expect(chat.rowsOf("command")[1].startedAt).toBeGreaterThanOrEqual(approvedAt);
});

test("an MCP result shows its images and its structured content, after a reload too", async () => {
  const { model, chat, sandbox, close } = await startChat({
    tables: askingMcpServer,
    files: { "a.png": png },
  });
  const image = { type: "image", mimeType: "image/png", data: png.toString("base64") };
  const give = (result) => callTool("mcp__asker__give", result);
  model.script(
    give({ content: [image, { type: "text", text: "The page" }] }),
    give({ content: [], structuredContent: { open: 2 } }),
    give({
      content: [{ type: "resource", resource: { uri: "x:1", text: "Inside" } }],
      pad: "x".repeat(13_000),
    }),
    callTool("view_image", { path: path.join(sandbox.workspace, "a.png") }),
  );
  await chat.turn();
  await close();
  const reopened = await (await openSession(sandbox)).show(chat.key);
  const { transcript } = reopened.thread;
  await transcript.loadUntil();

  const [pictured, structured, long] = reopened.rowsOf("tool");
  expect([pictured.text, pictured.images]).toEqual(["The page", 1]);
  expect(transcript.imagesOf(pictured.id)).toEqual([{ mimeType: "image/png", base64: image.data }]);
  expect(structured.text).toBe('{\n  "open": 2\n}');
  expect([long.text, long.clipped, long.input.at(-1)]).toEqual(["Inside", true, "…"]);
  expect(await transcript.whole(long.id)).toMatch(/"x{13000}"\n\}\n\nInside$/);
  const viewed = reopened.rowsOf("note").find(({ images }) => images);
  expect(transcript.imagesOf(viewed.id)).toEqual([{ path: path.join(sandbox.workspace, "a.png") }]);
});
