import { context } from "esbuild";

const watch = process.argv.includes("--watch");
const shared = { bundle: true, outdir: "dist", minify: !watch, sourcemap: watch, logLevel: "warning" };

const builds = [
  { entryPoints: ["src/extension.ts"], platform: "node", target: "node20", external: ["vscode"] },
  { entryPoints: { webview: "webview/main.tsx" }, target: "es2022" },
  { entryPoints: { webview: "media/styles/index.css" }, loader: { ".ttf": "file" }, assetNames: "[name]" },
];

for (const build of builds) {
  const bundler = await context({ ...shared, ...build });
  if (watch) await bundler.watch();
  else await bundler.rebuild().finally(() => bundler.dispose());
}
