import type { Element, RootContent } from "hast";
import bash from "highlight.js/lib/languages/bash";
import cpp from "highlight.js/lib/languages/cpp";
import csharp from "highlight.js/lib/languages/csharp";
import css from "highlight.js/lib/languages/css";
import diff from "highlight.js/lib/languages/diff";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import ruby from "highlight.js/lib/languages/ruby";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { createLowlight } from "lowlight";
import type { ComponentChildren } from "preact";

const lowlight = createLowlight({
  ...{ bash, cpp, csharp, css, diff, go, ini, java },
  ...{ json, python, ruby, rust, sql, typescript, xml, yaml },
});
lowlight.registerAlias({
  typescript: ["javascript", "js", "jsx", "mjs", "cjs"],
  cpp: ["c"],
  bash: ["shell", "console"],
});

const classOf = ({ properties: { className } }: Element) =>
  Array.isArray(className) ? className.join(" ") : undefined;

function toNodes(nodes: RootContent[]): ComponentChildren {
  return nodes.map((node) => {
    if (node.type !== "element") return node.type === "text" ? node.value : null;
    return <span class={classOf(node)}>{toNodes(node.children)}</span>;
  });
}

const compiled = new Set<string>();

/** A language's first use compiles its grammar, which takes longer than a frame. */
export const isCompiled = (language: string) => compiled.has(language);

/** Undefined for a language that we do not know. */
export function highlight(code: string, language: string): ComponentChildren {
  compiled.add(language);
  return lowlight.registered(language) ? toNodes(lowlight.highlight(language, code).children) : undefined;
}

/** A stretch of one line in one colour. */
export interface Token {
  text: string;
  class?: string;
}

/** The code line by line, though a comment or a string may span several. Undefined for a language that we do not know. */
export function highlightLines(code: string, language: string): Token[][] | undefined {
  if (!lowlight.registered(language)) return undefined;
  const lines: Token[][] = [[]];
  const visit = (node: RootContent, outer?: string): void => {
    if (node.type === "element") return node.children.forEach((child) => visit(child, classOf(node)));
    if (node.type !== "text") return;
    node.value.split("\n").forEach((text, index) => {
      if (index) lines.push([]);
      lines.at(-1)?.push({ text, class: outer });
    });
  };
  lowlight.highlight(language, code).children.forEach((node) => visit(node));
  return lines;
}

/** TypeScript's grammar is by far the slowest to compile, which is better done before a reply needs it. */
export function warmUpHighlighting(): void {
  requestIdleCallback(() => highlight('const a = f(1, "b"); // c', "ts"));
}
