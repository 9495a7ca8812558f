const MIN_CHUNK_CHARS = 1000;
export const MAX_CHUNK_CHARS = 3000;

/**
 * Cuts a long text at blank lines, else at line ends, else at spaces. A cut never moves as the text grows,
 * so only the last chunk is ever drawn again.
 */
export function chunks(text: string): string[] {
  const parts: string[] = [];
  let start = 0;
  while (text.length - start > MAX_CHUNK_CHARS) {
    const cutRange = text.slice(start + MIN_CHUNK_CHARS, start + MAX_CHUNK_CHARS);
    const seam = ["\n\n", "\n", " "].find((each) => cutRange.includes(each));
    const splitsPair = /[\ud800-\udbff]$/.test(cutRange);
    const length = seam ? cutRange.lastIndexOf(seam) + seam.length : cutRange.length - Number(splitsPair);
    parts.push(text.slice(start, (start += MIN_CHUNK_CHARS + length)));
  }
  return [...parts, text.slice(start)];
}
