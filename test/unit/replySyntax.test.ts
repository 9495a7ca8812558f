import { expect, test } from "vitest";
import { BlockParser } from "../../webview/markdown/blocks";
import { alertOf } from "../../webview/markdown/syntax/alerts";

const r = String.raw;
const outline = (tokens) => tokens.map(sketch).join("");
const row = (cells) => cells.map(({ tokens }) => outline(tokens)).join(" ¦ ");

function sketch(token) {
  const { type, tokens } = token;
  const alert = type === "blockquote" && alertOf(token);
  if (alert) return `${alert.kind}«${outline(alert.tokens)}»`;
  if (type === "maths") {
    if (token.tex === undefined) return `source«${token.source}»`;
    return `${token.display ? "display" : "maths"}«${token.tex.trim()}»`;
  }
  if (type === "table") return [token.header, ...token.rows].map(row).join(" / ");
  if (type === "list") return token.items.map((item) => `item«${outline(item.tokens)}»`).join("");
  if (type === "details") return `details«${outline(token.summary)}: ${outline(tokens)}»`;
  if (type === "paragraph" || type === "text") return tokens ? outline(tokens) : token.raw;
  if (type === "escape" || type === "html") return token.text;
  if (type === "space") return "";
  return `${token.name ?? type}«${tokens ? outline(tokens) : (token.label ?? token.text ?? "")}»`;
}

const read = (text) => outline(new BlockParser().parse(text));

test.each([
  [r`It is \(O(n^2)\).`, "It is maths«O(n^2)»."],
  [r`\[ \|x\|_2 = \{a\} \]`, r`display«\|x\|_2 = \{a\}»`],
  [r`So \[E=mc^2\] and $$a_1 * b_1$$ and $$x$$`, "So display«E=mc^2» and maths«a_1 * b_1» and maths«x»"],
  ["Thus:\n\\[\na\n=\nb\n- c\n\\]\nDone", "Thus:display«a\n=\nb\n- c»Done"],
  ["$$\na \\\\[2pt]\nb \\\\\n$$", "display«a \\\\[2pt]\nb \\\\»"],
  ["1. Sum:\n   \\[\n   a\n   + b\n   \\]\n2. \\(x\\)", "item«Sum:display«a\n+ b»»item«maths«x»»"],
  ["> $$\n> a\n> $$", "blockquote«display«a»»"],
  [r`*the \(A^*\) search* \(a_{1}\) \(b_{2}\)`, "em«the maths«A^*» search» maths«a_{1}» maths«b_{2}»"],
  ["|a|b|\n|-|-|\n|\\(O(|V|)\\)|c|\n|\\(\\|x\\|\\)|d|", r`a ¦ b / maths«O(|V|)» ¦ c / maths«\|x\|» ¦ d`],
  [r`So \(\frac{\{a`, r`So source«\(\frac{\{a»`],
  ["\\[\n\\{a\n\nNext", "source«\\[\n\\{a»Next"],
  ["`\\(x\\)` `$$x$$` \\(a `b\\)`", r`codespan«\(x\)» codespan«$$x$$» (a codespan«b\)»`],
  ["```\n$$\nx\n$$\n```", "code«$$\nx\n$$»"],
  [r`See \[1\], \[user_id\], \[ \], \[a=true\] and \\(x\\)`, r`See [1], [user_id], [ ], [a=true] and \(x\)`],
  ["So:\n\\[log(n) + 1\\]", "So:display«log(n) + 1»"],
  [r`\[1\] Knuth`, "[1] Knuth"],

  ["~~gone~~ and 见~~旧。~~新", "del«gone» and 见del«旧。»新"],
  ["**加粗。**后续", "strong«加粗。»后续"],
  ["これは**「重要」**です", "これはstrong«「重要」»です"],
  ["见https://a.b/c，然后", "见link«https://a.b/c»，然后"],
  ["One\nTwo<br>\nThree", "Onebr«»Twobr«»Three"],
  ["|a|b|\n|-|-|\n|`x | y`|1<br>2|\n\nNext", "a ¦ b / codespan«x | y» ¦ 1br«»2Next"],
  ["<kbd>Ctrl</kbd> H<sub>2</sub>O <b><i>*x*</i></b>", "kbd«Ctrl» Hsub«2»O b«i«em«x»»»"],
  ["<a href=x> http://a.b", "<a href=x> link«http://a.b»"],
  ["So[^a].\n[^a]: One\n    more\n[^2]: Two", "SofootnoteMark«a».footnote«Onebr«»more»footnote«Two»"],
  ["> [!WARNING]\n> Take **care**", "warning«Take strong«care»»"],
  ["> [!tip] Try it", "tip«Try it»"],
  ["> [!OTHER] x", "blockquote«[!OTHER] x»"],
  [
    "A\n<details>\n<summary><b>Log</b></summary>\n\n```\n</details>\n```\n<details>\nx\n</details>\n</details>\nB",
    "Adetails«b«Log»: code«</details>»details«Details: x»»B",
  ],
])("%j is read as %j", (text, expected) => expect(read(text)).toBe(expected));

test.each([
  "$5 and $10, $HOME/$USER, $skill",
  "echo $$ and kill $$, or $$ to $$$",
  "Run kill -9 $$ && echo x > /tmp/$$",
  "CREATE FUNCTION f() AS $$ SELECT a + b $$",
  "TC31~39 and TC44~49, ~/a and ~/b",
  "Vec<T>, Box<B></B>, Vec<i> and <b onclick=x>y</b>",
  "<script>alert(1)</script>",
  "<details> is an element",
])("%j stays as written", (text) => expect(read(text)).toBe(text));

test.each(["\\(a", "\\[ a", "\\[\n", "$$ a ", "<b>", "[^a", "<details>\n", "|`a", "*加 ", "\\(a\\)*"])(
  "a run of %j does not hide what follows it",
  (unit) => {
    const runs = [1300, 1300, 5000].map((count) => unit.repeat(count));
    expect(read(`a|b\n-|-\n${runs.join("\n\n")}\n\nThe end`)).toContain("The end");
  },
);
