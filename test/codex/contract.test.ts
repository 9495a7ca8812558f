import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "vitest";
import { heavyNotifications } from "../../src/server/handshake";
import { contractBreaches } from "../support/contract";
import { pinnedCodex, scratchDir } from "../support/sandbox.mjs";

let generated;
beforeAll(() => {
  const home = scratchDir();
  generated = path.join(home, "types");
  execFileSync(pinnedCodex(), ["app-server", "generate-ts", "--experimental", "--out", generated], {
    env: { ...process.env, CODEX_HOME: home },
  });
  return () => rmSync(home, { recursive: true });
});

test("all that we send and read agrees with the types that Codex generates", () => {
  expect(contractBreaches(generated)).toEqual([]);
});

test("the notifications that we opt out of exist", () => {
  const union = readFileSync(path.join(generated, "ServerNotification.ts"), "utf8");

  expect(heavyNotifications.filter((method) => !union.includes(`"${method}"`))).toEqual([]);
});

test("a change in any of the five tables is noticed, down to a renamed optional field", () => {
  const changes = [
    [
      "TurnStartParams",
      "clientUserMessageId?",
      "id?",
      "params[turn/start].clientUserMessageId does not exist",
    ],
    ["TurnInterruptParams", "turnId:", "why: string, turnId:", "params[turn/interrupt] has another type"],
    ["ThreadListResponse", "nextCursor:", "next:", "results[thread/list].nextCursor does not exist"],
    ["ServerNotification", '"skills/changed"', '"x"', "notifications[skills/changed] does not exist"],
    [
      "ThreadItem",
      "exitCode:",
      "code:",
      "notifications[item/started].item<commandExecution>.exitCode does not exist",
    ],
    [
      "ThreadItem",
      "clientId: string",
      "clientId: number",
      "notifications[item/started].item<userMessage> has another type",
    ],
    [
      "FileChangeRequestApprovalParams",
      "grantRoot?",
      "root?",
      "serverRequests[item/fileChange/requestApproval].grantRoot does not exist",
    ],
    [
      "FileChangeApprovalDecision",
      '"decline"',
      '"deny"',
      "answers[item/fileChange/requestApproval] has another type",
    ],
  ];

  const breaches = contractBreaches(generated, (file, original) =>
    changes.reduce((text, [name, from, to]) => (name === file ? text.replace(from, to) : text), original),
  );

  expect(changes.map((change) => change[3]).filter((expected) => !breaches.includes(expected))).toEqual([]);
});
