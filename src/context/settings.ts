import type { ContextSettings } from "./types";

export const defaultContextSettings: ContextSettings = {
  contextFiles: ["SOUL.md", "MEMORY.md", ".agents/context/**/*.md"],
  skillRoots: [],
  user: { contextFiles: [], skillRoots: [] },
  exclude: [
    ".env",
    ".env.*",
    "*.pem",
    "*.key",
    "*.p12",
    "*.pfx",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
  ],
  contextLimit: 0,
  editorTools: true,
};

/** The context window, in tokens, that we assume until Codex reports the model's own. */
const USUAL_WINDOW = 258_400;

export const tokenLimit = ({ contextLimit }: ContextSettings, window = USUAL_WINDOW): number =>
  contextLimit > 0 ? contextLimit : Math.floor(window / 4);
