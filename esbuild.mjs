import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build, context } from "esbuild";
import { thirdPartyNotices } from "./scripts/lib/notices.mjs";
import { projectRoot } from "./scripts/lib/project.mjs";

const outdir = path.join(projectRoot, "dist");
const bundles = [
  {
    entryPoints: ["src/extension.ts"],
    platform: "node",
    target: "node20",
    external: ["vscode"],
    // Libraries probe for it, and VS Code logs an error with a stack trace when an extension does.
    define: { navigator: "undefined" },
  },
  { entryPoints: { webview: "webview/main.tsx" }, target: "es2022" },
  { entryPoints: { webview: "media/styles/index.css" }, loader: { ".ttf": "file" }, assetNames: "[name]" },
  // The panel loads these only when a reply needs them.
  ...["maths", "diagrams"].map((name) => ({
    entryPoints: [`webview/lazy/${name}.ts`],
    globalName: `lazy_${name}`,
    target: "es2022",
  })),
  { entryPoints: ["webview/lazy/maths.css"], loader: { ".woff2": "file" }, assetNames: "[name]" },
].map((bundle) => ({ absWorkingDir: projectRoot, bundle: true, outdir, ...bundle }));

rmSync(outdir, { recursive: true, force: true });

if (process.argv.includes("--watch")) {
  const options = { sourcemap: true, logLevel: "silent", plugins: [reportProgress()] };
  const contexts = await Promise.all(bundles.map((bundle) => context({ ...bundle, ...options })));
  await Promise.all(contexts.map((each) => each.watch()));
} else {
  const options = { minify: true, metafile: true, legalComments: "none", logLevel: "warning" };
  const results = await Promise.all(bundles.map((bundle) => build({ ...bundle, ...options })));
  const notices = thirdPartyNotices(results.map(({ metafile }) => metafile));
  writeFileSync(path.join(outdir, "ThirdPartyNotices.txt"), `${notices}\n`);
}

/** Prints the lines that .vscode/tasks.json looks for, once for all the bundles that are being built. */
function reportProgress() {
  let running = 0;
  return {
    name: "progress",
    setup({ onStart, onEnd }) {
      onStart(() => void (running++ === 0 && console.log("Building…")));
      onEnd(({ errors }) => {
        for (const { location, text } of errors) {
          const where = location ? `${location.file}:${location.line}:${location.column + 1}: ` : "";
          console.error(`${where}error: ${text}`);
        }
        if (--running === 0) console.log("Built.");
      });
    },
  };
}
