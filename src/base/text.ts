import { isUtf8 } from "node:buffer";
import { analyse } from "chardet";
import iconv from "iconv-lite";

export interface DecodedText {
  /** Without a BOM; line endings are as they were. A damaged byte reads as U+FFFD. */
  text: string;
  /** A name that iconv-lite knows. */
  encoding: string;
  bom: boolean;
}

const boms = [
  { bytes: Buffer.from([0xef, 0xbb, 0xbf]), encoding: "utf-8" },
  { bytes: Buffer.from([0xff, 0xfe, 0, 0]), encoding: "utf-32le" },
  { bytes: Buffer.from([0, 0, 0xfe, 0xff]), encoding: "utf-32be" },
  { bytes: Buffer.from([0xff, 0xfe]), encoding: "utf-16le" },
  { bytes: Buffer.from([0xfe, 0xff]), encoding: "utf-16be" },
];

/** A guess looks at no more than this, so that its cost does not grow with the file. */
const SAMPLE_BYTES = 16_384;

/** Reads text however it was saved. Undefined means binary. */
export function decodeText(bytes: Buffer): DecodedText | undefined {
  const marked = boms.find((bom) => bytes.subarray(0, bom.bytes.length).equals(bom.bytes));
  const encoding = marked?.encoding ?? guessEncoding(bytes);
  if (!encoding) return undefined;
  const text = iconv.decode(bytes, encoding);
  return text.includes("\0") ? undefined : { text, encoding, bom: marked !== undefined };
}

function guessEncoding(bytes: Buffer): string | undefined {
  const nul = bytes.indexOf(0);
  if (nul >= 0) return bytes.length % 2 === 0 ? guessUtf16(sampleAround(bytes, nul - (nul % 2))) : undefined;
  if (isUtf8(bytes)) return "utf-8";
  const sample = sampleAround(
    bytes,
    bytes.findIndex((byte) => byte > 0x7f),
  );
  return count(sample.toString("latin1"), controls) > sample.length / 50 ? undefined : guessLegacy(sample);
}

function sampleAround(bytes: Buffer, index: number): Buffer {
  const start = bytes.length <= SAMPLE_BYTES ? 0 : Math.max(0, index - 100);
  return bytes.subarray(start, start + SAMPLE_BYTES);
}

const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;
const controls = /(?![\t-\r\x80-\x9f])\p{Cc}/gu;
const foreign = /\P{ASCII}/gu;

/** The text, unless it has characters that no text has. A sample's ends may cut one in two. */
const cleanly = (sample: Buffer, encoding: string) => {
  const text = iconv.decode(sample, encoding);
  const whole = sample.length < SAMPLE_BYTES ? text : text.slice(1, -1);
  return /[\ufffd\p{Cs}\p{Cn}\p{Co}\x80-\x9f]/u.test(whole) ? undefined : whole;
};

/** In the right byte order, the NULs are halves of ASCII characters, which text in any script has. */
function guessUtf16(sample: Buffer): string | undefined {
  const scored = ["utf-16le", "utf-16be"].map((encoding) => {
    const text = cleanly(sample, encoding) ?? "";
    const ascii = text.length - count(text, foreign);
    const plausible = count(text, controls) === 0 && (ascii > text.length / 2 || /[ \n]/.test(text));
    return { encoding, ascii: plausible ? ascii : 0 };
  });
  return scored.sort((a, b) => b.ascii - a.ascii).find(({ ascii }) => ascii > 0)?.encoding;
}

/** chardet goes by statistics, which a short file lacks, so the clear cases are settled first. */
function guessLegacy(sample: Buffer): string {
  const asUtf8 = sample.toString();
  if (count(asUtf8, foreign) > 4 * count(asUtf8, /\ufffd/g)) return "utf-8";
  if (isShiftJis(sample)) return "shift_jis";

  // A Latin script has its accents one or two at a time, where others have whole words of high bytes.
  const high = sample.toString("latin1");
  const asWestern = cleanly(sample, WESTERN);
  const latin =
    (asWestern !== undefined && count(asWestern, unusualInWestern) === 0) ||
    count(high, /[\x80-\xff](?=[\x80-\xff]{2})/g) < count(high, foreign) / 8;
  const guesses = analyse(sample)
    .map(({ name, confidence }) => ({ name: windowsNames[name] ?? name.toLowerCase(), confidence }))
    .filter(
      ({ name }) => iconv.encodingExists(name) && !name.startsWith("utf") && latinNames.has(name) === latin,
    )
    .filter(({ name }) => cleanly(sample, name));
  const [best] = guesses;
  if (!latin) return best?.name ?? WESTERN;
  if (!asWestern || /\p{L}[¹³¿¾±¶¼]\p{L}/u.test(asWestern)) {
    return guesses.find(({ name }) => name !== WESTERN)?.name ?? WESTERN;
  }
  const doubt = guesses.find(({ name }) => name === WESTERN)?.confidence ?? 0;
  return best && sample.length > 100 && best.confidence > doubt + 10 ? best.name : WESTERN;
}

const WESTERN = "windows-1252";
const unusualInWestern = /[^\p{ASCII}áàâäçéèêëíîïñóôöúùûüß€£©°«»“”„‘’–—…•\xa0]/giu;
const windowsNames: Record<string, string> = { "ISO-8859-1": WESTERN, "ISO-8859-9": "windows-1254" };
const latinNames = new Set([
  WESTERN,
  "windows-1250",
  "iso-8859-2",
  "windows-1254",
  "windows-1257",
  "windows-1258",
]);

/** Its kana, and most of its kanji, begin with bytes that other encodings seldom or never use. */
function isShiftJis(sample: Buffer): boolean {
  const text = cleanly(sample, "shift_jis");
  if (!text) return false;
  const lowLeads = count(sample.toString("latin1"), /[\x81-\x9f]/g);
  const inWords = (text.match(/\p{Script=Han}{2,}/gu) ?? []).join("").length;
  const all = count(text, foreign);
  return count(text, /[\u3041-\u30ff]/g) > all / 10 || (inWords > all / 2 && lowLeads >= inWords / 2);
}
