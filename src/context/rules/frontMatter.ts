import { FAILSAFE_SCHEMA, load as parseYaml } from "js-yaml";

/** Gives all that stands after a key's colon, or "" if the key is missing. */
export type Field = (key: string) => string;

/**
 * Undefined for a text with no front matter. Each field is read by itself, and loosely if it is not YAML: Cursor
 * itself writes `globs: *.ts, *.tsx`.
 */
export function fieldsOf(text: string): Field | undefined {
  const block = /^\s*---[ \t]*\n([^]*?)^---[ \t]*$/my.exec(text)?.[1];
  if (block === undefined) return undefined;
  const entries = block.split(/^(?=[\w-]+[ \t]*:)/m);
  return (key) => {
    const entry = entries.find((each) => each.split(":", 1)[0]?.trim() === key) ?? "";
    return entry.slice(entry.indexOf(":") + 1);
  };
}

function asYaml(value: string): unknown {
  try {
    return (parseYaml(`key:${value}`, { schema: FAILSAFE_SCHEMA }) as { key?: unknown }).key;
  } catch {
    return undefined;
  }
}

const isString = (value: unknown) => typeof value === "string";
const withoutComments = (value: string) => value.replace(/(^|[ \t])#.*$/gm, "").trim();

/** A field as one line of text. */
export function textIn(value: string): string {
  const yaml = asYaml(value);
  return (isString(yaml) ? yaml : looseText(value)).replace(/\s+/g, " ").trim();
}

function looseText(value: string): string {
  const text = value.replace(/^[ \t]*[|>][+-]?[ \t]*\n/, "").trim();
  return /^(["'])([^]*)\1$/.exec(text)?.[2] ?? withoutComments(text);
}

/** Commas and line ends part patterns, except for a comma in braces, which may be two deep. */
const PATTERN = /(?:\{(?:[^{}\n]|\{[^{}\n]*\})*\}|[^,\n])+/g;
const NOTHING = /^(?:null|~|[|>][+-]?|)$/;

/** A field as a list of patterns: a YAML list of either kind, or a text with commas. */
export function listIn(value: string): string[] {
  const yaml = asYaml(value);
  const texts: unknown[] = Array.isArray(yaml) ? yaml : [yaml];
  // YAML would join the lines of a text into one pattern.
  const isFolded = isString(yaml) && withoutComments(value).includes("\n");
  const text =
    texts.every(isString) && !isFolded
      ? texts.join("\n")
      : withoutComments(value).replace(/^\[([^]*)\]$/, "$1");
  return (text.match(PATTERN) ?? [])
    .map((item) => item.trim().replace(/^(?:-\s+)?["']?|["']$/g, ""))
    .filter((item) => !NOTHING.test(item));
}
