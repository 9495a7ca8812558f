// Writes codex-threads.vsix.
import { installDependencies, packageFile, projectRoot, readJson } from "./lib/project.mjs";

installDependencies();
await import("../esbuild.mjs");
const { createVSIX } = await import("@vscode/vsce");
await createVSIX({
  cwd: projectRoot,
  packagePath: packageFile,
  dependencies: false,
  allowMissingRepository: true,
  // The Marketplace needs absolute links, which only a manifest with a repository can give.
  rewriteRelativeLinks: "repository" in readJson("package.json"),
});
