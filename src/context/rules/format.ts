import path from "node:path";
import { type Field, fieldsOf, listIn, textIn } from "./frontMatter";

/** When the author of a rule file wants it followed. */
export type Rule =
  | { applies: "always" | "byName" }
  | { applies: "byDescription"; description: string }
  /** The globs count from `base`, the folder that holds the tool's own. */
  | { applies: "toFiles"; globs: string[]; base: string };

const MAX_DESCRIPTION_CHARS = 1024;
const EVERYTHING = new Set(["*", "**", "**/*"]);

const always: Rule = { applies: "always" };

/** Each tool's rule files, and what their front matter means. `field` is undefined for a file with none. */
const formats: { files: RegExp; read: (field: Field | undefined, base: string) => Rule }[] = [
  {
    files: /\/\.cursor\/rules\/|\.mdc$/,
    read: (field, base) =>
      !field || /^true\b/i.test(textIn(field("alwaysApply")))
        ? always
        : (scoped(field("globs"), base) ?? onRequest(field("description"))),
  },
  {
    files: /\/\.github\/instructions\/|\.instructions\.md$/,
    read: (field = () => "", base) => scoped(field("applyTo"), base) ?? onRequest(field("description")),
  },
  {
    files: /\/\.claude\/rules\/|\/\.clinerules\//,
    read: (field = () => "", base) => scoped(field("paths"), base) ?? always,
  },
];

/** Undefined for a file that is in no tool's rule format. `text` has LF line endings. */
export function ruleIn(file: string, text: string): Rule | undefined {
  const slashed = file.replaceAll(path.sep, "/");
  for (const { files, read } of formats) {
    const match = files.exec(slashed);
    if (!match) continue;
    return read(fieldsOf(text), match[0].startsWith("/") ? file.slice(0, match.index) : path.dirname(file));
  }
  return undefined;
}

function scoped(value: string, base: string): Rule | undefined {
  const globs = listIn(value);
  if (globs.length === 0) return undefined;
  const isUnlimited =
    globs.some((glob) => EVERYTHING.has(glob)) && !globs.some((glob) => glob.startsWith("!"));
  return isUnlimited ? always : { applies: "toFiles", globs, base };
}

function onRequest(value: string): Rule {
  const description = textIn(value).slice(0, MAX_DESCRIPTION_CHARS).toWellFormed();
  return description ? { applies: "byDescription", description } : { applies: "byName" };
}
