import { readFileSync } from "node:fs";
import path from "node:path";
import { patch, run, say, think } from "./scriptedModel.mjs";

const faultyLine = "  const sum = items.reduce((sum, item) => sum + item.cents, 0);";
const fixedLine = "  const sum = items.reduce((sum, item) => sum + item.cents * item.quantity, 0);";

export const demoFiles = {
  "README.md": `# Codex Threads demo

Codex, its sandbox and the extension are real here. **The model is a script**: it needs no account, and
walks through the same fix whatever you type.

1. Press F1 and run **Codex Threads: Open Chat**.
2. Send a message, such as "Why does the cart test fail?"
3. Approve the change to \`cart.mjs\`, or decline it.
4. Try **Review** and **Undo turn** under the reply.
5. Edit \`SOUL.md\` and send another message: the transcript says what was synced.

This folder is deleted when the demo ends.
`,
  "SOUL.md": "Be brief. Run the tests before you call something fixed.\n",
  "cart.mjs": `/** The price of a cart in cents, after a discount in percent. */
export function total(items, discount = 0) {
${faultyLine}
  return Math.round(sum * (1 - discount / 100));
}
`,
  "cart.test.mjs": `import assert from "node:assert/strict";
import { total } from "./cart.mjs";

assert.equal(total([{ cents: 250, quantity: 1 }], 10), 225);
assert.equal(total([{ cents: 250, quantity: 3 }]), 750);
console.log("All tests pass.");
`,
};

export const demoSettings = {
  "codexThreads.access": "ask",
  "security.workspace.trust.enabled": false,
  "workbench.startupEditor": "readme",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "window.title": "Codex Threads demo (scripted model)",
};

const type = (text) => say(text.match(/\S+\s*/g), { pauseMs: 25 });
const label = "**Scripted demo.** These replies are fixed, and no model reads your message.\n\n";
const runTest = () => run("node cart.test.mjs");

/** The demo's model. It keeps no state, so a stop, a decline, an undo or a new thread cannot confuse it. */
export const demoReply = (workspace) => (request) => {
  const turn = request.input.slice(request.input.findLastIndex((item) => item.role === "user"));
  const results = turn.filter((item) => item.type === "custom_tool_call_output");
  const isFaulty = hasFault(workspace);

  switch (results.length) {
    case 0:
      return isFaulty
        ? [think("**Reproducing the failure**"), type(`${label}I will run the test first.`), runTest()]
        : type(
            `${label}The script knows only one fix, and it is made. Choose **Undo turn** to see it again.`,
          );
    case 1:
      return run("cat cart.mjs");
    case 2:
      return [
        type("`total` adds each price once and ignores the quantity, so three items cost as much as one."),
        patch("*** Update File: cart.mjs", "@@", `-${faultyLine}`, `+${fixedLine}`),
      ];
    case 3:
      return isFaulty ? type("The change was not made. Send another message to try again.") : runTest();
    default: {
      const passed = JSON.stringify(results.at(-1)).includes("All tests pass.");
      const outcome = passed ? "The test passes now." : "The test did not pass: its output above says why.";
      return type(`Fixed in [cart.mjs](cart.mjs#L3):\n\n\`\`\`js\n${fixedLine.trim()}\n\`\`\`\n\n${outcome}`);
    }
  }
};

/** Names a thread after what the script is about to do in it. */
export const demoTitle = (workspace) => () =>
  say(hasFault(workspace) ? "Fix the cart total" : "Check the cart fix");

function hasFault(workspace) {
  try {
    return readFileSync(path.join(workspace, "cart.mjs"), "utf8").includes(faultyLine);
  } catch {
    return false;
  }
}
