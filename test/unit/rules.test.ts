import fc from "fast-check";
import { dump } from "js-yaml";
import { expect, test } from "vitest";
import { patternMatcher } from "../../src/context/exclude";
import { contentFor } from "../../src/context/reader";
import { ruleIn } from "../../src/context/rules/format";
import { mentionedPaths } from "../../src/context/rules/imports";
import { Typing } from "../../src/context/typing";
import { cases, expectToCope, mutated } from "../support/fuzz";

const cursor = "/w/.cursor/rules/r.mdc";
const copilot = "/w/.github/instructions/r.instructions.md";
const claude = "/w/.claude/rules/deep/r.md";
const toFiles = (...globs) => ({ applies: "toFiles", globs, base: "/w" });
const headed = (frontMatter) => `---\n${frontMatter}\n---\nglobs: body\n`;

test.each([
  [cursor, "description:\nglobs:\nalwaysApply: true", { applies: "always" }],
  [cursor, 'globs: *.py\nalwaysApply: "true"', { applies: "always" }],
  [
    cursor,
    "description: x\nglobs: **/*.py, src/*.{ts,tsx}\nalwaysApply: false",
    toFiles("**/*.py", "src/*.{ts,tsx}"),
  ],
  [cursor, "globs: [\"*.py\", 'my docs/**'] # both", toFiles("*.py", "my docs/**")],
  [
    cursor,
    "description: Use for: releases\nglobs: []",
    { applies: "byDescription", description: "Use for: releases" },
  ],
  [
    cursor,
    "description: >-\n  Two\n  lines\nglobs: null",
    { applies: "byDescription", description: "Two lines" },
  ],
  [cursor, 'description: "For #1"', { applies: "byDescription", description: "For #1" }],
  [cursor, "description: # Empty\nglobs:\nalwaysApply: false", { applies: "byName" }],
  [cursor, "description: 'It''s for CI' # Why", { applies: "byDescription", description: "It's for CI" }],
  [cursor, "description: |\n  For bug #1", { applies: "byDescription", description: "For bug #1" }],
  [cursor, "description: [Draft]", { applies: "byDescription", description: "[Draft]" }],
  [cursor, "globs: *.{c,{h,hpp}}, !gen/**", toFiles("*.{c,{h,hpp}}", "!gen/**")],
  [cursor, "globs: [*.py, *.pyi]", toFiles("*.py", "*.pyi")],
  [claude, 'paths: ["C #/**", "\\u00e9/*"]', toFiles("C #/**", "é/*")],
  [copilot, 'applyTo: "**/*.ts,**/*.tsx"', toFiles("**/*.ts", "**/*.tsx")],
  [copilot, "applyTo: '**'", { applies: "always" }],
  [copilot, "name: x", { applies: "byName" }],
  [claude, 'paths:\n  - "src/**"\n  # none\n  - "!src/gen/**"\ntitle: x', toFiles("src/**", "!src/gen/**")],
  [claude, "paths:\n- app/[id]/*.ts", toFiles("app/[id]/*.ts")],
  [claude, "paths:\n  - src/**\n  - !src/gen/**", toFiles("src/**", "!src/gen/**")],
  [claude, "paths: |\n  - a/**\n  - 'b/**'", toFiles("a/**", "b/**")],
  [claude, "description: x", { applies: "always" }],
  ["/w/.clinerules/r.md", "paths: [a/**]", toFiles("a/**")],
  ["/w/docs/r.md", "paths: [a/**]", undefined],
])("%s with %j", (file, frontMatter, rule) => expect(ruleIn(file, headed(frontMatter))).toEqual(rule));

test("without front matter, only Copilot's rule waits to be named", () => {
  expect([cursor, claude, copilot].map((file) => ruleIn(file, "Be brief.").applies)).toEqual([
    "always",
    "always",
    "byName",
  ]);
});

test("every way of writing a list of globs reads the same", () => {
  const glob = fc.stringMatching(/^(\*\*\/|[a-z]{1,4}\/)?\*\.(py|\{ts,tsx\}|\{c,\{h,hpp\}\})$/);
  const forms = [
    (globs) => globs.join(","),
    (globs) => globs.map((each) => `\n  ${each}`).join(""),
    (globs) => `"${globs.join(", ")}"`,
    (globs) => JSON.stringify(globs),
    (globs) => JSON.stringify(globs, null, 2),
    (globs) => globs.map((each) => `\n  - '${each}'  `).join(""),
  ];
  fc.assert(
    fc.property(fc.array(glob, { minLength: 1 }), fc.constantFrom(...forms), (globs, form) => {
      expect(ruleIn(cursor, headed(`globs: ${form(globs)}\nalwaysApply: false`))).toEqual(toFiles(...globs));
    }),
  );
});

const yamlPieces = [..."\"'\\#:,-[]{}|>*!&~\n\t é😀", ": ", " #", "---", "\n---\n", "globs:", "null", "word"];
const description = fc.string({ unit: fc.constantFrom(...yamlPieces), maxLength: 30, size: "max" });
const globs = fc.array(
  fc.stringMatching(/^!?(\*\*\/|(\[id\]|it's|C #|é 😀|a: b)\/)?\*\.(py|\{c,\{h,hpp\}\})$/),
  {
    maxLength: 3,
  },
);
const yamlStyle = fc.record({
  flowLevel: fc.constantFrom(-1, 1),
  lineWidth: fc.constantFrom(-1, 20),
  quotingType: fc.constantFrom("'", '"'),
  forceQuotes: fc.boolean(),
  noArrayIndent: fc.boolean(),
});

test("front matter that a YAML library wrote is read back, with any line endings and after a BOM", () => {
  const [bom, newline] = [fc.constantFrom("", "\ufeff"), fc.constantFrom("\n", "\r\n", "\r")];
  fc.assert(
    fc.property(description, globs, yamlStyle, bom, newline, (description, globs, style, bom, newline) => {
      const file = bom + headed(dump({ description, globs }, style)).replaceAll("\n", newline);
      const oneLine = description.replace(/\s+/g, " ").trim();
      const unscoped = oneLine ? { applies: "byDescription", description: oneLine } : { applies: "byName" };

      expect(ruleIn(cursor, contentFor(cursor, file).text)).toEqual(
        globs.length ? toFiles(...globs) : unscoped,
      );
    }),
    cases(500),
  );
});

test("damaged front matter still gives a rule, whose globs can be matched", () => {
  const valid = fc.tuple(fc.record({ globs, description }), yamlStyle).map((parts) => headed(dump(...parts)));
  fc.assert(
    fc.property(mutated(valid, [...yamlPieces, "(", ")", "?"]), (text) => {
      const rule = ruleIn(cursor, text);

      expect(rule.globs ?? rule.description ?? rule.applies).not.toHaveLength(0);
      expect(patternMatcher(rule.globs ?? [])("src/a.py")).toBeTypeOf("boolean");
    }),
    cases(300),
  );
});

test("no rule file stalls the reading of its front matter or its imports", () => {
  const read = (text) => [
    ...["globs", "description"].map((key) => ruleIn(cursor, headed(`${key}: ${text}`))),
    mentionedPaths(text),
  ];
  expectToCope(read, [...yamlPieces, "@", "`", "```", "<!--", "-->", ".", ")"]);
});

test("an import is an @ that begins a word, outside code and comments", () => {
  const text = [
    "See @README.md, (@docs/a.md) and **@b.md#part**. @my\\ notes.md @README.md",
    "Mail me@example.org, or run `cat @span.md`. <!-- @comment.md -->",
    "```sh\n@fenced.md\n```",
    "- @../up.md.",
    "~~~\n@unclosed.md",
  ].join("\n");
  expect(mentionedPaths(text)).toEqual(["README.md", "docs/a.md", "b.md", "my notes.md", "../up.md"]);
});

test("a turn gets an unsaved edit at once, and the rest of a burst of typing when it pauses", () => {
  const typing = new Typing(new Map([["f", "sent"]]));
  const at = (text, isNewCall = true) => typing.textsToSend(new Map([["f", text]]), isNewCall).get("f");
  expect([
    at("a"),
    at("ab", false),
    at("abc"),
    at("abcd"),
    at("abcd", false),
    at("abcd"),
    at("abcd"),
    at("x"),
  ]).toEqual(["a", "a", "a", "a", "a", "abcd", "abcd", "x"]);
});
