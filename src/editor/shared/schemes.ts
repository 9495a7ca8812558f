/** Other versions of a file. Each has the file's path, so that a comment written in one is about that file. */
export const schemes = {
  /** A stored copy. */
  checkpoint: "codex-threads-checkpoint",
  /** The open document without its unreviewed changes. */
  original: "codex-threads-original",
  /** A side of a change that waits for approval. */
  proposal: "codex-threads-proposal",
  git: "git",
};
