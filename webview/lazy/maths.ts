import temml from "temml";

const MAX_TEX_CHARS = 4000;
const MAX_NODES = 5000;

/** What we use of Temml's tree. */
interface TreeNode {
  attributes?: Record<string, string>;
  style?: Record<string, string>;
  children?: TreeNode[];
  href?: string;
  toNode(): Element;
}

const descendants = (node: TreeNode): TreeNode[] => [node, ...(node.children ?? []).flatMap(descendants)];

/** MathML, built as nodes and never parsed from text. Undefined for a formula that is broken or too large. */
export function typeset(tex: string, displayMode: boolean): Element | undefined {
  if (tex.length > MAX_TEX_CHARS) return undefined;
  try {
    const tree = temml.__renderToMathMLTree(tex, {
      displayMode,
      throwOnError: true,
      trust: false,
      maxExpand: 500,
      maxSize: [20, 200],
      wrap: "tex",
    }) as TreeNode;
    const nodes = descendants(tree);
    // A reference is a link, to an equation whose number we do not know.
    if (nodes.length > MAX_NODES || nodes.some(({ href }) => href !== undefined)) return undefined;
    for (const { attributes = {}, style = {} } of nodes) {
      // The page's policy refuses a `style` attribute, and a `\label` must not name an element of the page.
      if (attributes.style) style.cssText = attributes.style;
      delete attributes.style;
      delete attributes.id;
    }
    return tree.toNode();
  } catch {
    return undefined;
  }
}
