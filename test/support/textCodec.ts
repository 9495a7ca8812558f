export const utf16le = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
export const utf16be = (text) => utf16le(text).swap16();

const boms = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" };

/**
 * Stands in for the editor's reading of text, and keeps the files that it was asked to decode in `decoded`.
 * In the live `settings`, `encoding: "latin1"` plays `files.encoding`, and `guess: "latin1"` plays what
 * `files.autoGuessEncoding` would find. test/editor/context.test.ts tests the real thing.
 */
export function textCodec(settings = {}) {
  return {
    async decode(bytes, file) {
      settings.decoded?.push(file);
      const buffer = Buffer.from(bytes);
      const bom = Object.keys(boms).find((hex) => buffer.toString("hex", 0, 3).startsWith(hex));
      if (bom) return new TextDecoder(boms[bom]).decode(buffer);
      if (buffer.subarray(0, 512).includes(0)) throw new Error("Stream is binary");
      return buffer.toString(settings.guess ?? settings.encoding);
    },
    encode: async (text) => Buffer.from(text, settings.encoding),
    settingsVersion: () => `${settings.encoding} ${settings.guess}`,
  };
}
