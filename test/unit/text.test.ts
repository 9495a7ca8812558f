import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { decodeText } from "../../src/base/text";

const unicode = ["utf-8", "utf-16le", "utf-16be"];

const samples = {
  "windows-1252": [
    "café",
    "Don’t use “smart” quotes – ever…",
    "Größe: 5 €\r\n",
    "L’été, à Noël, ça ira",
    "¿Qué año? Ação, coração",
    "It’s Ann’s",
    "Umlaute: äöüß ÄÖÜ",
    "# Règles\n\nToujours répondre en français. Vérifiez les tests avant de déclarer la tâche terminée, s’il vous plaît.\n",
    `${"Plain English rules. ".repeat(2000)}Naïve © 2020 ± 5 °C`,
  ],
  shift_jis: [
    "日本語",
    "はい",
    "テスト",
    "# 規則\r\n常に日本語で答えてください。\r\n",
    "Use 敬語 always",
    "答えは日本語で。".repeat(3000),
  ],
  "euc-jp": ["常に日本語で答えてください。テストを実行してから、変更を報告してください。"],
  "windows-1251": ["Всегда отвечай по-русски и запускай тесты перед тем, как закончить работу."],
  "koi8-r": ["Всегда отвечай по-русски и запускай тесты перед тем, как закончить работу."],
  "windows-1250": [
    "Zawsze odpowiadaj po polsku. Sprawdź, czy testy przechodzą, zanim zakończysz pracę. Błędy należy zgłaszać.",
    "Vždy odpovídej česky a před dokončením práce spusť všechny testy. Pokud se něco nepovede, řekni to přímo a navrhni řešení.",
  ],
  gb18030: ["请始终使用中文回答，并且在完成工作之前运行所有的测试。我们的代码需要有注释。"],
  big5: ["請始終使用中文回答，並且在完成工作之前執行所有的測試。我們的程式需要有註解。"],
  "euc-kr": ["항상 한국어로 대답하고 작업을 마치기 전에 모든 테스트를 실행하십시오."],
};

test.for(Object.entries(samples))("reads %s", ([encoding, texts]) => {
  for (const text of texts) expect(decodeText(iconv.encode(text, encoding))?.text).toBe(text);
});

test.for(unicode)("reads %s without a BOM", (encoding) => {
  for (const text of [
    "ok",
    "Be brief 🙂\r\n",
    ...Object.values(samples).flatMap((texts) => texts.map((one) => `${one}\n`)),
  ]) {
    expect(decodeText(iconv.encode(text, encoding))).toEqual({ text, encoding, bom: false });
  }
});

test("reads any text behind a BOM", () => {
  const text = fc.string({ unit: "grapheme" });
  fc.assert(
    fc.property(text, fc.constantFrom(...unicode, "utf-32le", "utf-32be"), (text, encoding) => {
      expect(decodeText(iconv.encode(text, encoding, { addBOM: true }))).toEqual({
        text,
        encoding,
        bom: true,
      });
    }),
  );
});

test("one damaged byte does not garble the rest of a UTF-8 file", () => {
  const bytes = Buffer.concat([Buffer.from("Всегда по-русски "), Buffer.from([0xe9])]);
  expect(decodeText(bytes)?.text).toBe("Всегда по-русски \ufffd");
});

test("takes no binary file for text", () => {
  const noise = (seed) =>
    Buffer.concat([0, 1, 2, 3].map((part) => createHash("sha512").update(`${seed}.${part}`).digest()));
  const binaries = [
    Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"),
    Buffer.alloc(64),
    Buffer.from(new Int16Array([1, 2, 3, 500]).buffer),
    Buffer.from("text\0with a NUL!"),
    Buffer.from("a\0b"),
    gzipSync("hello"),
    ...Array.from({ length: 200 }, (_, seed) => noise(seed)),
  ];
  expect(binaries.filter(decodeText)).toEqual([]);
});
