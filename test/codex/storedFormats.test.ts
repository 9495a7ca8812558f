import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { locateHunks } from "../../src/changes";
import { tabState } from "../../src/messages/tabState";
import first from "../fixtures/stored-0.1.json";
import second from "../fixtures/stored-0.2.json";
import { askGit, filesIn, initRepository, labels } from "../support/changes";
import { sandboxFrom, storeOf } from "../support/fixtures";
import { writeFiles } from "../support/sandbox.mjs";
import { copiesOf, patch } from "../support/scriptedModel.mjs";
import { scriptedSandbox } from "../support/server";
import { openSession } from "../support/session";
import { filesOf, textIn } from "../support/worktrees";

/** The bytes of every file but Git's own, with one character for each. */
const bytesIn = (top) =>
  Object.fromEntries(
    Object.entries(filesOf(top)).flatMap(([name, is]) =>
      is === "folder" ? [] : [[name, readFileSync(path.join(top, name), "latin1")]],
    ),
  );

describe("what 0.1 has stored", () => {
  /**
   * The tab's thread has two turns. Of the first one's three hunks in limits.txt, one is kept, one undone and one
   * unreviewed, and the second turn is undone. The side bar's thread has one turn, which is applied.
   */
  async function upgraded() {
    const { model, sandbox, tab: saved } = await sandboxFrom(first);
    const window = await openSession(sandbox);
    const { folder, key } = tabState.parse(saved.state);
    expect(folder).toBe(window.session.folder);
    const [tab, sideBar] = [await window.show(key), await window.show(window.session.record.value.current)];
    for (const [chat, turns] of [
      [tab, 2],
      [sideBar, 1],
    ]) {
      await expect.poll(() => chat.rowsOf("turn")).toHaveLength(turns);
      await chat.idle();
    }
    return { ...window, model, sandbox, tab, sideBar };
  }

  test("opens whole, in the editor's tab and in the side bar", async () => {
    const { session, sandbox, tab, sideBar, reports } = await upgraded();
    expect(tab.rowsOf("user")).toMatchObject([
      {
        text: "@attached.txt $deploy Raise the limits.",
        chips: [{ label: "sent.png" }, { label: "attached.txt" }],
      },
      { text: "Rewrite the notes.", chips: [] },
    ]);
    expect(labels(tab.rowsOf("user")[0].synced.changes)).toEqual([
      "AGENTS.md",
      "Personal memory",
      "SOUL.md",
      "pinned.txt",
    ]);
    expect([...tab.rowsOf("turn"), ...sideBar.rowsOf("turn")]).toMatchObject([
      { stats: { outputTokens: 120 }, changes: { state: "partlyUndone", fileCount: 4 } },
      { stats: { outputTokens: 120 }, changes: { state: "undone", fileCount: 2 } },
      { stats: { outputTokens: 80 }, changes: { state: "applied", fileCount: 1 } },
    ]);
    expect(tab.view.outbox).toMatchObject([
      { state: "held", text: "@late.txt Read this.", chips: [{ label: "late.txt" }] },
    ]);
    expect(tab.thread.draft).toMatchObject({
      text: "Why is this red?",
      attachments: [{ label: "draft.png" }],
    });
    expect(sideBar.thread.draft.text).toBe("A draft in the side bar");
    expect(sideBar.view.options).toMatchObject({ access: "full", profile: "lean" });

    expect(tab.view.review.files.map(({ label, state }) => `${label} ${state}`)).toEqual([
      "added.txt undone",
      "data.bin unreviewed",
      "dir/new.txt unreviewed",
      "gone.txt unreviewed",
      "limits.txt partlyReviewed",
      "notes.txt undone",
    ]);
    const { marks } = session.checkout.changes;
    const limits = marks.files.find((mark) => mark.path.endsWith("limits.txt"));
    const marked = await marks.text(limits, async (bytes) => String(bytes));
    expect(locateHunks(marked, textIn(sandbox.workspace, "limits.txt"))).toMatchObject([
      { oldLines: ["c = 1\n"] },
    ]);
    expect(reports).toEqual([]);
  });

  test("sends the held message and the draft, and of the context only what has changed", async () => {
    const { model, sandbox, tab } = await upgraded();
    const copies = (...texts) => texts.map((text) => copiesOf(model.last, text));
    const context = ["Indent with tabs.", "on Mondays.", "Be brief.", "The port is 8080.", "the blue script"];
    sandbox.write({ "late.txt": "It came late.\n" });
    await tab.retry();
    await tab.idle();
    expect(copies(...context, "Read this.", "It came late.")).toEqual([1, 1, 1, 1, 1, 1, 1]);
    // The model has heard of the hunk before the upgrade, but not of the turn.
    expect(copies('changes in: "limits.txt"', 'changed in: "notes.txt", "added.txt"')).toEqual([1, 1]);

    sandbox.write({ "pinned.txt": "The port is 9090.\n" });
    await tab.turn(tab.thread.draft.text);
    expect(copies(...context, "The port is 9090.", "Why is this red?")).toEqual([1, 1, 1, 1, 1, 1, 1]);
    // A new text replaces only one that has the same key.
    const pins = model.last.input.filter(({ name }) => name?.startsWith("file_pinned"));
    expect(pins.map(({ name }) => name)).toEqual(Array(2).fill("file_pinned_txt_d71a0c66_001"));
    const [, image] = Object.entries(first.store).find(([name]) => name.endsWith("draft.png"));
    expect(model.last.input.at(-1).content.flatMap(({ image_url }) => image_url ?? [])).toEqual([
      `data:image/png;${image}`,
    ]);
  });

  test("has turns that can be undone and redone", async () => {
    const { sandbox, tab, sideBar } = await upgraded();
    const { workspace } = sandbox;
    const [limits, notes, list] = [tab, sideBar].flatMap(({ thread, rowsOf }) =>
      rowsOf("turn").map(({ turnId }) => ({
        undo: () => thread.changes.undo({ turn: turnId }),
        redo: () => thread.changes.redo({ turn: turnId }),
      })),
    );
    const committed = filesIn(workspace);
    const asLeft = bytesIn(workspace);

    await notes.redo();
    const rewritten = { "notes.txt": "first\r\nchanged", "added.txt": "Added.\n" };
    expect(bytesIn(workspace)).toEqual({ ...asLeft, ...rewritten });
    for (const turn of [limits, notes, list]) await turn.undo();
    expect(bytesIn(workspace)).toEqual(committed);
    for (const turn of [limits, notes, list]) await turn.redo();
    expect(bytesIn(workspace)).toEqual({ ...asLeft, ...rewritten });
    // The hunk that was undone by itself takes a Redo of its own.
    await limits.redo();
    expect(textIn(workspace, "limits.txt")).toBe("a = 2\n\nb = 2\n\nc = 2\n");
  });
});

test("a worktree that 0.2 has applied once and then removed is listed without Codex, and comes back whole", async () => {
  const { sandbox } = await sandboxFrom(second);
  const { session, show, reports } = await openSession(sandbox);
  await new Promise((resolve) => session.list.watch(resolve));
  const [{ key, title, worktree: name }, ...others] = session.list.rows;
  expect([title, name, others, session.server.pid]).toEqual([
    "Raise the first limit.",
    "workspace-9fbf4c",
    [],
    undefined,
  ]);

  const chat = await show(key);
  const worktree = session.worktrees.of(key);
  await worktree.open();
  const { top } = worktree.site;
  const work = { "limits.txt": "a = 2\n\nb = 2\n", "notes.txt": "unstaged\n", "new.txt": "New.\n" };
  expect(bytesIn(top)).toEqual(work);
  expect([askGit(top, "log", "--format=%s"), askGit(top, "show", ":notes.txt")]).toEqual([
    "two\none",
    "staged",
  ]);
  await expect
    .poll(() => chat.rowsOf("turn").map(({ changes }) => changes?.state))
    .toEqual(["applied", "applied"]);

  // The line that was applied before would conflict now, if the base had been lost.
  sandbox.write({ "limits.txt": "a = 3\n\nb = 1\n" });
  expect(await session.worktrees.apply(chat.thread)).toMatchObject({ status: "done" });
  expect(bytesIn(sandbox.workspace)).toEqual({ ...work, "limits.txt": "a = 3\n\nb = 2\n" });
  expect(reports).toEqual([]);
});

test("a selection, comments, findings and a commit message of format 1 open whole", async () => {
  const { sandbox, model } = await scriptedSandbox({ files: { "a.txt": "new\none\ntwo\n" } });
  const file = path.join(sandbox.workspace, "a.txt");
  // The second of the lines "one" and "two".
  const anchor = { lines: [1, 2], outline: "7a6c86f111ca8a66" };
  const comment = {
    id: "c",
    kind: "comment",
    label: "a.txt:2",
    path: file,
    text: "two",
    remark: "Why?",
    anchor,
  };
  const selection = { id: "s", kind: "selection", label: "a.txt:1", text: "Selected" };
  const finding = { id: "f", title: "Wrong", body: "", path: file, lines: [1, 2], anchor, state: "open" };
  const stored = {
    draft: { entries: [{ id: "d", text: "", attachments: [comment, selection] }] },
    findings: { findings: [finding] },
    commit: { message: "Typed" },
  };
  writeFiles(
    path.join(storeOf(sandbox), "threads", "t-1"),
    Object.fromEntries(
      Object.entries(stored).map(([name, data]) => [`${name}.json`, JSON.stringify({ format: 1, data })]),
    ),
  );
  initRepository(sandbox.workspace);

  const chat = await (await openSession(sandbox)).show("t-1");
  model.script(patch("*** Add File: b.txt", "+b"));
  await chat.turn();
  await chat.thread.findings.fix("f");
  await chat.idle();
  await chat.thread.commit.begin();
  const sent = ["Selected", 'comment "a.txt:3"', "a.txt:3: Wrong"];
  expect(sent.map((text) => copiesOf(model.last, text))).toEqual([1, 1, 1]);
  expect(chat.view.commit.message).toBe("Typed");
});
