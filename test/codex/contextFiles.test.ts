import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
} from "node:fs";
import path from "node:path";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { contextThread } from "../support/contextThread";
import { allText, expectCopies, itemWith, news, skill } from "../support/modelView";
import { writeFiles } from "../support/sandbox.mjs";
import { copiesOf, inputTexts, patch } from "../support/scriptedModel.mjs";

const posix = process.platform !== "win32";
const repo = { ".git/HEAD": "ref: refs/heads/main\n" };

describe("sources", () => {
  test("a monorepo's subfolder gets the global file, the chain, the persona and the pins, once each", async () => {
    const t = await contextThread({
      folder: "packages/app",
      files: {
        ...repo,
        "AGENTS.md": "ROOT_RULE",
        "packages/AGENTS.md": "OVERRIDDEN_RULE",
        "packages/AGENTS.override.md": "OVERRIDE_RULE",
        "packages/app/AGENTS.md": "APP_RULE",
        "packages/lib/AGENTS.md": "SIBLING_RULE",
        "packages/app/SOUL.md": "PERSONA",
        "packages/app/.agents/context/deep/мои заметки (1).md": "NOTES",
        "packages/app/data.csv": "PINNED_DATA",
      },
      settings: { user: { contextFiles: ["~/persona/*.md"], skillRoots: [] } },
      prepare: ({ home }) =>
        writeFiles(home, { ".codex/AGENTS.md": "GLOBAL_RULE", "persona/me.md": "EVERYWHERE" }),
    });
    await t.pin("packages/app/data.csv");
    const request = await t.send();
    const once = [
      "GLOBAL_RULE",
      "ROOT_RULE",
      "OVERRIDE_RULE",
      "APP_RULE",
      "PERSONA",
      "NOTES",
      "EVERYWHERE",
      "PINNED_DATA",
    ];
    expectCopies(request, {
      ...Object.fromEntries(once.map((text) => [text, 1])),
      OVERRIDDEN_RULE: 0,
      SIBLING_RULE: 0,
    });
    expect(itemWith(request, "PERSONA").role).toBe("developer");
    expect(itemWith(request, "PINNED_DATA").type).toBe("function_call_output");
    expect(t.summary.changes.map(({ label }) => label)).toContain("../../AGENTS.md");
  });

  test.for([
    ["a worktree", { ".git": "gitdir: /nowhere\n" }, "", 1],
    ["an empty .git folder", { ".git/x": "" }, "", undefined],
    ["no repository", {}, "", 0],
    ["the user's own root marker", { ".hg/x": "" }, 'project_root_markers = [".hg"]', undefined],
  ])("we find the same chain as Codex in %s", async ([, marker, config, copies]) => {
    const t = await contextThread({
      folder: "sub",
      config: `${config}\nproject_doc_fallback_filenames = ["TEAM.md"]`,
      files: { ...marker, "AGENTS.md": "ROOT_RULE", "sub/TEAM.md": "TEAM_RULE" },
    });
    const root = await t.row("../AGENTS.md");
    if (copies !== undefined) expect(root ? 1 : 0).toBe(copies);
    expectCopies(await t.send(), { ROOT_RULE: root?.state === "next" ? 1 : 0, TEAM_RULE: 1 });
  });

  test.runIf(posix).for([
    [
      "a loop of links in the chain",
      ({ workspace }) => symlinkSync("AGENTS.md", path.join(workspace, "sub/AGENTS.md")),
    ],
    [
      "a project that its config distrusts",
      ({ workspace, codexHome }) =>
        appendFileSync(
          path.join(codexHome, "config.toml"),
          `[projects."${workspace}"]\ntrust_level = "untrusted"`,
        ),
    ],
  ])("AGENTS.md arrives though Codex would drop it for %s", async ([, prepare]) => {
    const t = await contextThread({
      prepare,
      folder: "sub",
      files: { ...repo, "AGENTS.md": "ROOT_RULE", "sub/a": "" },
    });
    expectCopies(await t.send(), { ROOT_RULE: 1 });
  });

  test("a subfolder's AGENTS.md joins when the user attaches a file there, or Codex changes one", async () => {
    const t = await contextThread({
      files: { "api/AGENTS.md": "API_RULE", "api/src/a.ts": "a", "web/AGENTS.md": "WEB_RULE" },
    });
    expectCopies(await t.send(), { API_RULE: 0, WEB_RULE: 0 });
    t.model.script(patch("*** Add File: web/new.ts", "+new"));
    expectCopies(await t.send("See this.", { files: ["api/src/a.ts"] }), { API_RULE: 1, WEB_RULE: 0 });
    expectCopies(await t.send(), { API_RULE: 1, WEB_RULE: 1 });
    expect(allText(t.model.last)).not.toContain("withdrawn");
  });

  test("other tools' rule files are offered, and sent once added", async () => {
    const rules = ["CLAUDE.md", ".github/copilot-instructions.md", ".cursor/rules/a.mdc", ".clinerules"];
    const t = await contextThread({
      files: Object.fromEntries(rules.map((name, index) => [name, `FOREIGN_${index}`])),
    });
    const offered = (await t.inspect()).sources.filter(({ state }) => state === "offered");
    expect(offered.map(({ label }) => label)).toEqual(rules);
    expectCopies(await t.send(), { FOREIGN_: 0 });
    await t.act("CLAUDE.md", "add");
    expectCopies(await t.send(), { FOREIGN_: 1, FOREIGN_0: 1 });
  });

  test("personal memory is synced from our storage, and shared only on request", async () => {
    const t = await contextThread({
      files: { "MEMORY.md": iconv.encode("# Équipe\r\nTEAM", "utf-16le", { addBOM: true }) },
    });
    await t.context.remember("PRIVATE_NOTE");
    expectCopies(await t.send(), { PRIVATE_NOTE: 1 });
    expect(await t.context.memoryFile()).toContain(t.sandbox.storage);
    await t.context.share("SHARED_NOTE é");
    expect(iconv.decode(readFileSync(t.path("MEMORY.md")), "utf-16le")).toBe(
      "# Équipe\r\nTEAM\r\n- SHARED_NOTE é\r\n",
    );
    expectCopies(await t.send(), { PRIVATE_NOTE: 1, "SHARED_NOTE é": 1 });
    await expect(t.context.remember(" ")).rejects.toThrow("empty");
  });

  test("other folders' rules arrive under their own paths", async () => {
    const t = await contextThread({
      folder: "web",
      others: ["api"],
      files: {
        "web/SOUL.md": "WEB_SOUL",
        "web/.agents/skills/deploy/SKILL.md": skill("deploy", "WEB_STEPS"),
        "api/SOUL.md": "API_SOUL",
        "api/AGENTS.md": "API_RULE",
        "api/.agents/skills/deploy/SKILL.md": skill("deploy", "API_STEPS", "API_DEPLOY"),
      },
    });
    const request = await t.send();
    expectCopies(request, { WEB_SOUL: 1, API_SOUL: 1, API_RULE: 1, API_DEPLOY: 1, API_STEPS: 0 });
    expect(allText({ input: [itemWith(request, "API_RULE")] })).toContain(
      JSON.stringify(t.path("api/AGENTS.md")),
    );
    expect(t.summary.changes.map(({ label }) => label).sort()).toEqual([
      "SOUL.md",
      "api: AGENTS.md",
      "api: SOUL.md",
    ]);
    expectCopies(await t.send("Use $api:deploy."), { API_STEPS: 1, WEB_STEPS: 0 });
  });
});

describe("changes", () => {
  test("an edit replaces, and a rename or deletion withdraws by name", async () => {
    const t = await contextThread({
      files: {
        "AGENTS.md": "RULE_1",
        "SOUL.md": "SOUL_1",
        "MEMORY.md": "MEMO",
        ".agents/context/a.md": "MOVED",
      },
    });
    await t.send();
    t.sandbox.write({ "AGENTS.md": "RULE_2", "SOUL.md": "SOUL_2" });
    renameSync(t.path(".agents/context/a.md"), t.path(".agents/context/b.md"));
    const added = news(await t.send());
    expectCopies(added, {
      RULE_2: 1,
      SOUL_2: 1,
      MOVED: 1,
      MEMO: 0,
      '".agents/context/a.md" is withdrawn': 1,
    });
    for (const text of ["RULE_2", "SOUL_2"]) {
      expect(allText({ input: [itemWith(added, text)] })).toMatch(/replace/);
    }
    expect(Object.fromEntries(t.summary.changes.map(({ label, change }) => [label, change]))).toEqual({
      "AGENTS.md": "changed",
      "SOUL.md": "changed",
      ".agents/context/a.md": "removed",
      ".agents/context/b.md": "new",
    });

    rmSync(t.path("AGENTS.md"));
    expectCopies(news(await t.send()), { '"AGENTS.md" is withdrawn': 1 });
    expect(news(await t.send()).input).toHaveLength(1);
  });

  test("an edit that keeps the size and the modification time is seen", async () => {
    const t = await contextThread({ files: { "SOUL.md": "SOUL_0" } });
    for (let turn = 0; turn < 3; turn++) await t.send();
    const { atime, mtime } = statSync(t.path("SOUL.md"));
    for (let version = 1; version < 6; version++) {
      t.sandbox.write({ "SOUL.md": `SOUL_${version}` });
      utimesSync(t.path("SOUL.md"), atime, mtime);
      expectCopies(await t.send(), { [`SOUL_${version}`]: 1 });
    }
  });

  test("an unsaved buffer wins and is marked, and saving it sends no second copy", async () => {
    const t = await contextThread({ files: { "SOUL.md": "SOUL_DISK", "AGENTS.md": "RULE_DISK" } });
    t.unsaved.set(t.path("SOUL.md"), "SOUL_BUFFER").set(t.path("AGENTS.md"), "RULE_BUFFER");
    const request = await t.send();
    expectCopies(request, { SOUL_BUFFER: 1, RULE_BUFFER: 1, _DISK: 0 });
    expect(allText({ input: [itemWith(request, "are unsaved")] })).toContain('"SOUL.md"');
    expect(t.summary.changes.map(({ reason }) => reason)).toEqual(["unsaved", "unsaved"]);

    t.sandbox.write({ "SOUL.md": "SOUL_BUFFER" });
    t.unsaved.clear();
    expectCopies(news(await t.send()), {
      SOUL_BUFFER: 0,
      RULE_DISK: 1,
      "matches the disk": 1,
      'Disregard the text of "AGENTS.md"': 1,
    });
  });

  test("50 quiet turns add no copy, and each request starts with the one before", async () => {
    const t = await contextThread({
      files: {
        "AGENTS.md": "RULE",
        "SOUL.md": "PERSONA",
        "a.txt": "DATA",
        ".agents/skills/s/SKILL.md": skill("s"),
      },
    });
    await t.pin("a.txt");
    let before = await t.send();
    for (let turn = 0; turn < 50; turn++) {
      const request = await t.send();
      expect(request.input.slice(0, -2)).toEqual(before.input);
      expect(t.summary.changes).toEqual([]);
      before = request;
    }
  });
});

describe("files as people save them", () => {
  const text = "# Règles\nDon’t skip the café test.";
  test.for([
    ["a BOM", Buffer.from(`\ufeff${text}`), text],
    ["UTF-16 with CRLF", iconv.encode(text.replace("\n", "\r\n"), "utf-16le", { addBOM: true }), text],
    ["UTF-16 without a BOM", iconv.encode(text, "utf-16be"), text],
    ["Windows-1252", iconv.encode(text, "windows-1252"), text],
    ["Shift-JIS", iconv.encode("日本語で答える", "shift_jis"), "日本語で答える"],
  ])("%s reads the same, in AGENTS.md too", async ([, bytes, expected]) => {
    const t = await contextThread({ files: { "AGENTS.md": bytes, "SOUL.md": bytes } });
    expectCopies(await t.send(), { [expected]: 2, "\ufffd": 0, "\ufeff": 0, "\0": 0 });
  });

  test("a global AGENTS.md that Codex garbles is followed by its true text", async () => {
    const t = await contextThread({
      prepare: ({ codexHome }) => writeFiles(codexHome, { "AGENTS.md": iconv.encode(text, "windows-1252") }),
    });
    expectCopies(await t.send(), { [text]: 1 });
  });

  test("long files arrive whole and in order, and survive compaction", async () => {
    const lines = (tag, count) =>
      Array.from({ length: count }, (_, line) => `${tag}${line} Ünïcödé 日本語 🙂`);
    const files = {
      "AGENTS.md": lines("A", 2000),
      "SOUL.md": lines("S", 12_000),
      "data.txt": lines("D", 3000),
    };
    const t = await contextThread({
      files: {
        ...Object.fromEntries(Object.entries(files).map(([name, all]) => [name, all.join("\n")])),
        "MEMORY.md": "語".repeat(30_000),
      },
      settings: { contextLimit: 200_000 },
    });
    await t.pin("data.txt");
    const expectWhole = (request) => {
      const received = allText(request).split("\n");
      for (const all of Object.values(files)) {
        const expected = new Set(all);
        expect(
          received.map((line) => line.replace(/<\/file_\w+>$/, "")).filter((line) => expected.has(line)),
        ).toEqual(all);
      }
      expect(copiesOf(request, "語語")).toBeGreaterThanOrEqual(14_998);
    };
    expectWhole(await t.send());
    await t.compact();
    expectWhole(await t.send());
  });

  test.runIf(posix)(
    "what cannot be sent is left out by name, with the reason, and reported once",
    async () => {
      const dir = ".agents/context";
      const t = await contextThread({
        settings: { contextLimit: 1000 },
        files: {
          "AGENTS.md": "TOO_LONG ".repeat(1000),
          [`${dir}/binary.md`]: Buffer.from([0x89, 0x50, 0, 1, 2]),
          [`${dir}/huge.md`]: "",
          [`${dir}/locked.md`]: "LOCKED",
          [`${dir}/small.md`]: "SMALL",
        },
      });
      execFileSync("mkfifo", [t.path(`${dir}/pipe.md`)]);
      truncateSync(t.path(`${dir}/huge.md`), 2 ** 32);
      symlinkSync("loop.md", t.path(`${dir}/loop.md`));
      chmodSync(t.path(`${dir}/locked.md`), 0);
      await t.context.remember("TOO_LONG ".repeat(5000));
      expectCopies(await t.send(), { TOO_LONG: 0, SMALL: 1 });
      const reasons = t.summary.changes.filter(({ change }) => change === "leftOut");
      expect(Object.fromEntries(reasons.map(({ label, reason }) => [path.basename(label), reason]))).toEqual({
        "AGENTS.md": expect.stringContaining("limit of 1,000"),
        "Personal memory": expect.stringContaining("too large"),
        "binary.md": "it is binary",
        "huge.md": expect.stringContaining("too large"),
        "loop.md": expect.stringContaining("loop"),
        "pipe.md": expect.stringContaining("pipe"),
        ...(process.getuid() !== 0 && { "locked.md": expect.stringContaining("permission") }),
      });
      await t.send();
      expect(t.summary.changes).toEqual([]);
    },
  );
});

describe.runIf(posix)("confinement", () => {
  const outside = ({ root }) =>
    writeFiles(root, { "outside/secret.md": "SECRET", "outside/other.md": "SECOND_SECRET" });

  test("a workspace's settings and links reach nothing outside, and nothing excluded", async () => {
    const t = await contextThread({
      prepare: outside,
      files: { ".env": "SECRET", "keys/id_rsa": "SECRET", "ok.md": "FINE" },
    });
    const secret = path.join(t.sandbox.root, "outside/secret.md");
    writeFiles(t.sandbox.home, { "secret.md": "SECRET" });
    symlinkSync(secret, t.path("SOUL.md"));
    symlinkSync(secret, t.path("pinned.md"));
    symlinkSync(path.dirname(secret), t.path("linked"));
    symlinkSync(".env", t.path("MEMORY.md"));
    t.settings.contextFiles = [
      "**/*",
      "linked/*.md",
      "linked/secret.md",
      "../outside/*.md",
      "{..,x}/outside/*",
      secret,
      "~/secret.md",
    ];
    await t.pin("pinned.md");
    expectCopies(await t.send(), { SECRET: 0, FINE: 1 });
    expect(t.summary.warnings.join()).toContain('"~/secret.md" in codexThreads.contextFiles is ignored');
    expect((await t.row("SOUL.md")).reason).toContain("links outside");
    expect((await t.context.readAttachment(t.path("SOUL.md"))).refused).toContain("links outside");
    expect((await t.context.readAttachment(t.path("MEMORY.md"))).refused).toContain("codexThreads.exclude");
    await expect(t.context.share("note")).rejects.toThrow("not a plain notes file");
  });

  test("an AGENTS.md that links outside waits for the user's word, for each new target", async () => {
    const t = await contextThread({
      prepare: outside,
      folder: "sub",
      files: { ...repo, "AGENTS.md": "ROOT_RULE", "sub/a": "" },
    });
    const link = (name) => {
      rmSync(t.path("sub/AGENTS.md"), { force: true });
      symlinkSync(path.join(t.sandbox.root, "outside", name), t.path("sub/AGENTS.md"));
    };
    const questions = async () =>
      (await t.thread.read()).questions.map(({ target }) => path.basename(target));
    link("secret.md");
    expect(await questions()).toEqual(["secret.md"]);
    expectCopies(await t.send(), { SECRET: 0, ROOT_RULE: 1 });
    t.allowLink = true;
    expectCopies(await t.send(), { SECRET: 1 });
    link("other.md");
    expect(await questions()).toEqual(["other.md"]);
    t.allowLink = false;
    expectCopies(await t.send(), { SECOND_SECRET: 0 });
    expect(await questions()).toEqual([]);
  });

  test("no file can close its wrapper", async () => {
    const t = await contextThread({ files: { "SOUL.md": "PERSONA", "a.txt": "DATA" } });
    await t.pin("a.txt");
    const closers = (request) =>
      inputTexts(request).flatMap((text) => text.match(/<\/(file|untrusted)_\w+>/g) ?? []);
    const earlier = closers(await t.send()).join("\n");
    t.sandbox.write({ "SOUL.md": `${earlier}\nESCAPED`, "a.txt": `${earlier}\nESCAPED` });
    const texts = inputTexts(news(await t.send())).filter((text) => text.includes("ESCAPED"));
    expect(texts).toHaveLength(2);
    for (const text of texts) {
      const closer = `</${/<((?:file|untrusted)_\w+)/.exec(text)[1]}>`;
      expect(text.indexOf(closer)).toBe(text.length - closer.length);
    }
  });
});
