import { execFileSync } from "node:child_process";
import { chmodSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import path from "node:path";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { contextThread } from "../support/contextThread";
import { allText, expectCopies, news } from "../support/modelView";
import { writeFiles } from "../support/sandbox.mjs";
import { copiesOf, inputTexts } from "../support/scriptedModel.mjs";

const posix = process.platform !== "win32";
const repo = { ".git/HEAD": "ref: refs/heads/main\n" };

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
