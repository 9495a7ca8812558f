import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, beforeEach, expect, test } from "vitest";
import { inspectLook } from "../support/look.mjs";
import { button, transcript, turnsEnded } from "../support/panel.mjs";
import { gate, say } from "../support/scriptedModel.mjs";
import { openSharedEditor } from "../support/sharedEditor.mjs";
import { until } from "../support/workbench.mjs";

let editor, model, chat;
const fenced = (language, code) => `\`\`\`${language}\n${code}\n\`\`\`\n\n`;

beforeAll(async () => {
  editor = await openSharedEditor({
    folders: ["api", "web"],
    settings: { "terminal.integrated.defaultProfile.linux": "bash" },
    files: {
      "api/gems/a/spec/user_spec.rb": "1\n2\n",
      "api/gems/a/myspec/user_spec.rb": "1\n2\n",
      "api/node_modules/b/spec/user_spec.rb": "1\n2\n",
      "api/node_modules/b/only.js": "1\n",
      "api/app/(shop)/[id]/page.tsx": "1\n",
      "api/app/(shop)/aida/page.tsx": "1\n",
      "web/main.ts": "1\n",
    },
  });
  ({ model } = editor);
});
beforeEach(async () => {
  chat = await editor.reset();
});

async function reply(text) {
  model.script(say(text));
  await editor.send("Go");
  await turnsEnded(chat, 1);
}

const PROSE = String.raw`It is \(O(n^2)\)[^1] for $5, not \(\frac{\{a\}\). Press <kbd>F5</kbd>; [^a-z] stays.
\[ \|x\|_2 = \sqrt{\sum_{i=1}^n x_i^2} \quad \pmb{A} = \begin{pmatrix} a & b \\ c & d \end{pmatrix} \]
\(\href{https://example.com}{x}\) \(\def\a{\a\a}\a\)

> [!WARNING]
> This **cannot** be undone.

| Option | Type | What it does | Default |
|---|---|---|--:|
| retries | number | How often a request is tried again before it fails | 3 |

- [x] Parse
  - nested

<details><summary>The log</summary>

Hidden at first.
</details>

[^1]: In the worst case.

`;

test("maths and diagrams are drawn by bundles that load when they are needed, within the page's policy", async () => {
  const scripts = () =>
    chat.evaluate(() =>
      [...document.querySelectorAll("script[src]")].map(({ src }) => src.split("/").pop()).sort(),
    );
  const violations = await chat.evaluateHandle(() => {
    const seen = [];
    document.addEventListener("securitypolicyviolation", (event) => seen.push(event.violatedDirective));
    return seen;
  });
  expect(await scripts()).toEqual(["webview.js"]);

  const rest = gate();
  const huge = `graph TD\n${Array.from({ length: 300 }, (_, index) => `n${index} --> m${index}`).join("\n")}`;
  const flow = "```mermaid\ngraph LR\nA[Send] --> B{Queued?}\n";
  const more = `B -->|no| C[Start]\n\`\`\`\n\n`;
  model.script(say([PROSE + flow, rest, more]));
  await editor.send("Go");
  await chat.getByText("B{Queued?}").waitFor();
  await expect.poll(() => chat.locator("math").count()).toBe(2);
  expect(await chat.locator(".maths-source").allInnerTexts()).toEqual([
    String.raw`\(\frac{\{a\}\)`,
    String.raw`\(\href{https://example.com}{x}\)`,
    String.raw`\(\def\a{\a\a}\a\)`,
  ]);
  expect(await scripts()).toEqual(["maths.js", "webview.js"]);
  expect(await transcript(chat).innerText()).toContain("[^a-z] stays");
  expect(await chat.locator(".table").evaluate((box) => box.scrollWidth > box.clientWidth)).toBe(true);
  await button(chat, "Footnote 1").click();
  expect(await chat.locator(":focus").innerText()).toContain("In the worst case.");

  rest.open();
  const picture = chat.getByRole("img", { name: /^Diagram/ });
  await expect.poll(() => picture.evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
  await turnsEnded(chat, 1);
  await inspectLook(editor, chat, "reply");
  await editor.setTheme("light");
  await expect.poll(() => picture.getAttribute("src")).toContain(encodeURIComponent("background:#ffffff"));
  await editor.setTheme("dark");
  await picture.click();
  await editor.page.locator(".tab.active", { hasText: "Diagram" }).waitFor();
  const large = await until("the diagram's page", async () => {
    for (const frame of editor.page.frames()) if (await frame.getByLabel("Zoom in").count()) return frame;
  });
  const height = () => large.locator("img").evaluate((image) => image.getBoundingClientRect().height);
  await expect.poll(height).toBeGreaterThan(32);
  const fitted = await height();
  expect(await large.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
  await large.locator("img").click();
  expect(await height()).toBeGreaterThan(fitted);
  await button(chat, "Show the diagram's source").click();
  await transcript(chat).getByText("C[Start]").waitFor();

  model.script(
    say(fenced("mermaid", "graph TD\nA --> [[") + fenced("mermaid", huge) + fenced("mermaid", 'pie\n"a": 1')),
  );
  await editor.send("More");
  await chat.getByRole("img", { name: /^Diagram: pie/ }).waitFor();
  expect(await picture.count()).toBe(1);
  expect(await violations.jsonValue()).toEqual([]);

  expect(await chat.getByText("Hidden at first.").isVisible()).toBe(false);
  await editor.command("Codex Threads: Find in Thread");
  await chat.getByRole("textbox", { name: "Find in thread" }).fill("hidden at");
  await chat.getByText("Hidden at first.").waitFor();
  await button(chat, "Close find").click();
});

test("a cited file is found deeper in the tree, and several are offered", async () => {
  await editor.command("Codex Threads: Add or Remove Folders in Thread…");
  await editor.pick("web");
  await editor.page.getByRole("button", { name: "OK", exact: true }).click();
  await reply("`spec/user_spec.rb:2`, `user_spec.rb:1`, `[id]/page.tsx:1`, `only.js:1`, `web/main.ts`");
  const follow = (name) => chat.getByRole("link", { name, exact: true }).click();
  const opened = (file) => editor.page.locator(`.monaco-editor[data-uri$="${file}"]`).waitFor();

  await follow("spec/user_spec.rb:2");
  await opened("gems/a/spec/user_spec.rb");
  await editor.page.locator('[id="status.editor.selection"]', { hasText: "Ln 2" }).waitFor();
  await follow("user_spec.rb:1");
  await expect
    .poll(() => editor.page.locator(".quick-input-list .label-description:visible").allInnerTexts())
    .toEqual(["api/gems/a/myspec", "api/gems/a/spec"]);
  await editor.pick("myspec");
  await opened("myspec/user_spec.rb");
  await follow("[id]/page.tsx:1");
  await opened("%5Bid%5D/page.tsx");
  await follow("only.js:1");
  await opened("node_modules/b/only.js");
  await follow("web/main.ts");
  await opened("web/main.ts");
});

test("Run in Terminal runs nothing before Enter, and leaves a busy terminal alone", async () => {
  const log = path.join(editor.sandbox.workspace, "api", "log");
  await reply(
    fenced("sh", "echo one >> log\necho two >> log") +
      fenced("bash", "cat >> log <<END\n\tthree\nEND\ncat >> log"),
  );
  const type = (index) => button(chat, "Run in Terminal").nth(index).click();
  const screen = async () =>
    (await editor.page.locator(".xterm-rows:visible").allInnerTexts()).join("").replace(/\s/g, "");
  const terminals = () => editor.page.locator(".terminal-wrapper").count();

  await type(0);
  await expect.poll(screen).toContain("echotwo>>log");
  await type(1);
  await expect.poll(screen).toContain("eval$'cat");
  expect([existsSync(log), await terminals()]).toEqual([false, 1]);
  await editor.page.keyboard.press("Enter");
  await editor.page.keyboard.type("four\n");
  await expect.poll(() => existsSync(log) && readFileSync(log, "utf8")).toBe("\tthree\nfour\n");

  // The last `cat` still reads the first terminal.
  await type(0);
  await expect.poll(screen).toContain("echotwo>>log");
  expect(await terminals()).toBe(2);
  await editor.page.keyboard.press("Enter");
  await expect.poll(() => readFileSync(log, "utf8")).toBe("\tthree\nfour\none\ntwo\n");
});
