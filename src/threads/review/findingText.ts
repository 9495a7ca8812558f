import { existsSync } from "node:fs";
import path from "node:path";
import { displayPath } from "../../base/paths";
import { topOf } from "../../git/gitDir";
import type { Finding } from "../../messages/rows";

/** What Codex gives as the verdict of a review that was stopped or failed, and the message that it adds to that. */
export const NO_VERDICT = "Reviewer failed to output a response.";
export const NO_VERDICT_MESSAGE = /^Review was interrupted\. /;

const HEADING = /^(?:Full review comments|Review comment):\n/gm;
/**
 * `- title — path:first-last`, then the body with each line indented. Where that fails, no later line can begin a
 * finding either, so the rest is taken in one match that has no groups.
 */
const FINDING = /^- (?:([^]*?) — (?!— )((?:(?! — ).)+):(\d+)-(\d+)$((?:\n {2}.*)*)|[^]*)/gm;

/** Codex passes a review on as text alone. `id` is that of its item. */
export function readVerdict(
  id: string,
  text: string,
  folder: string,
): { summary: string; findings: Finding[] } {
  const heading = [...text.matchAll(HEADING)].at(-1);
  const found = heading ? [...text.slice(heading.index).matchAll(FINDING)].filter(([, , name]) => name) : [];
  const findings = found.map(([, title = "", name = "", from, to, body = ""], index): Finding => {
    const file = locate(name, folder);
    const first = Math.max(1, Math.min(Number(from), Number(to)));
    return {
      id: `${id}:${index}`,
      title: title.replace(/\s+/g, " "),
      body: body.replaceAll("\n  ", "\n").trim(),
      path: file,
      label: displayPath(folder, file),
      first,
      last: Math.max(first, Number(from), Number(to)),
    };
  });
  return { summary: (findings.length > 0 ? text.slice(0, heading?.index) : text).trim(), findings };
}

/** The model is asked for absolute paths. One that it copies from Git's output starts at the repository's top. */
function locate(name: string, folder: string): string {
  if (path.isAbsolute(name)) return path.normalize(name);
  const [here, atTop] = [path.resolve(folder, name), path.resolve(topOf(folder) ?? folder, name)];
  return !existsSync(here) && existsSync(atTop) ? atTop : here;
}
