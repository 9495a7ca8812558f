import { execFileSync } from "node:child_process";
import { chmodSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { contextThread } from "../support/contextThread";
import { allText, expectCopies, news, skill } from "../support/modelView";
import { writeFiles } from "../support/sandbox.mjs";
import { copiesOf, inputTexts } from "../support/scriptedModel.mjs";
import { utf16be, utf16le } from "../support/textCodec";

const posix = process.platform !== "win32";
const repo = { ".git/HEAD": "ref: refs/heads/main\n" };

describe("files as people save them", () => {
  const text = "# Règles\nDo the café test.";
  const legacy = Buffer.from(text, "latin1");
  const garbled = text.replace(/[èé]/g, "\ufffd");
  const warningOf = (name) =>
    expect.stringMatching(new RegExp(`of ${name} could not.*files.encoding.*files.autoGuessEncoding`));

  test.for([
    ["a BOM", Buffer.from(`\ufeff${text}`)],
    ["UTF-16 LE with CRLF", utf16le(text.replace("\n", "\r\n"))],
    ["UTF-16 BE", utf16be(text)],
    ["the encoding of the settings", legacy, { encoding: "latin1" }],
  ])("%s reads the same, in AGENTS.md too", async ([, bytes, settings]) => {
    const t = await contextThread({ settings, files: { "AGENTS.md": bytes, "SOUL.md": bytes } });
    expectCopies(await t.send(), { [text]: 2, "\ufffd": 0, "\ufeff": 0, "\0": 0 });
    expect(t.summary.warnings).toEqual([]);
  });

  test("a global AGENTS.md that Codex garbles is followed by its true text", async () => {
    const t = await contextThread({
      settings: { encoding: "latin1" },
      prepare: ({ codexHome }) => writeFiles(codexHome, { "AGENTS.md": legacy }),
    });
    expectCopies(await t.send(), { [text]: 1 });
  });

  test("an AGENTS.md in UTF-8 that the editor reads otherwise goes as the editor shows it", async () => {
    const t = await contextThread({ settings: { encoding: "latin1" }, files: { "AGENTS.md": text } });
    expectCopies(await t.send(), { [text]: 0, [Buffer.from(text).toString("latin1")]: 1 });
  });

  test("a garbled file goes with a warning, and goes again once the settings make it readable", async () => {
    const t = await contextThread({
      files: { "AGENTS.md": legacy, "pin.txt": legacy, "SOUL.md": "A real \ufffd." },
    });
    await t.pin("pin.txt");
    const warnings = [warningOf("AGENTS.md"), warningOf("pin.txt")];
    expectCopies(await t.send(), { [garbled]: 2, "A real \ufffd.": 1 });
    expect(t.summary.warnings).toEqual(warnings);
    await t.send();
    expect(t.summary.warnings).toEqual([]);
    expect((await t.inspect()).warnings).toEqual(warnings);
    const attach = (name) => t.context.readAttachment(t.path(name));
    expect(await attach("pin.txt")).toEqual({ text: garbled, unsaved: false, warning: warningOf("pin.txt") });
    expect((await attach("SOUL.md")).warning).toBeUndefined();

    t.settings.encoding = "latin1";
    expectCopies(news(await t.send()), { [text]: 2 });
    expect((await t.inspect()).warnings).toEqual([]);
  });

  test("a garbled skill that goes as context is named", async () => {
    const t = await contextThread({
      folder: "web",
      others: ["api"],
      settings: { skillRoots: ["more"] },
      files: { "web/a": "", "api/more/s/SKILL.md": Buffer.from(skill("s", text), "latin1") },
    });
    expectCopies(await t.send("Use $api:s."), { [garbled]: 1 });
    expect(t.summary.warnings).toEqual([warningOf("the skill api:s")]);
  });

  test("a file is decoded once, however often it is read or touched", async () => {
    const t = await contextThread({ settings: { decoded: [] }, files: { "SOUL.md": text } });
    for (let turn = 0; turn < 3; turn++) await t.send();
    t.sandbox.write({ "SOUL.md": text });
    await t.send();
    expect(t.settings.decoded).toContain(t.path("SOUL.md"));
    expect(t.settings.decoded).toEqual([...new Set(t.settings.decoded)]);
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
          [`${dir}/pdf.md`]: `${"x".repeat(600)}\0`,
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
        "pdf.md": "it is binary",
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
    const questions = async () => (await t.linkQuestions()).map(({ target }) => path.basename(target));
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
