export type Dialect = "bash" | "posix" | "powershell" | "other";

/** By the path of the shell's program. `bash` stands for every shell that reads `$'…'`. */
export function dialectOf(shell: string): Dialect {
  const name = /([^\\/]*?)(\.exe)?$/i.exec(shell)?.[1]?.toLowerCase() ?? "";
  if (["bash", "zsh", "ksh"].includes(name)) return "bash";
  if (["sh", "dash", "ash", "fish"].includes(name)) return "posix";
  return ["pwsh", "powershell"].includes(name) ? "powershell" : "other";
}

export const isPosix = (dialect: Dialect) => dialect === "bash" || dialect === "posix";

/** Controls, and the characters that hide text or change its order. */
const UNTYPABLE = /(?![\n\t\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/u;
/** Whole words and closed quotes, then a comment or a continuation. A bracket, a here-document or a `!` does not match. */
const PLAIN =
  /^((?:[^'"`\\#(){}<!\t]|<(?!<)|\\[^'"]|(?<=[^ ;&|])#|\$\{\w+\}|\$\([\w ./-]*\)|'[^'\\\t]*'|"[^"`\\!\t]*")*?)(?: +#.*|( \\))?$/;
const COMPOUND = /(?:^|[;&|] *)(?:if|for|while|until|case|select|function|switch|begin|alias)\b/;

/** Undefined unless each line is sure to mean the same beside the others, in a POSIX shell. */
function joined(lines: string[]): string | undefined {
  let [result, glue] = ["", ""];
  for (const line of lines.map((each) => each.trim())) {
    if (!line || line.startsWith("#")) {
      if (glue === " ") return undefined;
      continue;
    }
    const [, words, continued] = PLAIN.exec(line) ?? [];
    if (!words || COMPOUND.test(words)) return undefined;
    result += glue + words.trimEnd();
    glue = continued || /(?<!\\)[;&|]$/.test(words) ? " " : "; ";
  }
  return result;
}

const bashEscapes: Record<string, string> = {
  "\n": "\\n",
  "\t": "\\t",
  "\\": "\\\\",
  "'": "\\x27",
  "!": "\\x21",
};
const powershellEscapes: Record<string, string> = { "\n": "`n", "\t": "`t" };

/** A script as one line that does the same, since a terminal takes a line's end for Enter and a tab for a key. */
export function oneLine(text: string, dialect: Dialect): string {
  const script = text.replaceAll("\r\n", "\n").trim();
  if (UNTYPABLE.test(script)) {
    throw new Error("This command holds invisible characters, so it was not typed.");
  }
  const line = isPosix(dialect) && joined(script.split("\n"));
  if (line) return line;
  if (!/[\n\t]/.test(script)) return script;
  if (dialect === "bash") {
    return `eval $'${script.replace(/[\n\t\\'!]/g, (each) => bashEscapes[each] ?? each)}'`;
  }
  if (dialect === "powershell") {
    return `Invoke-Expression "${script.replace(/[\n\t`$"“”„]/g, (each) => powershellEscapes[each] ?? `\`${each}`)}"`;
  }
  throw new Error(
    "This script cannot be typed as one line in your shell. Copy it, and paste it in the terminal.",
  );
}
