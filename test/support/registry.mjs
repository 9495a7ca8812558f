import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import path from "node:path";
import { create } from "tar";
import { readJson } from "../../scripts/lib/project.mjs";
import { pinnedCodex } from "./sandbox.mjs";

/** A folder's `vendor`, packed as npm would. By default that of the pinned Codex. */
export function packCodex(packageDir = path.resolve(pinnedCodex(), "../../../..")) {
  return create({ cwd: packageDir, prefix: "package", gzip: { level: 0 } }, ["vendor"]).concat();
}

/** An npm registry on loopback with one build of Codex. A test may change `dist` and `sendTarball`. */
export async function startRegistry(tarball) {
  const version = `${readJson("package.json").devDependencies["@openai/codex"]}-${process.platform}-${process.arch}`;
  const tarballPath = `@openai/codex/-/codex-${version}.tgz`;
  const server = createServer((request, response) => {
    if (request.url === `/npm/${tarballPath}`) registry.sendTarball(response);
    else if (request.url !== "/npm/@openai%2fcodex") response.writeHead(404).end();
    else response.end(JSON.stringify({ versions: { [version]: { dist: registry.dist } } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const url = `http://127.0.0.1:${server.address().port}/npm`;
  const registry = {
    url,
    dist: {
      tarball: `${url}/${tarballPath}`,
      integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}`,
    },
    sendTarball: (response) => response.end(tarball),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
  return registry;
}
