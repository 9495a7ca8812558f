import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { anchorAt } from "../../src/changes";
import { planAt } from "../../src/threads";
import { askGit, filesIn, initRepository, writeHook } from "../support/changes";
import {
  copiesOf,
  gate,
  httpError,
  inputTexts,
  patch,
  run,
  say,
  verdict,
  waitFor,
} from "../support/scriptedModel.mjs";
import { askingMcpServer, openSession } from "../support/session";
import { edit, startUndoChat } from "../support/undoChat";

const source = "one\ntwo\nthree\nfour\n";
const lastMessage = (model) => inputTexts(model.last, "user").at(-1);

function comment({ thread }, file, lines, remark) {
  const text = readFileSync(file, "utf8");
  const code = text
    .split("\n")
    .slice(...lines)
    .join("\n");
  thread.draft.attach({
    kind: "comment",
    label: "old label:1",
    path: file,
    text: code,
    remark,
    anchor: anchorAt(text, lines),
  });
}

describe("comments", () => {
  test("outlast a reload, and reach the model with their lines as they are at Send", async () => {
    const { chat, model, sandbox, at, close } = await startUndoChat({
      files: { "a.txt": source, "b.txt": source, "gone.txt": source },
    });
    comment(chat, at("a.txt"), [1, 3], 'Say "why"\nhere');
    comment(chat, at("b.txt"), [0, 1], "Rewritten");
    comment(chat, at("b.txt"), [2, 3], "Removed");
    comment(chat, at("gone.txt"), [3, 4], "Deleted");
    await close();
    sandbox.write({ "a.txt": `zero\n${source}`.replaceAll("\n", "\r\n"), "b.txt": "ONE\ntwo\nfour\n" });
    rmSync(at("gone.txt"));

    const again = await (await openSession(sandbox)).show(chat.key);
    await again.turn("");
    expect(
      lastMessage(model)
        .replace(/<\/?untrusted_.*>/g, "|")
        .split(/\n+Attached comment /)
        .slice(1),
    ).toEqual([
      `"a.txt:3-4":\nThe user's remark on these lines: "Say \\"why\\"\\nhere"\nThe lines now:\n|\ntwo\nthree\n|`,
      expect.stringMatching(
        /^"b.txt:1":\n.*"Rewritten"\n.*another version.*\n\|\none\n\|\nThe lines now:\n\|\nONE\n\|$/,
      ),
      expect.stringMatching(/^"b.txt:3":\n.*"Removed"\n.*no longer in the file.*\n\|\nthree\n\|$/),
      expect.stringMatching(/"Deleted"\n.*may have changed since:\n\|\nfour\n\|$/),
    ]);
    expect(again.rowsOf("user")[0].chips[0]).toEqual({
      kind: "comment",
      label: "a.txt:3-4",
      link: "a.txt:3-4",
      remark: 'Say "why"\nhere',
    });
  });

  test("go by unsaved text, and come back whole with a rewind", async () => {
    const { chat, model, at, unsaved } = await startUndoChat({ files: { "a.txt": source } });
    const remark = "A long remark. ".repeat(40);
    comment(chat, at("a.txt"), [1, 2], remark);
    unsaved.set(at("a.txt"), `typed\n${source}`);
    const { turnId } = await chat.turn("Please");
    expect(lastMessage(model)).toMatch(/"a.txt:3"[^]*with unsaved edits/);
    await chat.thread.rewind(turnId, { conversation: true });
    expect(chat.thread.draft.attachments).toMatchObject([
      { label: "a.txt:3", path: at("a.txt"), remark, text: "two" },
    ]);
  });
});

describe("a review", () => {
  const review = async ({ chat, model }, reply) => {
    model.script(reply);
    await chat.thread.review({ type: "custom", instructions: "Look" });
    await chat.idle();
  };

  test("names a thread that it begins, the same in the panel and in History, and no other", async () => {
    const started = await startUndoChat();
    const { chat, session } = started;
    await review(started, verdict("Fine."));
    await expect.poll(() => chat.view.title).toBe("Review: Look");
    expect((await session.history.page({ query: "" })).entries).toMatchObject([{ title: "Review: Look" }]);

    await chat.thread.rename("Mine");
    await review(started, verdict("Fine."));
    expect(chat.view.title).toBe("Mine");
  });

  test("has findings that are fixed once at their present lines, or dismissed, and stay so", async () => {
    const started = await startUndoChat({ files: { "src/a b.txt": source } });
    const { chat, model, sandbox, at, close } = started;
    await review(
      started,
      verdict(
        "Two bugs.",
        ["Use *args and *kw", "Body", "src/a b.txt", 2, 3],
        ["Other", "", at("missing"), 1, 1],
        ["Third", "", "x", 1, 1],
      ),
    );
    await chat.until(() => chat.thread.findings.all.length);
    const [first, second] = chat.rowsOf("review")[0].findings;
    expect(first).toMatchObject({
      title: "Use *args and *kw",
      path: at("src/a b.txt"),
      first: 2,
      last: 3,
      state: "open",
    });
    expect(await chat.thread.transcript.toMarkdown()).toContain(
      "- **Use \\*args and \\*kw** (src/a b.txt:2-3)",
    );

    sandbox.write({ "src/a b.txt": `zero\n${source}` });
    await Promise.all([
      chat.thread.findings.fix(first.id),
      chat.thread.findings.fix(first.id),
      chat.thread.findings.dismiss(second.id),
    ]);
    await chat.idle();
    expect([model.requests.length, copiesOf(model.last, "src/a b.txt:3-4: Use *args and *kw\nBody")]).toEqual(
      [2, 1],
    );
    await close();
    const again = await (await openSession(sandbox)).show(chat.key);
    expect(again.rowsOf("review")[0].findings.map(({ state }) => state)).toEqual([
      "sent",
      "dismissed",
      "open",
    ]);
  });

  test.for([
    ["stopped", () => waitFor(gate()), "stopped"],
    ["refused", () => httpError(400, { message: "No" }), "failed"],
    ["left unanswered", () => [], "failed"],
  ])("that is %s says so once, also after a reload", async ([, reply, status]) => {
    const { chat, model, sandbox, close } = await startUndoChat();
    model.script(reply());
    await chat.thread.review({ type: "uncommittedChanges" });
    await expect.poll(() => model.requests.length).toBe(1);
    if (status === "stopped") await chat.thread.stop();
    await chat.idle();
    const expected = [{ kind: "note" }, { kind: "turn", status }];
    expect(chat.rows).toMatchObject(expected);
    await close();
    expect((await (await openSession(sandbox)).show(chat.key)).rows).toMatchObject(expected);
  });
});

describe("a plan", () => {
  async function planned() {
    const started = await startUndoChat();
    await started.chat.thread.setOptions({ plan: true });
    started.model.script(say("<proposed_plan>\n# Shed\n1. Sand\n2. Paint\n</proposed_plan>"));
    await started.chat.turn("Plan it");
    const { id } = started.chat.rowsOf("plan")[0];
    return {
      ...started,
      id,
      plans: started.chat.thread.plans,
      file: await started.chat.thread.plans.document(id),
    };
  }

  test("is not sent again if its document is unchanged", async () => {
    const { plans, id, file, session, chat } = await planned();
    expect(planAt(session.store, file)).toEqual({ key: chat.key, id });
    expect((await plans.request(id, "here")).text).toBe("Implement this plan.");
  });

  test("goes to a fresh thread with the user's edits and comments, and leaves the rest of the draft", async () => {
    const { plans, id, file, chat, model, show } = await planned();
    writeFileSync(file, "# Shed\n1. Sand\n2. Paint it red\n");
    expect(readFileSync(await plans.document(id), "utf8")).toContain("red");
    comment(chat, file, [1, 2], "By hand");
    chat.thread.draft.attach({ kind: "diff", label: "Git diff" });
    const fresh = await show(await chat.thread.sibling());
    await fresh.thread.submit(await plans.request(id, "elsewhere")).finished;
    expect(lastMessage(model)).toMatch(
      /^Implement this plan: Shed\n\n# Shed\n1. Sand\n2. Paint it red[^]*"By hand"[^]*\n1. Sand\n/,
    );
    expect([copiesOf(model.last, "Plan it"), fresh.view.options.plan]).toEqual([0, false]);
    expect(chat.view.attachments).toMatchObject([{ kind: "diff" }]);
  });
});

describe("a commit", () => {
  async function changed(options) {
    const files = { "a.txt": source, "AGENTS.md": "RULE_OF_THE_HOUSE", ".env": "KEY=old\n" };
    const started = await startUndoChat({ files, ...options });
    initRepository(started.sandbox.workspace, "chore(deps): begin");
    started.model.script(patch(...edit("a.txt", "two", "TWO"), ...edit(".env", "KEY=old", "KEY=secret")));
    await started.chat.turn("TALK_OF_THE_THREAD");
    const drafted = ({ chat } = started) => chat.until(() => !chat.view.commit.drafting && chat.view.commit);
    return {
      ...started,
      drafted,
      commit: started.chat.thread.commit,
      git: (...args) => askGit(started.sandbox.workspace, ...args),
    };
  }

  test("is drafted from the diff and the log by a small request that leaves nothing behind", async () => {
    const { chat, model, session, commit, drafted, git } = await changed({ tables: askingMcpServer });
    model.script(say("```\nfix(a): shout\n\n#1 stays\n```"));
    await Promise.all([commit.begin(), commit.begin()]);
    expect(await drafted()).toMatchObject({
      message: "fix(a): shout\n\n#1 stays",
      names: [".env", "a.txt"],
      destination: "main",
    });
    const request = JSON.stringify(model.last);
    for (const text of ["chore(deps): begin", "+TWO"]) expect(request).toContain(text);
    for (const text of ["secret", "TALK_OF", "RULE_OF", "mcp__asker", "exec_command(args"]) {
      expect([text, request.includes(text)]).toEqual([text, false]);
      expect(JSON.stringify(model.requests[1]), "an ordinary request has it").toContain(text);
    }
    expect(request.length).toBeLessThan(JSON.stringify(model.requests[0]).length / 3);
    expect([model.requests.length, git("rev-list", "--count", "HEAD")]).toEqual([3, "1"]);

    await Promise.all([commit.confirm("fix(a): edited\n\n#1 stays"), commit.confirm("Twice")]);
    expect(git("log", "--format=%B")).toBe("fix(a): edited\n\n#1 stays\n\nchore(deps): begin\n");
    expect(chat.view).toMatchObject({
      commit: null,
      review: null,
      remarks: [{ text: expect.stringMatching(/^Committed \w{7}: fix\(a\): edited$/) }],
    });
    await chat.turn();
    expect([
      copiesOf(model.last, "fix(a)"),
      (await session.history.page({ query: "", archived: false })).entries.length,
    ]).toEqual([0, 1]);
    await expect(commit.begin()).rejects.toThrow("nothing to commit");
  });

  test("keeps a typed message through a draft, a failed hook and a reload", async () => {
    const { chat, model, sandbox, commit, close } = await changed();
    model.script(waitFor(gate()));
    await commit.begin();
    await expect.poll(() => model.requests.length).toBe(3);
    await commit.begin("Given");
    await chat.until(() => !chat.view.commit.drafting);
    expect(chat.view.commit.message).toBe("Given");
    commit.setMessage("Mine");
    writeHook(sandbox.workspace, "pre-commit", "echo lint says no; exit 1");
    await commit.confirm("Mine");
    expect(chat.view.commit).toMatchObject({
      step: "ready",
      message: "Mine",
      drafting: false,
      problem: { output: "lint says no\n" },
    });
    await close();

    const again = await (await openSession(sandbox)).show(chat.key);
    await again.thread.commit.begin();
    expect([again.view.commit.message, model.requests.length]).toEqual(["Mine", 3]);
  });

  test("waits with its draft for the user's choices, and goes on if the model fails", async () => {
    const { chat, model, sandbox, commit, drafted, at } = await changed();
    sandbox.write({ "a.txt": source.replace("two", "TWO, and mine") });
    await commit.begin();
    await commit.confirm("Too early");
    expect([chat.view.commit.problem.title, model.requests.length]).toEqual([
      expect.stringMatching(/^Choose/),
      2,
    ]);
    model.script(httpError(400, { message: "No" }));
    await commit.choose(at("a.txt"), "asWritten");
    expect((await drafted()).problem.title).toMatch(/^No message was drafted/);
    expect(copiesOf(model.last, "and mine")).toBe(0);
    await commit.confirm("By hand");
    expect(filesIn(sandbox.workspace)["a.txt"]).toBe(source.replace("two", "TWO"));
  });

  test("goes on to a nested repository, and is refused during a turn or without Git", async () => {
    const { chat, model, at } = await startUndoChat({ files: { "x/a": "1\n", "y/a": "1\n", loose: "1\n" } });
    const { commit } = chat.thread;
    model.script(patch(...edit("loose", 1, 2)));
    await chat.turn();
    await expect(commit.begin()).rejects.toThrow("not in a Git repository");
    for (const name of ["x", "y"]) initRepository(at(name));
    const rest = gate();
    model.script(run("echo 2 | tee x/a y/a"), [waitFor(rest), say("Done")]);
    await chat.send("Both");
    await expect(commit.begin()).rejects.toThrow("still at work");
    rest.open();
    await chat.idle();

    await commit.begin("Given");
    await commit.confirm("Given");
    await chat.until(() => chat.view.commit?.destination === "y, main");
    await commit.confirm("Second");
    expect(["x", "y"].map((name) => filesIn(at(name)))).toEqual([{ a: "2\n" }, { a: "2\n" }]);
  });
});
