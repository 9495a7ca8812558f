import { expect, test } from "vitest";
import { CUT_ENDING } from "../../../src/protocol/cut";
import { INCOMING } from "../../../src/server/framing";
import { inFittingPage } from "../../../src/server/pages";

const squeezed = { item: { text: `start${CUT_ENDING}` } };
const huge = { item: { text: "x".repeat(INCOMING.tailBytes) + CUT_ENDING } };

test.each([
  ["is left out whole", [CUT_ENDING], [5, 2, 1]],
  ["has several squeezed entries", [squeezed, {}, squeezed], [5, 2, 1]],
  ["has one squeezed entry", [squeezed, {}], [5]],
  ["has entries that are huge by themselves", [huge, huge], [5]],
])("a page that %s is asked for again only where that can help", async (_, data, limits) => {
  const asked = [];
  await inFittingPage({ cursor: "here", limit: 5 }, async (params) => (asked.push(params), { data }));
  expect(asked).toEqual(limits.map((limit) => ({ cursor: "here", limit })));
});
