// An MCP server whose tool `ask` passes its arguments on as an elicitation, and returns the answer.
// Its tool `give` returns its arguments as the whole result.
// Its tools `publish` and `erase` return their arguments, and need approval since they are not read-only.
import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "asker", version: "1" },
  }),
  "tools/list": () => ({
    tools: [
      { name: "ask", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } },
      { name: "give", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } },
      { name: "publish", description: "Puts a page online.", inputSchema: { type: "object" } },
      { name: "erase", inputSchema: { type: "object" } },
    ],
  }),
  "tools/call": ({ name, arguments: given }) =>
    name === "give" ? given : { content: [{ type: "text", text: JSON.stringify(given) }] },
};

let callId;
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === "tools/call" && params.name === "ask") {
    callId = id;
    send({ id: "question", method: "elicitation/create", params: params.arguments });
  } else if (id === "question") {
    send({ id: callId, result: { content: [{ type: "text", text: JSON.stringify(result) }] } });
  } else if (id !== undefined) {
    send({ id, result: results[method]?.(params) ?? {} });
  }
}
