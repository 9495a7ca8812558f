import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { callTool } from "../support/scriptedModel.mjs";
import { askingMcpServer, startChat } from "../support/session";

/** Has the model call a tool. Returns the card if Codex asked, which is then given this answer. */
async function call(model, chat, answer, { tool = "publish", args = { page: chat.rows.length } } = {}) {
  const turns = chat.rowsOf("turn").length;
  model.script(callTool(`mcp__asker__${tool}`, args));
  await chat.send("Go");
  await chat.until(() => chat.view.requests.length || chat.rowsOf("turn").length > turns);
  const [card] = chat.view.requests;
  if (card) await chat.answer(answer);
  await chat.idle();
  return card;
}

async function expectRunsUnasked(model, chat) {
  expect(await call(model, chat, "Decline")).toBeUndefined();
  expect(chat.rowsOf("tool").at(-1).status).toBe("done");
}

const labels = ({ choices }) => choices.map(({ label }) => label);

test("a tool's card has its arguments whole, and Approve is for one call", async () => {
  const { chat, model } = await startChat({ tables: askingMcpServer });
  const args = { title: "Two\nlines", to: { site: "blog" }, body: `${"word ".repeat(4000)}end` };
  const card = await call(model, chat, "Approve", { args });
  expect(card).toMatchObject({
    title: "Run the tool “publish” of the MCP server “asker”?",
    reason: undefined,
    facts: ["The server says of the tool: Puts a page online."],
    warnings: [expect.stringContaining("to their end")],
  });
  expect(JSON.parse(card.command)).toEqual(args);
  expect(labels(card)).toEqual(["Approve", "Allow for this session", "Always allow", "Decline"]);

  expect(await call(model, chat, "Decline", { args })).toBeDefined();
  expect(chat.rowsOf("tool").map(({ status }) => status === "done")).toEqual([true, false]);
});

test("“Allow for this session” covers one tool in one thread, until the thread is reloaded", async () => {
  const { chat, model, show, sandbox } = await startChat({ tables: askingMcpServer });
  await call(model, chat, "Allow for this session");
  await expectRunsUnasked(model, chat);
  expect(await call(model, chat, "Decline", { tool: "erase", args: {} })).toMatchObject({
    command: undefined,
    facts: ["It is given no arguments."],
  });
  expect(await call(model, await show(), "Decline")).toBeDefined();

  sandbox.write({ "AGENTS.md": "New rules, which make the thread reload." });
  expect(await call(model, chat, "Decline")).toBeDefined();
});

test.each([
  ["the user's", { tables: askingMcpServer }, (sandbox) => sandbox.codexHome],
  [
    "the project's",
    { files: { ".codex/config.toml": askingMcpServer } },
    (sandbox) => path.join(sandbox.workspace, ".codex"),
  ],
])("“Always allow” is saved in %s config, and covers one tool from then on", async (_, options, dir) => {
  const { chat, model, show, sandbox, session } = await startChat(options);
  await call(model, chat, "Always allow");
  expect(readFileSync(path.join(dir(sandbox), "config.toml"), "utf8")).toContain("asker.tools.publish");
  await expectRunsUnasked(model, chat);

  await session.server.restart();
  const later = await show();
  await expectRunsUnasked(model, later);
  expect(await call(model, later, "Decline", { tool: "erase" })).toBeDefined();
});

test("where the config says to ask every time, nothing lasting is offered", async () => {
  const { chat, model } = await startChat({
    tables: `${askingMcpServer}\ndefault_tools_approval_mode = "prompt"`,
  });
  expect(labels(await call(model, chat, "Decline"))).toEqual(["Approve", "Decline"]);
});
