import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readVerdict } from "../../src/threads/review/findingText";
import { cases } from "../support/fuzz";

const folder = path.resolve("/work/space");
const words = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 }).map((all) => all.join(" "));
const finding = fc.record({
  title: words("*args", "—", "[P1]", "a:1-2x", "-"),
  body: words("text", "\n\n- b — c:1-2\n", "\nReview comment:\n", "`x`").map((body) => body.trim()),
  label: fc.constantFrom("a.ts", "src/a b.ts", "c:1.ts"),
  first: fc.integer({ min: 1, max: 9 }),
  last: fc.integer({ min: 9, max: 20 }),
});

test("findings are read back as Codex lays them out, whatever their text looks like", () => {
  fc.assert(
    fc.property(
      fc.constantFrom("", "Summary.\n\n- x — y:1-2"),
      fc.array(finding, { minLength: 1, maxLength: 4 }),
      (summary, findings) => {
        const heading = findings.length > 1 ? "Full review comments:" : "Review comment:";
        const entries = findings.map(
          ({ title, body, label, first, last }) =>
            `- ${title} — ${label}:${first}-${last}\n${body.replace(/^/gm, "  ")}`,
        );
        const text = [summary, heading, ...entries].filter(Boolean).join("\n\n");
        expect(readVerdict("id", text, folder)).toMatchObject({ summary, findings });
      },
    ),
    cases(300),
  );
});

test("a verdict in the model's own words is all summary", () => {
  const text = "Fine.\n\nReview comment:\n- none — really\n- at all";
  expect(readVerdict("id", text, folder)).toEqual({ summary: text, findings: [] });
});
