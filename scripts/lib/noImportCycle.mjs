import path from "node:path";
import ts from "typescript";

/** The project's own files that a file imports or re-exports from, each with the node that names it. */
function importsOf(file, checker) {
  const found = [];
  (function visit(node) {
    const specifier = node.moduleSpecifier ?? (ts.isImportTypeNode(node) ? node.argument.literal : undefined);
    const target = specifier && checker.getSymbolAtLocation(specifier)?.declarations?.find(ts.isSourceFile);
    if (target && !target.isDeclarationFile) found.push({ specifier, target });
    ts.forEachChild(node, visit);
  })(file);
  return found;
}

const cache = new WeakMap();

/** An ESLint rule. The `no-cycle` of the import plugins skips type imports, which tie files together just as much. */
export const noImportCycle = {
  meta: { type: "problem", messages: { cycle: "Import cycle: {{files}}. See docs/architecture.md." } },
  create({ sourceCode: { parserServices }, report }) {
    const checker = parserServices.program.getTypeChecker();
    if (!cache.has(checker)) cache.set(checker, new Map());
    const known = cache.get(checker);
    const imports = (file) => known.get(file) ?? known.set(file, importsOf(file, checker)).get(file);

    return {
      Program(node) {
        const start = parserServices.esTreeNodeToTSNodeMap.get(node);
        for (const { specifier, target } of imports(start)) {
          // A Map's iterator also visits the entries that are added meanwhile, so this is a breadth-first search.
          const routes = new Map([[target, [start, target]]]);
          for (const [file, route] of routes) {
            for (const next of imports(file)) {
              if (!routes.has(next.target)) routes.set(next.target, [...route, next.target]);
            }
          }
          const files = routes.get(start)?.map(({ fileName }) => path.basename(fileName));
          if (!files) continue;
          report({
            node: parserServices.tsNodeToESTreeNodeMap.get(specifier),
            messageId: "cycle",
            data: { files: files.join(" → ") },
          });
        }
      },
    };
  },
};
