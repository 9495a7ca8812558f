import type { Row } from "../../messages/rows";

function fenced(language: string, text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

function section(row: Row): string {
  switch (row.kind) {
    case "user":
      return ["## You", row.text, ...row.chips.map(({ label }) => `- Attached: ${label}`), "## Codex"].join(
        "\n\n",
      );
    case "agent":
    case "plan":
    case "review":
      return row.text;
    case "reasoning":
    case "note":
      return row.text && row.text.replace(/^/gm, "> ");
    case "steps":
      return row.steps
        .map(({ text, status }) => `- [${status === "completed" ? "x" : " "}] ${text}`)
        .join("\n");
    case "command":
      return fenced(
        "console",
        `$ ${row.command}\n${row.clipped ? "[earlier output left out]\n" : ""}${row.text}`,
      );
    case "fileChange":
      return row.files
        .map(({ label, diff, clipped }) =>
          fenced("diff", `--- ${label}\n${diff}${clipped ? "\n[rest left out]" : ""}`),
        )
        .join("\n\n");
    case "tool":
      return fenced("", [row.title, row.input, row.text].filter(Boolean).join("\n"));
    case "turn":
      return row.problem ? `> ${row.problem.title}: ${row.problem.detail}` : "";
  }
}

export function toMarkdown(title: string, rows: readonly Row[]): string {
  return `${[`# ${title}`, ...rows.map(section)].filter(Boolean).join("\n\n")}\n`;
}
