import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * A stand-in for the Responses API on loopback. `script(...replies)` queues one reply for each request
 * to come. A reply is a step, an array of steps, or a function from the request's body to either.
 * A request for a thread's title comes at no fixed moment, so it is kept apart: `title` answers it.
 */
export async function startScriptedModel({ fallback = say("OK"), title = say("A scripted title") } = {}) {
  const queue = [];
  const model = {
    /** Every body that the model received, oldest first, each with the time it arrived. */
    requests: [],
    titleRequests: [],
    fallback,
    title,
    script: (...replies) => void queue.push(...replies),
    /** Forgets the queued replies, the requests so far and a changed fallback or title. */
    reset() {
      queue.length = model.requests.length = model.titleRequests.length = 0;
      Object.assign(model, { fallback, title });
    },
    get last() {
      return model.requests.at(-1);
    },
  };

  const server = createServer(async (request, response) => {
    const chunks = await request.toArray().catch(() => undefined);
    if (!chunks || request.method !== "POST" || !request.url.endsWith("/responses")) {
      return response.writeHead(404).end();
    }
    const receivedAt = performance.now();
    const bytes = Buffer.concat(chunks);
    const body = Object.defineProperty(JSON.parse(bytes), "receivedAt", {
      value: receivedAt,
    });
    const isForTitle = bytes.includes("Write a title for the conversation");
    (isForTitle ? model.titleRequests : model.requests).push(body);
    const reply = isForTitle ? model.title : (queue.shift() ?? model.fallback);
    await stream(response, [typeof reply === "function" ? await reply(body) : reply].flat());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  model.url = `http://127.0.0.1:${server.address().port}`;
  model.close = () => {
    server.closeAllConnections();
    server.close();
  };
  return model;
}

let serial = 0;
const newId = (prefix) => `${prefix}_${Date.now().toString(36)}${++serial}`;

async function stream(response, steps) {
  const id = newId("resp");
  const reply = {
    response,
    usage: { input_tokens: 1200, input_tokens_details: { cached_tokens: 900 }, output_tokens: 40 },
    emit(event) {
      if (!response.headersSent) {
        response.writeHead(200, { "content-type": "text/event-stream" });
        reply.emit({ type: "response.created", response: { id } });
      }
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    },
  };
  for (const step of steps) await step.play(reply);
  if (response.writableEnded) return;
  const total_tokens = reply.usage.input_tokens + reply.usage.output_tokens;
  reply.emit({ type: "response.completed", response: { id, usage: { ...reply.usage, total_tokens } } });
  response.end();
}

/** Any finished output item. */
const output = (item) => ({
  play: ({ emit }) => emit({ type: "response.output_item.done", item }),
});

/** A message. Parts are its deltas; a promise among them holds the stream until it resolves. */
export const say = (parts, { pauseMs = 0, phase } = {}) => ({
  async play({ emit }) {
    const message = { type: "message", role: "assistant", id: newId("msg"), phase };
    emit({ type: "response.output_item.added", item: { ...message, content: [] } });
    let text = "";
    for (const part of typeof parts === "string" ? [parts] : parts) {
      if (typeof part !== "string") await part;
      else {
        text += part;
        emit({ type: "response.output_text.delta", delta: part });
        if (pauseMs) await sleep(pauseMs);
      }
    }
    emit({
      type: "response.output_item.done",
      item: { ...message, content: [{ type: "output_text", text }] },
    });
  },
});

/** What the model says between its steps, as opposed to its answer. */
export const remark = (parts) => say(parts, { phase: "commentary" });

/** A reviewer's answer. Each finding is `[title, body, path, first line, last line]`. */
export const verdict = (explanation, ...findings) =>
  say(
    JSON.stringify({
      findings: findings.map(([title, body, absolute_file_path, start, end]) => ({
        ...{ title, body, confidence_score: 1, priority: 1 },
        code_location: { absolute_file_path, line_range: { start, end } },
      })),
      overall_correctness: "",
      overall_explanation: explanation,
      overall_confidence_score: 1,
    }),
  );

export const think = (text) => ({
  play({ emit }) {
    const item = { type: "reasoning", id: newId("rs"), summary: [] };
    emit({ type: "response.output_item.added", item });
    emit({ type: "response.reasoning_summary_text.delta", delta: text, summary_index: 0 });
    emit({ type: "response.output_item.done", item: { ...item, summary: [{ type: "summary_text", text }] } });
  },
});

/** JavaScript for Codex's `exec` tool, through which the default model calls the others. */
export const code = (input) => ({
  play: (reply) =>
    output({ type: "custom_tool_call", call_id: newId("call"), name: "exec", input }).play(reply),
});

export const callTool = (name, args) => code(`text(await tools.${name}(${JSON.stringify(args)}))`);

/** A tool that the model calls directly. */
export const callFunction = (name, args, extra) => ({
  play: (reply) =>
    output({
      type: "function_call",
      call_id: newId("call"),
      name,
      arguments: JSON.stringify(args),
      ...extra,
    }).play(reply),
});

export const run = (cmd, options) => callTool("exec_command", { cmd, ...options });

/** A command that needs the user's approval. */
export const runEscalated = (cmd, justification = "It needs more access.", options) =>
  run(cmd, { sandbox_permissions: "require_escalated", justification, ...options });

export const patch = (...lines) =>
  callTool("apply_patch", ["*** Begin Patch", ...lines, "*** End Patch"].join("\n"));

/** The checklist, with the step at index `current` in progress. */
export const checklist = (steps, current) =>
  callTool("update_plan", {
    plan: steps.map((step, index) => ({
      step,
      status: index < current ? "completed" : index === current ? "in_progress" : "pending",
    })),
  });

export const usage = (inputTokens) => ({
  play: (reply) => void (reply.usage.input_tokens = inputTokens),
});

export const waitFor = (promise) => ({ play: () => promise });

export const httpError = (status, error, headers) => ({
  play: ({ response }) =>
    void response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(JSON.stringify({ error })),
});

export const failStream = (error) => ({
  play({ emit, response }) {
    emit({ type: "response.failed", response: { id: newId("resp"), error } });
    response.end();
  },
});

/** A promise with its own `open`, to hold a reply until a test is ready. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}

/** The text of each input item of a request, in order, optionally of one role only. */
export function inputTexts(request, role) {
  const textOf = (content) =>
    typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");
  return request.input
    .filter((item) => !role || item.role === role)
    .map((item) => textOf(item.content ?? item.output));
}

/** How often a request's input holds a piece of text. */
export const copiesOf = (request, text) => inputTexts(request).join("\n").split(text).length - 1;
