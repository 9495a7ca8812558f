import { analyse } from "chardet";
import iconv from "iconv-lite";

export interface DecodedText {
  /** Without a BOM; line endings are as they were. */
  text: string;
  /** A name that iconv-lite knows. */
  encoding: string;
  bom: boolean;
}

const boms = [
  { bytes: Buffer.from([0xef, 0xbb, 0xbf]), encoding: "utf-8" },
  { bytes: Buffer.from([0xff, 0xfe]), encoding: "utf-16le" },
  { bytes: Buffer.from([0xfe, 0xff]), encoding: "utf-16be" },
];

/** Reads text however it was saved. Undefined means binary. */
export function decodeText(bytes: Buffer): DecodedText | undefined {
  const marked = boms.find((bom) => bytes.subarray(0, bom.bytes.length).equals(bom.bytes));
  if (marked) return { text: iconv.decode(bytes, marked.encoding), encoding: marked.encoding, bom: true };
  if (bytes.includes(0)) return undefined;
  try {
    return { text: new TextDecoder("utf-8", { fatal: true }).decode(bytes), encoding: "utf-8", bom: false };
  } catch {
    const encoding = analyse(bytes).find(({ name }) => iconv.encodingExists(name))?.name ?? "windows-1252";
    return { text: iconv.decode(bytes, encoding), encoding, bom: false };
  }
}
