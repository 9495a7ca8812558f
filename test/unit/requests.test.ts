import { expect, onTestFinished, test, vi } from "vitest";
import manifest from "../../package.json";
import { Account } from "../../src/session/account/account";
import { promptFor } from "../../src/threads/approvals/approvals";
import { inWords, typedFields } from "../../webview/requests/values";

// The real Codex shows a network request only with a managed network, and a device code only with OpenAI's server.

const prompt = (method, params) =>
  promptFor({ id: 0, method, params }, { folder: "/w", changesOf: () => [] });

test("a network request names its host, spells out each rule, and offers no decision that it cannot", () => {
  const rule = (action) => ({
    applyNetworkPolicyAmendment: { network_policy_amendment: { host: "example.com", action } },
  });
  const { title, options } = prompt("item/commandExecution/requestApproval", {
    networkApprovalContext: { host: "example.com", protocol: "https" },
    availableDecisions: ["accept", "acceptForSession", rule("allow"), rule("deny"), "acceptForever"],
  });
  expect(title).toBe("Connect to example.com over https?");
  expect(options.map(({ label, answer }) => [label, answer({}).decision])).toEqual([
    ["Approve", "accept"],
    ["Allow for this session", "acceptForSession"],
    ["Always allow host", rule("allow")],
    ["Always block host", rule("deny")],
    ["Decline", "decline"],
  ]);
  expect(options.map(({ role }) => role)).toEqual(["approve", "grant", "grant", "refuse", "decline"]);
  expect(options[2].consequence).toContain("example.com is reached without asking");
});

test.for([
  ["Windows", "key"],
  ["Macintosh", "mac"],
])("on %s, a card shows the manifest's keys", async ([userAgent, platform]) => {
  vi.resetModules();
  vi.stubGlobal("navigator", { userAgent });
  onTestFinished(() => void vi.unstubAllGlobals());
  const { answerKey } = await import("../../webview/controls/keys");
  for (const role of ["approve", "decline"] as const) {
    const bound = manifest.contributes.keybindings.find(({ command }) => command === `codexThreads.${role}`);
    expect(answerKey(role).replace("⌘", "Cmd+").toLowerCase()).toBe(bound[platform]);
  }
});

test("an MCP server's link that is no web page can only be declined", () => {
  const { url, options } = prompt("mcpServer/elicitation/request", {
    serverName: "x",
    mode: "url",
    url: "command:run",
  });
  expect([url, ...options.map(({ role }) => role)]).toEqual([undefined, "decline"]);
});

test.for([
  [{ type: "string", format: "email" }, ["not an email"], ["a@example.com"], "An email address"],
  [{ type: "string", format: "date" }, ["tomorrow"], ["2026-02-28"], "A date, as YYYY-MM-DD"],
  [{ type: "string", format: "uri" }, ["example"], ["https://example.com"], "A full URL"],
  [{ type: "string", minLength: 3 }, ["🙂🙂"], ["abc"], "At least 3 characters"],
  [{ type: "array", maxItems: 1, items: { enum: ["a", "b"] } }, ["a", "b"], ["b"], "At most 1 of these"],
  [{ type: "number", minimum: 0, maximum: 1 }, ["1.5"], ["0.5"], "A number, 0 to 1"],
])("a form's field of %j says what it takes, and takes nothing else", ([field, bad, good, hint]) => {
  const { fields, options } = prompt("mcpServer/elicitation/request", {
    requestedSchema: { properties: { optional: { type: "string" }, field }, required: ["field"] },
  });
  expect(fields[0]).toMatchObject({ id: "field", hint });
  expect(() => options[0].answer({ field: bad })).toThrow("“field” must be");
  expect([options[0].answer({ field: good }).content.field].flat().map(String)).toEqual(good);
});

test("a device code is shown until its own sign-in ends", async () => {
  const request = async () => ({
    loginId: "ours",
    verificationUrl: "https://example.com/device",
    userCode: "AB-12",
  });
  const account = new Account(
    { connect: async () => ({ connection: { request } }) },
    () => undefined,
    console,
  );
  const completed = (loginId) =>
    account.observe({
      method: "account/login/completed",
      params: { loginId, success: false, error: "Expired" },
    });
  await account.startSignIn({ type: "chatgptDeviceCode" });
  await completed("another");
  expect(account.signIn).toEqual({ step: "deviceCode", url: "https://example.com/device", code: "AB-12" });
  await completed("ours");
  expect(account.signIn).toMatchObject({ step: "choose", error: "Expired" });
});

test("of a half-answered card, only the user's own words are worth keeping, and never a secret", () => {
  const options = [{ label: "Red", description: "" }];
  const { fields } = prompt("item/tool/requestUserInput", {
    questions: [
      { id: "picked", question: "Walls?", options },
      { id: "own", question: "Door?", options },
      { id: "blank", question: "Roof?" },
      { id: "secret", question: "Code?", isSecret: true },
      { id: "secretAmongOptions", question: "Key?", isSecret: true, options },
    ],
  });
  const values = { picked: ["Red"], own: ["Teal"], blank: [], secret: ["12"], secretAmongOptions: ["34"] };
  expect(inWords(typedFields(fields, values), values)).toBe("Door?\nTeal");
});
