import { rmSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { inspectLook } from "../support/look.mjs";
import { button, composer, turnsEnded } from "../support/panel.mjs";
import {
  callFunction,
  callTool,
  checklist,
  gate,
  httpError,
  inputTexts,
  patch,
  remark,
  run,
  runEscalated,
  say,
  think,
  usage,
  waitFor,
} from "../support/scriptedModel.mjs";
import { askingMcpServer } from "../support/session";
import { openSharedEditor } from "../support/sharedEditor.mjs";

let editor, model, chat;

const source = `import { sleep } from "./sleep";

export async function retry<T>(work: () => Promise<T>, tries = 3) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (attempt > tries) throw error;
      await sleep(100 * 2 ** attempt);
    }
  }
}
`;

const summary = `The loop ran once too often. In [retry.ts:8](src/retry.ts:8) it now gives up **on** the last try:

\`\`\`ts
if (attempt >= tries) throw error; // was >
\`\`\`

- \`tries = 3\` makes three calls, not four
- The backoff is unchanged`;

/** Fails until the loop is mended, and then runs for as long as there is a file `../hold`. */
const testScript = String.raw`sleep 0.3
printf '\033[32m✓\033[0m parses seconds\n\033[32m✓\033[0m gives up on a fatal error\n'
if grep -q 'attempt > tries' src/retry.ts; then
  printf '\033[31mFAIL\033[0m waits before the third try\n  expected 3 calls, got 4\n  at src/retry.test.ts:1:1\n'
  exit 1
fi
printf '… waits before the third try\n'
while [ -e ../hold ]; do sleep 0.1; done`;

beforeAll(async () => {
  editor = await openSharedEditor({
    tables: askingMcpServer,
    files: {
      "src/retry.ts": source,
      "src/sleep.ts": "export const sleep = (ms: number) => new Promise((done) => setTimeout(done, ms));\n",
      "src/retry.test.ts": "// backoff\n",
      "AGENTS.md": "Run the tests before you finish.",
      "package.json": JSON.stringify({
        scripts: { test: "sh test.sh" },
      }),
      "test.sh": testScript,
      "SOUL.md": "Be brief.",
      "CLAUDE.md": "Rules of another tool.",
      ".agents/skills/deploy/SKILL.md": "---\nname: deploy\ndescription: Ships it\n---\nSteps",
    },
  });
  ({ model } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
});

const steps = ["Find the retry loop", "Reproduce the failure", "Mend the bound", "Run the tests"];

/** A turn of ten steps, with every usual kind of row. `meanwhile` is called while its last command runs. */
async function fixTheLoop(meanwhile) {
  const runTests = run("npm test --silent", { login: false, yield_time_ms: 300_000 });
  if (meanwhile) editor.sandbox.write({ "../hold": "" });
  model.script(
    [remark("I'll read the loop, then run its test."), checklist(steps, 0)],
    [think("**Counting the attempts**\n\nThe bound looks wrong."), run("cat src/retry.ts")],
    run("cat src/sleep.ts"),
    run("grep -rn backoff src"),
    runTests,
    [remark("It makes four calls, so the bound is off by one."), checklist(steps, 2)],
    patch(
      "*** Update File: src/retry.ts",
      "@@",
      "-      if (attempt > tries) throw error;",
      "+      if (attempt >= tries) throw error;",
    ),
    checklist(steps, 3),
    runTests,
    checklist(steps, 4),
    [say(summary, { phase: "final_answer" }), usage(31_000)],
  );
  await composer(chat).pressSequentially("Why does the test of @retry.ts");
  await chat.getByRole("option", { name: /^retry\.ts/ }).click();
  await chat.locator(".composer .chip").waitFor();
  await composer(chat).pressSequentially("fail on CI?");
  await composer(chat).press("Enter");
  if (meanwhile) {
    await chat.getByText("… waits before the third try").waitFor();
    await meanwhile();
    rmSync(path.join(editor.sandbox.workspace, "../hold"));
  }
  await turnsEnded(chat, 1);
  await button(chat, "Undo turn").waitFor();
}

/** Leaves a turn waiting for approval, with a context file that could not be sent. */
async function askToInstall() {
  model.script(
    runEscalated("npm install --save-dev fake-timers", "It needs the network.", {
      prefix_rule: ["npm", "install"],
    }),
  );
  editor.sandbox.write({ ".agents/context/logo.md": Buffer.from([0, 1, 2, 3, 0, 255, 0, 0, 7]) });
  await editor.send("Now use fake timers.");
  await button(chat, "Approve").waitFor();
}

test("an empty thread, with suggestions", async () => {
  await chat.getByRole("button", { name: /^Model:/ }).waitFor();
  await inspectLook(editor, chat, "empty");
  await composer(chat).pressSequentially("/");
  await chat.getByRole("option", { name: /remember/ }).waitFor();
  await inspectLook(editor, chat, "suggestions");
});

test("a turn, then an approval with a queue", async () => {
  await fixTheLoop(() => inspectLook(editor, chat, "running"));
  await inspectLook(editor, chat, "finished");
  for (const name of [/^Worked for/, /^Edited/]) await chat.getByRole("button", { name }).click();
  await inspectLook(editor, chat, "turn", { allThemes: true });

  await askToInstall();
  await editor.send("And update the changelog afterwards.");
  await chat.getByRole("list", { name: "Queue" }).waitFor();
  await inspectLook(editor, chat, "approval", { allThemes: true });
  await button(chat, "Discard").click();
  await button(chat, "Decline").click();
  await turnsEnded(chat, 2);
});

test("the inspector, the menu, history and an editor tab", async () => {
  await fixTheLoop();
  await askToInstall();
  await button(chat, "Decline").click();
  await turnsEnded(chat, 2);
  await chat.getByRole("button", { name: /^Context/ }).click();
  await chat.getByRole("button", { name: /^SOUL.md/ }).click();
  await chat.getByText("Be brief.").waitFor();
  await inspectLook(editor, chat, "inspector");
  await button(chat, "Back to the chat").click();
  await button(chat, "More actions").click();
  await editor.screenshot("menu", ".part.sidebar");
  await editor.page.keyboard.press("Escape");
  await button(chat, "History").click();
  await chat
    .getByRole("button", { name: /^Why does/ })
    .and(chat.locator("[aria-current=true]"))
    .waitFor();
  await inspectLook(editor, chat, "history");
  await button(chat, "Back to the chat").click();

  await editor.command("Codex Threads: Open Thread in Editor Tab");
  const tab = await editor.chat("tab");
  await turnsEnded(tab, 2);
  await inspectLook(editor, tab, "thread", { part: ".part.editor" });
});

test("a turn in an editor tab, running and finished", async () => {
  await editor.command("Codex Threads: Open Thread in Editor Tab");
  chat = await editor.chat("tab");
  const part = ".part.editor";
  await fixTheLoop(() => inspectLook(editor, chat, "running", { part }));
  await inspectLook(editor, chat, "finished", { part });
});

test("an error and a form", async () => {
  const properties = {
    name: { type: "string", title: "Release name", minLength: 3 },
    channel: { type: "string", title: "Channel", enum: ["stable", "beta"] },
    notify: { type: "boolean", title: "Tell the team" },
  };
  model.script(
    httpError(
      429,
      { type: "usage_limit_reached", plan_type: "plus" },
      {
        "x-codex-primary-used-percent": "100",
        "x-codex-primary-window-minutes": "300",
        "x-codex-primary-reset-at": "2000000000",
      },
    ),
    callTool("mcp__asker__ask", {
      message: "What shall I publish?",
      requestedSchema: { type: "object", properties, required: ["name"] },
    }),
  );
  await editor.send("Publish a release.");
  await button(chat, "Continue").waitFor();
  expect(await chat.locator(".banner.error").getByRole("link").allInnerTexts()).toEqual([
    "https://chatgpt.com/explore/pro",
    "https://chatgpt.com/settings/usage",
  ]);
  await inspectLook(editor, chat, "error");
  await button(chat, "Continue").click();
  await chat.getByRole("textbox", { name: "Release name" }).fill("W");
  await chat.getByRole("radio", { name: "beta" }).check();
  await chat.getByRole("checkbox", { name: "Tell the team" }).click();
  await button(chat, "Submit").click();
  const problem = chat.getByRole("region").getByText("must be at least 3 characters");
  await problem.waitFor();
  await inspectLook(editor, chat, "form");
  await chat.getByRole("textbox", { name: "Release name" }).fill("Winter");
  await problem.waitFor({ state: "detached" });
  await button(chat, "Submit").click();
  await turnsEnded(chat, 2);
  expect(inputTexts(model.last).at(-1).replaceAll("\\", "")).toMatch(
    /"channel":"beta".*"name":"Winter".*"notify":true|"name":"Winter".*"channel":"beta".*"notify":true/,
  );
});

test("a list of changed files, and a question", async () => {
  const options = [
    { label: "Keep it", description: "Old callers go on working, with a warning" },
    { label: "Remove it", description: "Touches every package" },
  ];
  model.script(
    patch(
      ...["*** Add File: packages/scheduler/src/internal/exponentialBackoff.ts", "+export {};"],
      ...["*** Update File: src/sleep.ts", "*** Move to: src/timing/sleep.ts", "@@", "+// Timers"],
      "*** Delete File: src/retry.test.ts",
    ),
    say("The helpers are now in `src/timing/sleep.ts`."),
    callFunction("request_user_input", {
      questions: [{ id: "old", header: "Name", question: "What about the old export?", options }],
    }),
  );
  await editor.send("Tidy the helpers.");
  await button(chat, "0 of 3 reviewed").waitFor();
  await chat.getByRole("img", { name: "Renamed" }).waitFor();
  await inspectLook(editor, chat, "changes");
  await button(chat, "Keep All").click();
  await button(chat, "3 of 3 reviewed").waitFor();

  await editor.send("/plan And the exports?");
  await button(chat, "Skip").waitFor();
  await inspectLook(editor, chat, "question");
});

test("a sub-agent, an editor tool, a wide table and right-to-left text", async () => {
  const deep = "packages/scheduler/src/internal/exponentialBackoff.ts";
  editor.sandbox.write({ [deep]: "export {};\n" });
  const replies = [
    callFunction(
      "spawn_agent",
      { task_name: "scout", message: "Look around" },
      { namespace: "collaboration" },
    ),
    callTool("editor_diagnostics", { path: "src" }),
    say(
      `אני אעדכן את הקובץ \`cart.ts\` עכשיו.\n\n- אחד\n- שניים\n\n| File | Change |\n|---|---|\n| ${deep} | New |`,
    ),
  ];
  const scoutReplies = [say("Nothing to report."), waitFor(gate())];
  model.fallback = (request) =>
    request.client_metadata["x-openai-subagent"] ? scoutReplies : replies.shift();
  await composer(chat).pressSequentially("Look at @exponential");
  await chat.getByRole("option", { name: /^exponential/ }).click();
  await button(chat, "Send").click();
  await button(chat, "Stop this sub-agent").waitFor();
  await chat.getByRole("button", { name: /^Worked for/ }).click();
  await chat.getByText("Checked the problems in src").waitFor();
  await inspectLook(editor, chat, "sub-agent");
  await button(chat, "Show its work").click();
  await editor.page.locator(".view-line", { hasText: "Nothing to report." }).waitFor();
});
