/** Part of a command's output that can be followed. */
export interface OutputLink {
  start: number;
  end: number;
  href: string;
}

/** No path is longer, and the patterns below are only quick on short words. */
const MAX_WORD_CHARS = 500;

const WORD = /[^\s"'`<>|()[\]{},;]+/g;
const ADDRESS = /https?:\/\/.*[\w/]/;
const FILE =
  /^((?:file:\/\/)?(?:\/?[a-zA-Z]:(?=[\\/]))?[\p{L}\d_.@~+%/\\-]*[\p{L}\d_-]\.[a-zA-Z]\w{0,9})(:\d+(?::\d+)?)?(?=$|:|\.$)/u;
/** How TypeScript and C# give a position after a path, and how Python does. */
const POSITION_AFTER = /^(?:\((\d+),(\d+)\)|", line (\d+))/;
/** Such as `example.com:443` and `github.com/user/repo.git`. */
const HOST = /^[\w.-]+\.(?:com|org|net|io|dev)(?:\/|$)/;

const isAbsolute = (path: string) => /^([\\/~]|[a-z]+:)/i.test(path);

/**
 * Finds web addresses, and paths that have a folder or a line. A bare `a.b` is as often code as a file.
 * Relative paths start at `cwd`.
 */
export function outputLinks(text: string, cwd: string): OutputLink[] {
  return [...text.matchAll(WORD)].flatMap(({ 0: word, index: start }) => {
    if (word.length > MAX_WORD_CHARS) return [];
    const address = ADDRESS.exec(word);
    if (address) {
      const from = start + address.index;
      return { start: from, end: from + address[0].length, href: address[0] };
    }

    const [found, path, suffix] = FILE.exec(word) ?? [];
    if (!found || !path || HOST.test(path)) return [];
    const end = start + found.length;
    const after = POSITION_AFTER.exec(text.slice(end, end + 24))?.slice(1) ?? [];
    const position = suffix ?? after.map((number) => (number ? `:${number}` : "")).join("");
    if (!position && !/[\\/]/.test(path)) return [];
    return { start, end, href: (cwd === "." || isAbsolute(path) ? path : `${cwd}/${path}`) + position };
  });
}
