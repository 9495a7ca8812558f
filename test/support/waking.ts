import { readFileSync } from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { allText, news } from "./modelView";
import { httpError } from "./scriptedModel.mjs";

export const [MINUTE, HOUR] = [60_000, 3_600_000];
export const typed = (text) => ({ text, attachments: [] });

export const storedWakes = ({ session }) =>
  JSON.parse(readFileSync(path.join(session.store.dir, "wakes.json"), "utf8")).data.wakes;

/** Waits until the model has had this many requests and the thread rests, and returns what was new in the last. */
export async function woken(model, chat, requests) {
  await expect.poll(() => model.requests.length).toBe(requests);
  await chat.idle();
  expect(model.requests).toHaveLength(requests);
  return allText(news(model.last));
}

/** Has a window act on all that is due. */
export async function advance({ clock, session }, ms) {
  await session.tasks.settled();
  clock.advance(ms);
  await session.tasks.settled();
}

/** A reply that says that the usage limit is reached. */
export function limitUntil(time) {
  return httpError(
    429,
    { type: "usage_limit_reached" },
    {
      "x-codex-primary-used-percent": "100",
      "x-codex-primary-window-minutes": "300",
      "x-codex-primary-reset-at": `${Math.floor(time / 1000)}`,
    },
  );
}
