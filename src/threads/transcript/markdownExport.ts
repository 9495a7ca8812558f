import type { Chip } from "../../messages/chips";
import { placeLabel } from "../../messages/links";
import type { Finding, Progress, Row } from "../../messages/rows";

function fenced(language: string, text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

const outcomes: Record<Progress, string> = {
  done: "",
  running: "Still running.",
  failed: "Failed.",
  declined: "Declined: this did not run.",
  stopped: "Stopped before it finished.",
};

/** A remark for a row whose work did not complete, such as a failed or declined command. */
function outcome(row: Row): string {
  if (!("status" in row)) return "";
  if (row.kind === "turn") return row.status === "stopped" && !row.problem ? "Stopped." : "";
  if (row.kind === "command" && row.status === "failed" && row.exitCode !== undefined) {
    return `Failed with exit code ${row.exitCode}.`;
  }
  return outcomes[row.status];
}

const chipText = ({ label, remark }: Chip) =>
  remark ? `- Comment on ${label}: ${remark}` : `- Attached: ${label}`;

const quoted = (text: string) => text.replace(/^/gm, "> ");

function findingText({ title, body, label, first, last }: Finding): string {
  const escaped = (text: string) => text.replace(/[\\[\]*_`<~]/g, "\\$&");
  const place = placeLabel(label, [first - 1, last]);
  return `- **${escaped(title)}** (${escaped(place)})\n\n${body.replace(/^(?=.)/gm, "  ")}`.trimEnd();
}

function section(row: Row): string {
  const [text, remark] = [content(row), outcome(row)];
  if (!text && row.kind !== "turn") return "";
  return [text, remark && `_${remark}_`].filter(Boolean).join("\n\n");
}

function content(row: Row): string {
  switch (row.kind) {
    case "user":
      return ["## You", row.text, ...row.chips.map(chipText), "## Codex"].join("\n\n");
    case "agent":
    case "plan":
      return row.text;
    case "review":
      return [row.summary, ...row.findings.map(findingText)].filter(Boolean).join("\n\n");
    case "reasoning":
    case "note":
      return row.text && quoted(row.text);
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
    case "fold":
      return "";
    case "turn":
      return row.problem ? quoted(`${row.problem.title}: ${row.problem.detail}`) : "";
  }
}

export function toMarkdown(title: string, rows: readonly Row[]): string {
  return `${[`# ${title}`, ...rows.map(section)].filter(Boolean).join("\n\n")}\n`;
}
