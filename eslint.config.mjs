import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import importSort from "eslint-plugin-simple-import-sort";
import globals from "globals";
import typescript from "typescript-eslint";
import { noImportCycle } from "./scripts/lib/noImportCycle.mjs";

/** What each folder of `src/` may import. */
const layers = {
  base: [],
  protocol: [],
  messages: [],
  server: ["protocol", "base"],
  git: ["base"],
  context: ["server", "git", "protocol", "base"],
  changes: ["server", "git", "protocol", "base"],
  checkout: ["context", "changes", "server", "git", "protocol", "base"],
  threads: ["checkout", "context", "changes", "server", "git", "protocol", "base", "messages"],
  session: ["threads", "checkout", "context", "changes", "server", "git", "protocol", "base", "messages"],
  automation: ["session", "threads", "checkout", "context", "changes", "git", "base", "messages"],
};
const folders = [...Object.keys(layers), "editor"];

const forbid = (files, ...patterns) => ({
  files,
  rules: { "no-restricted-imports": ["error", { patterns }] },
});
const direction = (layer) => ({
  regex: `^(\\.\\./)+(${folders.filter((to) => to !== layer && !layers[layer].includes(to)).join("|")}|webview|extension)(/|$)`,
  message: "Imports point one way: see docs/architecture.md.",
});
const threadParts = {
  regex: "^(\\.\\./)+threads/",
  message: "A thread's parts are private: import from threads/index.ts.",
};
const editorApi = { regex: "^vscode$", message: "Only src/editor/ may import vscode." };
const otherFeature = {
  regex: "^\\.\\./(approvals|automation|comments|context|edits|list|review|setup|threads|worktrees)(/|$)",
  message: "A feature may import only chat/ and shared/. They are wired together in app.ts.",
};
const onlyZod = { regex: "^(?!\\.|zod$)", message: "This folder may import only zod." };
const hostCode = {
  regex: "^(node:|vscode$|(\\.\\./)+src/(?!messages/))",
  message: "The webview may import only src/messages/ from the host.",
};
const toolkit = { regex: "^@vscode/webview-ui-toolkit", message: "Use webview/controls/." };

export default defineConfig(
  { ignores: ["dist/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    plugins: { "import-sort": importSort },
    rules: {
      curly: ["error", "multi-line"],
      "import-sort/imports": ["error", { groups: [["^\\u0000", "^node:", "^[@\\w]", "^\\."]] }],
    },
  },
  {
    files: ["test/**"],
    extends: [typescript.configs.recommended],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["src/**/*.ts", "webview/**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { project: { rules: { "no-import-cycle": noImportCycle } } },
    rules: {
      "project/no-import-cycle": "error",
      eqeqeq: ["error", "smart"],
      // `return handle(message)` is how a dispatcher leaves early.
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  Object.keys(layers).map((layer) =>
    forbid(
      [`src/${layer}/**`],
      direction(layer),
      ["protocol", "messages"].includes(layer) ? onlyZod : editorApi,
      threadParts,
    ),
  ),
  forbid(["src/editor/**"], threadParts),
  forbid(["src/editor/*/**"], threadParts, otherFeature),
  forbid(["webview/**"], hostCode, toolkit),
  forbid(["webview/controls/**"], hostCode),
);
