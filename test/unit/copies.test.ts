import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Copies } from "../../src/base/copies";
import { isInside } from "../../src/base/paths";
import { compareSelection } from "../../src/threads/composer/otherCopy";

const name = fc.string({ unit: fc.constantFrom(..."ab $&(.+[é😀"), maxLength: 6 }).map((text) => `x${text}x`);

function checkouts(repositoryName) {
  const repository = path.resolve("/work", repositoryName);
  const sites = ["one", "two"].map((each) => ({ top: path.resolve("/trees", each), repository }));
  const all = sites.map((site) => ({ site, isPresent: true }));
  const folder = new Copies(() => ({
    all,
    holding: (file) => all.find(({ site }) => isInside(site.top, file)),
  }));
  return [repository, ...sites.map(({ top }) => top)].map((top) => ({ top, copies: folder.from(top) }));
}

test("a file of any checkout is each one's own copy, as a path and in a text, and its neighbours stay", () => {
  fc.assert(
    fc.property(name, name, (repository, file) => {
      const all = checkouts(repository);
      for (const from of all) {
        const neighbours = `${from.top}-old ${from.top}.git ${path.resolve("/backup")}${from.top}`;
        for (const { top, copies } of all) {
          const [theirs, ours] = [path.join(from.top, file), path.join(top, file)];
          expect([copies.own(theirs), copies.own(file)]).toEqual([ours, file]);
          expect(copies.ownIn(`"${theirs}" in ${from.top}.`)).toBe(`"${ours}" in ${top}.`);
          if (path.sep === "/") expect(copies.ownIn(neighbours)).toBe(neighbours);
        }
      }
    }),
  );
});

test("a selection that counts as the same is on the lines that its new label names", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "}", "", "  a", "long line"), {
    minLength: 1,
    maxLength: 8,
  });
  fc.assert(
    fc.property(lines, lines, fc.nat(7), fc.nat(2), (theirs, ours, at, more) => {
      const selected = theirs.slice(at, at + more + 1);
      const text = selected.join("\n");
      fc.pre(!!text.trim());
      const attachment = { kind: "selection", label: `f:${at + 1}-${at + selected.length}`, path: "f", text };
      const texts = { ours: `${ours.join("\r\n")}\r\n`, theirs: `${theirs.join("\n")}\n` };
      const { outcome, label, note } = compareSelection(attachment, texts);
      const [first, last = first] = label.slice(2).split("-").map(Number);
      if (outcome === "same") expect(ours.slice(first - 1, last).join("\n")).toContain(text.trimEnd());
      else expect(note).toMatch(/does not have the lines|has this:/);
    }),
  );
});
