import { expect } from "vitest";
import { copiesOf, inputTexts } from "./scriptedModel.mjs";

export const skill = (name, body = `BODY_${name}`, description = `DESC_${name}`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n${body}\n`;

export const allText = (request) => inputTexts(request).join("\n");

/** What a request holds after the model's last reply. */
export const news = (request) => ({
  input: request.input.slice(request.input.findLastIndex((item) => item.role === "assistant") + 1),
});

export const itemWith = (request, text) =>
  request.input.findLast((item) => allText({ input: [item] }).includes(text));

export function expectCopies(request, counts) {
  expect(Object.fromEntries(Object.keys(counts).map((text) => [text, copiesOf(request, text)]))).toEqual(
    counts,
  );
}
