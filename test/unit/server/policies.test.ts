import { describe, expect, test } from "vitest";
import { readJson } from "../../../scripts/lib/project.mjs";
import { CODEX_VERSION } from "../../../src/server/codex/version";
import { Recovery } from "../../../src/server/recovery";
import { redact, secretsIn } from "../../../src/server/redact";
import { attachAddress } from "../../../src/server/transports/attach";

test("the version that we install and require is the one that the tests run", () => {
  expect(CODEX_VERSION).toBe(readJson("package.json").devDependencies["@openai/codex"]);
});

describe("recovery", () => {
  const givesUpAt = (seconds) => {
    const recovery = new Recovery();
    return seconds.find((second) => (recovery.linked(), "giveUp" in recovery.crashed(second * 1000)));
  };

  test("gives up at the fifth crash in three minutes, and not at rarer ones", () => {
    expect(givesUpAt([0, 10, 20, 30, 179, 180])).toBe(179);
    expect(givesUpAt([0, 50, 100, 150, 200, 250, 300])).toBeUndefined();
  });

  test("waits ever longer for a server that is away, for three minutes", () => {
    const recovery = new Recovery();
    const waits = Array.from({ length: 8 }, (_, index) => recovery.unreachable(index * 1000).waitMs);

    expect(waits).toEqual([100, 200, 400, 800, 1600, 3200, 5000, 5000]);
    expect(recovery.unreachable(180_000)).toHaveProperty("giveUp");
  });
});

describe("redaction", () => {
  test.for([
    ["Authorization: Bearer abcdef123456", "Authorization: Bearer [redacted]"],
    ['{"refresh_token": "abc", "n": 1}', '{"refresh_token": "[redacted]", "n": 1}'],
    ['body="{\\"api_key\\":\\"abc\\"}"', 'body="{\\"api_key\\":\\"[redacted]\\"}"'],
    ["Incorrect: sk-proj-made_up_1234 given", "Incorrect: [redacted] given"],
    ["as eyJhbGciOi.eyJzdWIi.c2ln", "as [redacted]"],
    [
      "GET https://me:pw@example.test/a?code=1 failed",
      "GET https://[redacted]@example.test/a?[redacted] failed",
    ],
    [
      "\u001b[31mERROR\u001b[0m task-runner-thread in /src/a.rs:12",
      "ERROR task-runner-thread in /src/a.rs:12",
    ],
  ])("%s", ([text, safe]) => {
    expect(redact(text, [])).toBe(safe);
  });

  test("hides the values of secret variables, whatever they look like", () => {
    const secrets = secretsIn({ DB_PASSWORD: "correct horse", HOME: "/home/someone", USE_KEY: "1" });

    expect(redact("1 correct horse in /home/someone", secrets)).toBe("1 [redacted] in /home/someone");
  });
});

describe("the address to attach to", () => {
  test.for(["ws://127.0.0.1:4500/", "ws://localhost:4500/", "ws://[::1]:4500/", "wss://example.test/codex"])(
    "may be %s",
    (url) => expect(attachAddress(` ${url} `)).toEqual({ url }),
  );

  test.for([
    ["", "Set codexThreads.serverUrl"],
    ["http://127.0.0.1:4500", "Set codexThreads.serverUrl"],
    ["unix://relative.sock", "Set codexThreads.serverUrl"],
    ["ws://example.test", "unencrypted"],
    ["ws://127.0.0.1.example.test", "unencrypted"],
    ["wss://me:pw@example.test", "password"],
  ])("may not be %j", ([url, problem]) => {
    expect(() => attachAddress(url)).toThrow(problem);
  });
});
