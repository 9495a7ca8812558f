// An MCP server at its worst: it has a child, and neither a closed stdin nor SIGTERM ends it.
// It writes both process ids to the file that its argument names.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const linger = "process.on('SIGTERM', () => {}); setTimeout(process.exit, 300_000)";
const child = spawn(process.execPath, ["-e", linger], { stdio: "ignore" });
process.on("SIGTERM", () => {});
setTimeout(process.exit, 300_000);
appendFileSync(process.argv[2], `${process.pid}\n${child.pid}\n`);

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "stubborn", version: "1.0.0" },
  }),
  "tools/list": () => ({ tools: [] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = results[method]?.(params);
  const reply = result ? { result } : { error: { code: -32601, message: "Method not found" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
}
