import { expect, test } from "vitest";
import { describeError, describeRetry, USAGE_LIMIT } from "../../src/threads/transcript/problems";
import { failStream, httpError } from "../support/scriptedModel.mjs";
import { bareServer, scriptedSandbox } from "../support/server";
import { completeTurn, nextNotification, startThread, startTurn } from "../support/turns";

async function bareThread(config = {}) {
  const { model, sandbox } = await scriptedSandbox();
  const { connection } = await bareServer(sandbox).connect();
  return { model, connection, threadId: await startThread(connection, { cwd: sandbox.workspace, config }) };
}

const coded = (code, message = "No") => failStream({ code, message });
const limitOf = (type) =>
  httpError(429, { type: "usage_limit_reached" }, { "x-codex-rate-limit-reached-type": type });

test("each kind of failure is named for what it is, and Continue is offered only where it can help", async () => {
  const { model, connection, threadId } = await bareThread();
  const failures = [
    [httpError(429, { code: "rate_limit_exceeded" }), "per-minute limit", true],
    [coded("rate_limit_exceeded"), "per-minute limit", true],
    [limitOf("rate_limit_reached"), USAGE_LIMIT, true],
    [limitOf("workspace_member_usage_limit_reached"), "Your workspace has reached its spend limit", true],
    [coded("api_key_spend_limit_exceeded"), "Your API key has reached its spend limit", true],
    [coded("project_spend_limit_exceeded"), "Your project has reached its spend limit", true],
    [coded("organization_spend_limit_exceeded"), "Your organisation has reached its spend limit", true],
    [limitOf("workspace_owner_credits_depleted"), "out of credit", true],
    [coded("insufficient_quota"), "out of credit", true],
    [httpError(402, { message: "Pay" }), "out of credit", true],
    [coded("usage_not_included"), "plan does not include", false],
    [httpError(403, { message: "Country, region, or territory not supported" }), "your region", true],
    [httpError(403, "You are blocked, says Cloudflare"), "your region", true],
    [httpError(403, { message: "No" }), "denied access", false],
    [coded("cyber_policy", "Seen in a log: status 401"), "cybersecurity policy", false],
    [coded("bio_policy"), "biological safety policy", false],
    [coded("invalid_prompt", "It was flagged under our usage policy."), "usage policy", false],
    [coded("inference_hook_denied"), "organisation's policy", false],
    [coded("server_is_overloaded"), "at capacity", true],
    [coded("policy_capacity_unavailable"), "at capacity", true],
    [coded("flex_unavailable"), "Flex", true],
    [coded("model_not_found"), "model is not available", false],
    [httpError(400, { message: "Unknown parameter" }), "rejected the request", false],
    [httpError(404, { message: "No" }), "no such model or address", false],
    [httpError(413, { message: "No" }), "too large", false],
    [httpError(502, { message: "No" }), "provider failed", true],
    [coded("misalignment_policy_violation"), "safety check", false],
  ];
  const seen = [];
  for (const [reply] of failures) {
    model.fallback = reply;
    const { title, remedies } = describeError((await completeTurn(connection, threadId, "Go")).error);
    seen.push([title, remedies.includes("continue")]);
  }
  expect(seen).toEqual(failures.map(([, title, helps]) => [expect.stringContaining(title), helps]));
});

test("a rejected request is explained by the provider's sentence, and not by its JSON", async () => {
  const { model, connection, threadId } = await bareThread();
  model.script(httpError(400, { message: "Unknown parameter: 'x'.", type: "invalid_request_error" }));
  const { error } = await completeTurn(connection, threadId, "Go");
  expect(describeError(error).detail).toBe("Unknown parameter: 'x'.");
  expect(describeError({ message: '{"code":7}' }).detail).toBe('{"code":7}');
});

test("a retry says what went wrong, on one short line", async () => {
  const { model, connection, threadId } = await bareThread({
    "model_providers.scripted.stream_max_retries": 1,
  });
  async function retryAfter(reply) {
    model.script(reply);
    const retry = nextNotification(connection, "error");
    expect((await completeTurn(connection, threadId, "Go")).status).toBe("completed");
    return describeRetry((await retry).error);
  }
  expect(await retryAfter(coded("rate_limit_exceeded", "Slow down"))).toBe(
    "Reconnecting... 1/1 (rate limit exceeded: Slow down)",
  );
  expect(await retryAfter(httpError(502, { message: "A long\npage ".repeat(80) }))).toMatch(
    /^Reconnecting.{9}unexpected status 502 Bad Gateway: A long page .{200,300}…\)$/,
  );

  model.close();
  const retry = nextNotification(connection, "error");
  await startTurn(connection, threadId, "Go");
  expect(describeRetry((await retry).error)).toMatch(/^Reconnecting.*error sending request/);
});
