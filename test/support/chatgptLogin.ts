import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { onTestFinished } from "vitest";
import { pinnedCodex, writeFiles } from "./sandbox.mjs";
import { scriptedSandbox } from "./server";
import { openSession } from "./session";

const ACCOUNT = "made-up-account";

function madeUpTokens(plan) {
  const part = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const claims = {
    email: "ada@example.com",
    exp: 4_000_000_000,
    "https://api.openai.com/auth": {
      chatgpt_plan_type: plan,
      chatgpt_account_id: ACCOUNT,
      chatgpt_user_id: "made-up-user",
    },
  };
  const token = `${part({ alg: "none" })}.${part(claims)}.made-up`;
  return { id_token: token, access_token: token, refresh_token: "made-up", account_id: ACCOUNT };
}

/**
 * ChatGPT's backend and token service on loopback. `answers` maps the last part of a path to a status and
 * a body, or to a promise of them. Change it at any time. While `offline`, every connection is cut.
 */
async function startBackend(plan) {
  const backend = { offline: false, asked: [], answers: {} };
  const server = createServer(async (request, response) => {
    const name = path.posix.basename(request.url.split("?")[0]);
    backend.asked.push(name);
    if (backend.offline) return response.destroy();
    const [status, body = {}] = (await backend.answers[name]) ?? usual[name] ?? [404];
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });

  const host = `127.0.0.1:${server.address().port}`;
  const routing = { workspace_backend_origin: `https://${host}`, account_routing_override: "NO_CONSTRAINT" };
  const window = { used_percent: 42, limit_window_seconds: 18_000, reset_after_seconds: 60, reset_at: 2e9 };
  const usual = {
    check: [200, { accounts: [{ id: ACCOUNT, ...routing }] }],
    usage: [
      200,
      { plan_type: plan, rate_limit: { allowed: true, limit_reached: false, primary_window: window } },
    ],
    bundle: [200, {}],
    token: [200, madeUpTokens(plan)],
    revoke: [200],
  };
  return Object.assign(backend, { url: `http://${host}` });
}

/** A made-up ChatGPT login, with every address that Codex would use on loopback. `open` starts Codex. */
export async function chatgptLogin({ plan = "plus" } = {}) {
  const { model, sandbox } = await scriptedSandbox({ needsSignIn: true });
  const backend = await startBackend(plan);
  // These are flags because Codex drops `config.toml` when it cannot fetch an organisation's config.
  const flags = [
    // Codex wants HTTPS of a model that shares the backend's origin, so the two have a port each.
    `chatgpt_base_url="${backend.url}/backend"`,
    `openai_base_url="${model.url}/v1"`,
    'cli_auth_credentials_store="file"',
    "analytics.enabled=false",
    ...["plugins", "remote_plugin", "apps", "enable_request_compression"].map(
      (feature) => `features.${feature}=false`,
    ),
  ].map((flag) => `-c '${flag}'`);
  const codexPath = path.join(sandbox.root, "codex");
  writeFileSync(codexPath, `#!/bin/sh\nexec '${pinnedCodex()}' ${flags.join(" ")} "$@"`, { mode: 0o755 });
  writeFiles(sandbox.codexHome, {
    "auth.json": JSON.stringify({
      auth_mode: "chatgpt",
      tokens: madeUpTokens(plan),
      last_refresh: new Date().toISOString(),
    }),
  });
  Object.assign(sandbox.env, {
    CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${backend.url}/oauth/token`,
    CODEX_REVOKE_TOKEN_URL_OVERRIDE: `${backend.url}/oauth/revoke`,
    CODEX_APP_SERVER_LOGIN_ISSUER: backend.url,
    CODEX_APP_SERVER_CHATGPT_BASE_URL: `${backend.url}/backend`,
    CODEX_AUTHAPI_BASE_URL: backend.url,
    CODEX_AGENT_IDENTITY_AUTHAPI_BASE_URL: backend.url,
    CODEX_AGENT_IDENTITY_JWKS_BASE_URL: backend.url,
    // An address that a newer Codex adds ends here too.
    HTTPS_PROXY: backend.url,
    HTTP_PROXY: backend.url,
    NO_PROXY: "127.0.0.1",
  });
  async function open() {
    const window = await openSession(sandbox, { server: { codexPath } });
    await window.session.server.connect();
    return window;
  }
  return { model, backend, open };
}
