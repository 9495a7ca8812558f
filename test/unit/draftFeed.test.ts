import fc from "fast-check";
import { expect, test } from "vitest";
import { DraftFeed } from "../../src/editor/chat/draftFeed";
import { withInsertions } from "../../src/messages/draft";
import { Draft } from "../../src/threads/composer/draft";

/** A draft that stores nothing. */
function draftWith(text) {
  const draft = new Draft({ document: () => ({ update: async () => {} }) }, {}, { run: (work) => work() });
  return Object.assign(draft, { text });
}

test("typing and insertions all arrive, however late, while the thread is closed and opened again", () => {
  const step = fc.constantFrom("type", "insert", "toHost", "toPanel", "reopen");
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40, size: "max" }), (steps) => {
      const author = {};
      const feed = new DraftFeed(author);
      let draft = draftWith("");
      const panel = { text: "", seen: 0, revision: feed.view(draft).revision };
      const [toHost, toPanel] = [[], []];
      let expected = "";
      const actions = {
        type() {
          [panel.text, expected] = [`${panel.text}t`, `${expected}t`];
          toHost.push({ ...panel });
        },
        insert() {
          expected = `i${expected}`;
          draft.insert("i", "");
        },
        reopen() {
          const opened = draftWith(draft.text);
          feed.carryOver(draft, opened);
          draft = opened;
        },
        toHost() {
          if (toHost.length === 0) return;
          const { text, seen } = feed.received(toHost.shift());
          draft.setText(text, author, seen);
        },
        toPanel() {
          if (toPanel.length === 0) return;
          const news = toPanel.shift();
          expect(news.revision).toBe(panel.revision);
          const fresh = news.insertions.slice(panel.seen - news.seen);
          [panel.text, panel.seen] = [withInsertions(panel.text, fresh), panel.seen + fresh.length];
        },
      };
      for (const name of steps) {
        actions[name]();
        toPanel.push(feed.view(draft));
      }
      while (toHost.length > 0) actions.toHost();
      while (toPanel.length > 0) actions.toPanel();
      expect([panel.text, draft.text]).toEqual([expected, expected]);
    }),
  );
});

test("a draft that could not be stored outlives the reopening, and another window's text is shown", () => {
  const feed = new DraftFeed({});
  const unstored = Object.assign(draftWith("only here"), { unstored: true });
  const opened = draftWith("");
  feed.carryOver(unstored, opened);
  expect(opened.text).toBe("only here");

  const shared = draftWith("only here\n\nand there");
  feed.carryOver(opened, shared);
  expect(feed.view(shared).text).toBe(shared.text);
});
