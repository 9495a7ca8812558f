import { execFileSync } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { writeFiles } from "./sandbox.mjs";

export const testCommand = "node test.mjs";

/** What the tour has the user send. */
export const tour = {
  fix: "Fix the failing test",
  comment: "A missing quantity should count as one",
  discount: "Add a discount",
  receipt: "Add a receipt",
};

export const demoFiles = {
  "README.md": `# Codex Threads in two minutes

Codex, its sandbox and the extension are real here. **The model is a script** that knows only the four
requests below, so you need no account. Each reply names the next step.

1. **Fix.** In the chat, send \`${tour.fix}\`.

2. **Review.** Choose **Review**, above the message box. Click the **+** beside the new line, add the
   comment \`${tour.comment}\`, and send it from the chat.

3. **Check.** Send \`/check ${testCommand}\`, and then \`${tour.discount}\`. The first try has a mistake.
   The check catches it, and sends it back to Codex.

4. **Worktree.** Press F1, run **Codex Threads: New Thread in Worktree**, and send \`${tour.receipt}\`.
   Your folder stays as it is until you choose **Apply**.

**Undo turn**, under a reply, takes its changes back. This folder is deleted when the demo ends.
`,
  "AGENTS.md": `Prices are whole cents. \`${testCommand}\` runs the tests.\n`,
  "cart.mjs": `/** The price of a cart, in cents. */
export function total(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.cents;
  }
  return sum;
}
`,
  "test.mjs": `import { total } from "./cart.mjs";

function test(name, actual, expected) {
  if (actual === expected) return console.log(\`ok    \${name}\`);
  console.log(\`FAIL  \${name}: got \${actual}, expected \${expected}\`);
  process.exitCode = 1;
}

test("one item", total([{ cents: 250, quantity: 1 }]), 250);
test("three of an item", total([{ cents: 250, quantity: 3 }]), 750);
`,
};

export const demoSettings = {
  "security.workspace.trust.enabled": false,
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "window.title": "Codex Threads demo (scripted model)",
  "remote.autoForwardPorts": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  // Otherwise the first comment opens a panel over the lower third of the editor.
  "comments.openView": "never",
};

/** Writes the sample project and commits it, since a worktree needs a first commit. */
export function createSample(folder) {
  writeFiles(folder, demoFiles);
  const git = (...args) => execFileSync("git", args, { cwd: folder, stdio: "pipe" });
  git("init");
  // The user's own identity may be missing, and their signing and hooks are not for a sample.
  git("config", "user.name", "Demo");
  git("config", "user.email", "demo@example.com");
  git("config", "commit.gpgsign", "false");
  git("config", "core.hooksPath", ".git/hooks");
  git("config", "core.autocrlf", "false");
  git("add", "--force", ".");
  git("commit", "--message", "Add the cart");
}

/** Adds the extension that opens the README to the editor profile in `dir`. */
export function installGuide(dir) {
  const source = fileURLToPath(new URL("demoGuide", import.meta.url));
  cpSync(source, path.join(dir, "extensions", "demo.guide-1.0.0"), { recursive: true });
}

/** The sample's worktrees lie in the user's home, and would outlive it. Its refs name each of them. */
export function removeWorktrees(folder, home) {
  const format = "--format=%(refname:lstrip=2)";
  const refs = execFileSync("git", ["for-each-ref", format, "refs/codex-threads"], { cwd: folder });
  for (const [name] of String(refs).matchAll(/^[^/\n]+(?=\/)/gm)) {
    for (const part of [name, path.join(".data", name)]) {
      rmSync(path.join(home, ".codex-threads", "worktrees", part), { recursive: true, force: true });
    }
  }
}
