import { rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { copiesOf, run, say } from "../../support/scriptedModel.mjs";
import { startRepository, textIn } from "../../support/worktrees";

const skill = (name, body) => `---\nname: ${name}\ndescription: About ${body}\n---\nDo ${body}.\n`;
const counts = (model, ...texts) => texts.map((text) => copiesOf(model.last, text));
const changesOf = (chat) => chat.rowsOf("user").at(-1).synced?.changes ?? [];

test("instructions, pins and skills come from the worktree, and memory from the folder", async () => {
  const { model, workspace, session, settings, newWorktree } = await startRepository(
    {
      "AGENTS.md": "Folder's agents\n",
      "app/SOUL.md": "Folder's soul\n",
      "app/notes.md": "Folder's notes\n",
      "app/pinned": "Folder's pin\n",
      "app/.agents/skills/own/SKILL.md": skill("own", "Folder's skill"),
    },
    { subfolder: "app" },
  );
  settings.user = { contextFiles: [path.join(workspace, "app/notes.md")], skillRoots: [] };
  await session.checkout.context.remember("Remembered note");
  const { chat, write } = await newWorktree();
  write({
    "../AGENTS.md": "Own agents\n",
    "SOUL.md": "Own soul\n",
    "notes.md": "Own notes\n",
    pinned: "Own pin\n",
    ".agents/skills/own/SKILL.md": skill("own", "own skill"),
  });
  await chat.thread.context.pin(path.join(workspace, "app/pinned"));
  await chat.turn("Use $own.");
  expect(
    counts(model, "Own agents", "Own soul", "Own notes", "Own pin", "Do own skill", "Remembered note"),
  ).toEqual([1, 1, 1, 1, 1, 1]);
  expect(JSON.stringify(model.last)).not.toContain("Folder's");
  expect(JSON.stringify(model.requests)).not.toContain(workspace);
});

test("each checkout has only its own copy of an extra skill root, and all have the user's", async () => {
  const { model, sandbox, workspace, settings, show, newWorktree } = await startRepository({
    "tools/deploy/SKILL.md": skill("deploy", "the folder's way"),
    "../home/mine/greet/SKILL.md": skill("greet", "greeting"),
  });
  const mine = path.join(workspace, "../home/mine");
  Object.assign(settings, { skillRoots: ["tools"], user: { contextFiles: [], skillRoots: [mine] } });
  const inFolder = await show();
  await inFolder.turn();
  const [first, second] = [await newWorktree(), await newWorktree()];
  first.write({ "tools/deploy/SKILL.md": skill("deploy", "the first way") });
  second.write({ "tools/deploy/SKILL.md": skill("deploy", "the second way") });
  sandbox.write({ "tools/later/SKILL.md": skill("later", "later") });

  const roots = [first.top, second.top, workspace];
  for (const [index, chat] of [first.chat, second.chat, inFolder].entries()) {
    await chat.turn("Use $deploy and $greet.");
    const only = roots.map((_, each) => Number(each === index));
    expect(counts(model, "Do the first way", "Do the second way", "Do the folder's way")).toEqual(only);
    expect(roots.map((root) => Number(JSON.stringify(model.last).includes(root)))).toEqual(only);
    expect(counts(model, "Do greeting")).toEqual([1]);
    const names = (await chat.thread.context.skills()).map(({ name }) => name);
    expect(names.filter((name) => ["deploy", "later"].includes(name))).toEqual(
      index === 2 ? ["deploy", "later"] : ["deploy"],
    );
  }
});

test("what is excluded or added for the folder is so in every checkout", async () => {
  const { model, workspace, show, newWorktree } = await startRepository({
    "SOUL.md": "The soul\n",
    "MEMORY.md": "The memory\n",
    "CLAUDE.md": "The rules\n",
  });
  const [inFolder, { chat, top }] = [await show(), await newWorktree()];
  await inFolder.thread.context.change(path.join(workspace, "SOUL.md"), "excludeForFolder");
  await chat.thread.context.change(path.join(top, "MEMORY.md"), "excludeForFolder");
  await chat.thread.context.change(path.join(top, "CLAUDE.md"), "add");
  for (const each of [inFolder, chat]) {
    await each.turn();
    expect(counts(model, "The soul", "The memory", "The rules")).toEqual([0, 0, 1]);
  }
  await chat.thread.context.change(path.join(top, "SOUL.md"), "include");
  await inFolder.turn();
  expect(counts(model, "The soul")).toEqual([1]);
});

test("instructions that Git ignores come along, and one that the worktree lacks is reported once", async () => {
  const { model, sandbox, settings, newWorktree } = await startRepository({
    ".gitignore": "AGENTS.override.md\n.codex/\n.agents/\nprivate.md\nSOUL.md\n",
    ".worktreeinclude": "!SOUL.md\n",
  });
  sandbox.write({
    "AGENTS.override.md": "Personal agents\n",
    ".codex/config.toml": 'developer_instructions = "Project config"\n',
    ".agents/context/a.md": "Personal context\n",
    "private.md": "Private\n",
    "SOUL.md": "Soul\n",
  });
  settings.contextFiles = [...settings.contextFiles, "private.md"];
  const { chat } = await newWorktree();
  await chat.turn();
  expect(counts(model, "Personal agents", "Project config", "Personal context")).toEqual([1, 1, 1]);
  const reason = expect.stringContaining("the folder has it and this worktree does not");
  expect(changesOf(chat).filter(({ change }) => change === "leftOut")).toMatchObject([
    { label: "SOUL.md", reason },
    { label: "private.md", reason },
  ]);
  await chat.turn();
  expect(changesOf(chat)).toEqual([]);
});

test("a move either way sends no context twice, and leaves none stale", async () => {
  const { model, sandbox, workspace, session, show } = await startRepository(
    {
      "AGENTS.md": "Top agents\n",
      "CLAUDE.md": "Top rules\n",
      "app/SOUL.md": "The soul\n",
      "app/MEMORY.md": "Unwanted\n",
      "app/pinned": "The pin\n",
      "app/.agents/skills/own/SKILL.md": skill("own", "the skill"),
    },
    { subfolder: "app" },
  );
  let chat = await show();
  await chat.thread.context.pin(path.join(workspace, "app/pinned"));
  await chat.thread.context.change(path.join(workspace, "CLAUDE.md"), "add");
  await chat.thread.context.change(path.join(workspace, "app/MEMORY.md"), "excludeForThread");
  await chat.turn("Use $own.");
  const once = ["The soul", "The pin", "Do the skill"];

  await session.worktrees.moveIn(chat.thread);
  chat = await show(chat.key);
  await chat.turn();
  expect([counts(model, ...once, "Unwanted"), changesOf(chat)]).toEqual([[1, 1, 1, 0], []]);
  // A file above the folder is named by its whole path, so it comes again, in place of the old one.
  expect(counts(model, "Top rules", `it is now "${chat.thread.checkout.own(workspace)}/CLAUDE.md"`)).toEqual([
    2, 1,
  ]);
  sandbox.write({ "app/pinned": "Folder's new pin\n" });
  model.script(run("echo New soul > SOUL.md"), say("Done."));
  await chat.turn();
  expect(counts(model, "Folder's new pin")).toEqual([0]);
  await chat.turn();
  const [newSouls] = counts(model, "New soul");

  await session.worktrees.moveOut(chat.thread);
  chat = await show(chat.key);
  await chat.turn();
  expect(counts(model, ...once, "Unwanted", "New soul", "Folder's new pin")).toEqual([
    1,
    1,
    1,
    0,
    newSouls,
    1,
  ]);
  expect(changesOf(chat)).toMatchObject([{ label: "pinned", change: "changed" }]);
});

test("a worktree's broken config blocks only its own threads", async () => {
  const { session, show, newWorktree } = await startRepository({ a: "" });
  const inFolder = await show();
  await inFolder.turn();
  const { chat, top, write } = await newWorktree();
  write({ ".codex/config.toml": "model = \n" });
  await chat.send("Go.");
  await chat.idle();
  expect(chat.view.outbox).toMatchObject([{ state: "held" }]);
  expect(session.notices.under(chat.thread.checkout.config)).toMatchObject([
    { blocking: true, text: expect.stringContaining(top) },
  ]);
  expect(session.notices.all.filter(({ blocking }) => blocking)).toEqual([]);
  await inFolder.turn();
  rmSync(path.join(top, ".codex"), { recursive: true });
  await chat.retry();
  await chat.idle();
  expect(chat.view.outbox).toEqual([]);
});

test("a hook in the project's config is offered for trust in a worktree, and then runs there", async () => {
  const hook = '[[hooks.UserPromptSubmit]]\nhooks = [{ type = "command", command = "echo ran >> hooked" }]\n';
  const { session, newWorktree } = await startRepository({ ".codex/config.toml": hook });
  const { chat, top } = await newWorktree();
  await chat.turn();
  await session.hooks.refresh();
  expect(session.hooks.view).toMatchObject([{ action: "echo ran >> hooked" }]);
  for (const { id } of session.hooks.view) await session.hooks.trust(id);
  await chat.turn();
  expect(textIn(top, "hooked")).toBe("ran\n");
});

test("commands get the worktree's own tools where it has them, and its setup never gets the folder's", async () => {
  const { model, sandbox, workspace, settings, newWorktree } = await startRepository({
    ".gitignore": ".venv\nseen\n",
    "src/a": "",
  });
  sandbox.write({ ".venv/pyvenv.cfg": "", ".venv/bin/python": "" });
  settings.terminal = {
    python: `${workspace}/.venv/bin/python`,
    user: { PYTHONPATH: `${workspace}/src:/opt` },
  };
  const command = 'echo "$VIRTUAL_ENV $PYTHONPATH" > seen';
  settings.worktreeSetup = { command, fromWorkspace: false };
  const { chat, top, write } = await newWorktree();
  await chat.turn();
  expect(textIn(top, "seen")).toBe(`${top}/.venv ${top}/src:/opt\n`);

  const seen = async () => {
    model.script(run(command), say("Done."));
    await chat.turn();
    return textIn(top, "seen");
  };
  expect(await seen()).toBe(`${workspace}/.venv ${top}/src:/opt\n`);
  write({ ".venv/pyvenv.cfg": "", ".venv/bin/python": "" });
  expect(await seen()).toBe(`${top}/.venv ${top}/src:/opt\n`);
});
