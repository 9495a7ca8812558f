import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build, context } from "esbuild";
import { thirdPartyNotices } from "./scripts/lib/notices.mjs";
import { projectRoot } from "./scripts/lib/project.mjs";

const outdir = path.join(projectRoot, "dist");
const bundles = [
  { entryPoints: ["src/extension.ts"], platform: "node", target: "node20", external: ["vscode"] },
  { entryPoints: { webview: "webview/main.tsx" }, target: "es2022" },
  { entryPoints: { webview: "media/styles/index.css" }, loader: { ".ttf": "file" }, assetNames: "[name]" },
].map((bundle) => ({ absWorkingDir: projectRoot, bundle: true, outdir, ...bundle }));

rmSync(outdir, { recursive: true, force: true });

if (process.argv.includes("--watch")) {
  for (const bundle of bundles)
    await (await context({ ...bundle, sourcemap: true, logLevel: "info" })).watch();
} else {
  const options = { minify: true, metafile: true, legalComments: "none", logLevel: "warning" };
  const results = await Promise.all(bundles.map((bundle) => build({ ...bundle, ...options })));
  const notices = thirdPartyNotices(results.map(({ metafile }) => metafile));
  writeFileSync(path.join(outdir, "ThirdPartyNotices.txt"), `${notices}\n`);
}
