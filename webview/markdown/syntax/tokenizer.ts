import { Tokenizer } from "marked";
import cjkFriendly from "marked-cjk-friendly";
import { DETAILS } from "./details";
import { FOOTNOTE } from "./footnotes";
import { blockMaths } from "./maths";
import { withBarsKept } from "./tables";
import { startsWithHarmlessTag } from "./tags";

const cjk = cjkFriendly().tokenizer;
const HAS_CJK = /[\u2e80-\ud7af\uff00-\uffef]/;

/** Ends a paragraph or a heading at a line that starts one of our own blocks. Only its own lines are searched. */
function interrupted<Found extends { raw: string }>(
  source: string,
  found: string | undefined,
  read: (source: string) => Found | undefined,
): Found | undefined {
  if (found === undefined) return undefined;
  for (const { index } of found.matchAll(/\n(?= {0,3}(?:\\\[|\$\$|\[\^|<details))/g)) {
    const rest = source.slice(index + 1);
    if (blockMaths(rest) ?? (FOOTNOTE.test(rest) || DETAILS.test(rest))) return read(source.slice(0, index));
  }
  return read(source);
}

/** Where Markdown as models write it differs from GitHub's. */
export class ReplyTokenizer extends Tokenizer {
  override paragraph(source: string) {
    return interrupted(source, this.rules.block.paragraph.exec(source)?.[0], (text) => super.paragraph(text));
  }

  override lheading(source: string) {
    return interrupted(source, this.rules.block.lheading.exec(source)?.[0], (text) => super.lheading(text));
  }

  override table(source: string) {
    const rows = withBarsKept(this.rules.block.table.exec(source)?.[0] ?? "");
    const table = rows === undefined ? undefined : super.table(rows);
    return table && { ...table, raw: source.split("\n", table.raw.split("\n").length).join("\n") };
  }

  override html(source: string) {
    return startsWithHarmlessTag(source) ? undefined : super.html(source);
  }

  /** An `<a>` is only text here, so it must not keep the addresses after it from being links. */
  override tag(source: string) {
    const { state } = this.lexer;
    const { inLink, inRawBlock } = state;
    const tag = super.tag(source);
    Object.assign(state, { inLink, inRawBlock });
    return tag;
  }

  /** Chinese, Japanese and Korean put no space between `**bold.**` and the next word. */
  override emStrong(source: string, masked: string, previous?: string) {
    if (source[0] !== "*" || !HAS_CJK.test(masked)) return super.emStrong(source, masked, previous);
    return cjk?.emStrong?.call(this, source, masked, previous) || undefined;
  }

  /** A single tilde means "about", a range or the home folder. */
  override del(source: string, masked: string, previous?: string) {
    if (!source.startsWith("~~")) return undefined;
    if (!HAS_CJK.test(masked)) return super.del(source, masked, previous);
    return cjk?.del?.call(this, source, masked, previous) || undefined;
  }
}
