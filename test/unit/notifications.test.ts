import fc from "fast-check";
import { expect, test } from "vitest";
import { readAddress } from "../../src/automation/notifications/address";
import { deliver } from "../../src/automation/notifications/deliver";
import { bodyFor } from "../../src/automation/notifications/message";
import { testClock } from "../support/clock";
import { startWebhook } from "../support/webhook";

const state = "Codex has finished";
const paths = { ntfy: "/topic", slack: "/services/T0/B0/token", discord: "/api/webhooks/1/token" };
const bodyAt = (path, title) => bodyFor(new URL(path, "https://chat.example"), { title, state }).body;

test.each([" https://chat.example/a\r\n", "http://localhost:80/a", "http://127.0.0.2/a", "http://[::1]:8/a"])(
  "%j is an address",
  (text) => expect(readAddress(text).pathname).toBe("/a"),
);

test.each([
  ["http://chat.example/secret", "Use an https address"],
  ["http://localhost.example/secret", "Use an https address"],
  ["http://127.0.0.1@chat.example/secret", "Use an https address"],
  ["ftp://localhost/secret", "whole address"],
  ["chat.example/secret", "whole address"],
  ["https://chat.example/a secret", "whole address"],
  ["https://[secret", "whole address"],
])("%s is refused, and not repeated", (text, problem) => {
  expect(() => readAddress(text)).toThrow(problem);
  expect(() => readAddress(text)).not.toThrow("secret");
});

test("each service gets the body that it reads", () => {
  const text = `${state}: Fix the login`;
  expect(bodyAt(paths.ntfy, "Fix the login")).toBe(text);
  expect(JSON.parse(bodyAt(paths.slack, "Fix the login"))).toEqual({ text, mrkdwn: false });
  expect(JSON.parse(bodyAt(paths.discord, "Fix the login"))).toEqual({
    ...{ content: text, flags: 4 },
    allowed_mentions: { parse: [] },
  });
});

test("a title stays one short line of text, with no ping or link", () => {
  const piece = fc.constantFrom(
    "<!channel>",
    "@here",
    "<@U1>",
    "https://a.example",
    "[a](b)",
    "\n",
    "\\",
    "&lt;",
  );
  const titles = fc.array(fc.oneof(piece, fc.string({ unit: "binary" }))).map((all) => all.join(""));
  fc.assert(
    fc.property(titles, (title) => {
      const { text } = JSON.parse(bodyAt(paths.slack, title));
      const { content } = JSON.parse(bodyAt(paths.discord, title));
      for (const each of [text, content, bodyAt(paths.ntfy, title)]) {
        expect(each).not.toMatch(/@\w|:\/\/|\.[a-z]|\]\(|\n/);
        expect(each.length).toBeLessThan(600);
      }
      expect(text).not.toMatch(/[<>]/);
      expect(content.replace(/\\./g, "")).not.toMatch(/[<>[\]*_`]/);
    }),
  );
});

const send = (address, clock = testClock(), closing = new AbortController().signal) =>
  deliver(readAddress(address), { title: "Título", state }, { clock, closing });

test("a login in the address goes as a header", async () => {
  const { host, posts } = await startWebhook();
  expect(await send(`http://me:p%40ss@${host}/topic?priority=high`)).toBeUndefined();
  const authorization = `Basic ${btoa("me:p@ss")}`;
  expect(posts).toMatchObject([
    { path: "/topic?priority=high", headers: { authorization }, body: `${state}: Título` },
  ]);
});

test.each([
  [(response, { url }) => response.writeHead(404).end(url), "answered with status 404."],
  [
    (response) => response.writeHead(307, { location: "/elsewhere" }).end(),
    "answered with status 307, a redirect, which is not followed.",
  ],
  [(response) => response.destroy(), "could not be reached (UND_ERR_SOCKET)."],
  [(_response, _request, clock) => clock.advance(10_000), "did not answer in 10 seconds."],
])("failure %# is tried once, and its reason names only the host", async (answer, reason) => {
  const [webhook, clock] = [await startWebhook(), testClock()];
  webhook.answer = (response, request) => answer(response, request, clock);
  expect(await send(webhook.address, clock)).toBe(`${webhook.host} ${reason}`);
  expect(webhook.posts).toHaveLength(1);
});
