import { readFileSync } from "node:fs";
import path from "node:path";
import ts from "typescript";
import { projectRoot } from "../../scripts/lib/project.mjs";

/** Codex names a response after its params. These requests have none to go by. */
const responseNames = {
  "account/rateLimits/read": "GetAccountRateLimitsResponse",
  "configRequirements/read": "ConfigRequirementsReadResponse",
  "windowsSandbox/readiness": "WindowsSandboxReadinessResponse",
};

const tables = (generatedDir) => `
  import type * as z from "zod";
  import type * as Codex from ${JSON.stringify(path.join(generatedDir, "index"))};
  import type { notifications } from "./src/protocol/notifications";
  import type { RequestParams, results } from "./src/protocol/requests";
  import type { ServerRequestAnswers, serverRequests } from "./src/protocol/serverRequests";

  type Accepted<Schemas> = { [M in keyof Schemas]: z.input<Schemas[M]> };
  type ByMethod<Union extends { method: string; params?: unknown }> = { [E in Union as E["method"]]: E["params"] };

  export declare const tables: {
    params: RequestParams;
    results: Accepted<typeof results>;
    notifications: Accepted<typeof notifications>;
    serverRequests: Accepted<typeof serverRequests>;
    answers: ServerRequestAnswers;
    codexRequests: ByMethod<Codex.ClientRequest>;
    codexNotifications: ByMethod<Codex.ServerNotification>;
    codexServerRequests: ByMethod<Codex.ServerRequest>;
  };`;

/**
 * Compares every entry of the tables in `src/protocol/` with the types that Codex wrote to `generatedDir`,
 * and returns the differences. `edit` may change a generated file's text on its way in.
 */
export function contractBreaches(generatedDir, edit = (_name, text) => text) {
  const { checker, table, generatedType } = compile(generatedDir, edit);
  const breaches = [];
  const fields = (type) =>
    new Map(checker.getPropertiesOfType(type).map((field) => [field.name, checker.getTypeOfSymbol(field)]));
  const members = (type) => (type.isUnion() ? type.types : [type]);
  const isObject = (type) => type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection);
  const isUnknown = (type) => type.flags & ts.TypeFlags.Unknown;
  const isJson = (type) => members(type).some((member) => checker.typeToString(member) === "JsonValue[]");
  const fits = (source, target) => checker.isTypeAssignableTo(source, target);

  /** Assignability overlooks an optional field that the other side lacks, so each is looked up by name. */
  function checkFields(ours, theirs, where, isRead) {
    if (theirs.some(isJson) || ours.aliasSymbol?.name === "Json") return;
    for (const shape of members(ours).filter(isObject)) {
      const tags = [...fields(shape)].filter(([name, type]) => name === "type" && type.isStringLiteral());
      const here = where + tags.map(([, tag]) => `<${tag.value}>`).join("");
      const matches = theirs
        .flatMap(members)
        .filter(isObject)
        .filter((other) =>
          tags.every(([name, tag]) => fields(other).has(name) && fits(tag, fields(other).get(name))),
        );
      if (matches.length === 0) {
        if (tags.length > 0 || fields(shape).size > 0) breaches.push(`${here} does not exist`);
      } else if (checker.isArrayType(shape)) {
        const elements = matches.flatMap((other) => other.getNumberIndexType() ?? []);
        checkFields(shape.getNumberIndexType(), elements, `${here}[]`, isRead);
      } else {
        // The catch-all for unknown kinds would accept a known kind whose shape has changed.
        if (isRead && tags.length > 0 && !matches.every((other) => fits(other, shape))) {
          breaches.push(`${here} has another type`);
        }
        const values = matches.flatMap((other) => other.getStringIndexType() ?? []);
        if (shape.getStringIndexType() && values.length > 0) {
          checkFields(shape.getStringIndexType(), values, `${here}.*`, isRead);
        }
        for (const [name, type] of fields(shape)) {
          const found = matches.flatMap((other) => fields(other).get(name) ?? []);
          if (found.length > 0) checkFields(type, found, `${here}.${name}`, isRead);
          // Codex's config lists some keys and lets the others through.
          else if (values.length === 0) breaches.push(`${here}.${name} does not exist`);
        }
      }
    }
  }

  function check(tableName, direction, counterpart) {
    const entries = fields(table(tableName));
    if (entries.size === 0) breaches.push(`${tableName} is empty`);
    for (const [method, ours] of entries) {
      if (isUnknown(ours)) continue;
      const where = `${tableName}[${method}]`;
      const theirs = counterpart(method);
      if (!theirs) breaches.push(`${where} does not exist`);
      else {
        if (!(direction === "read" ? readable(ours, theirs) : sendable(ours, theirs))) {
          breaches.push(`${where} has another type`);
        }
        checkFields(ours, [theirs], where, direction === "read");
      }
    }
  }

  /** TypeScript rejects a variant that has none of our fields, even where we need none of them. */
  function readable(ours, theirs) {
    const isIrrelevant = (variant) =>
      [...fields(ours)].every(
        ([name, type]) => !fields(variant).has(name) && fits(checker.getUndefinedType(), type),
      );
    return members(theirs).every((variant) => fits(variant, ours) || isIrrelevant(variant));
  }

  /** A field that we declare as `unknown` or `object` holds a value that Codex gave us. */
  function sendable(ours, theirs) {
    const isEcho = (type) => isUnknown(type) || type.flags & ts.TypeFlags.NonPrimitive;
    if (![...fields(ours).values()].some(isEcho)) return fits(ours, theirs);
    return [...fields(theirs)].every(([name, type]) => {
      const given = fields(ours).get(name) ?? checker.getUndefinedType();
      return isEcho(given) || fits(given, type);
    });
  }

  const paramsIn = (tableName) => (method) => fields(table(tableName)).get(method);
  const responseIn = (tableName) => (method) => {
    const params = paramsIn(tableName)(method)?.aliasSymbol?.name;
    return generatedType(responseNames[method] ?? params?.replace(/Params$/, "Response"));
  };
  check("params", "sent", paramsIn("codexRequests"));
  check("results", "read", responseIn("codexRequests"));
  check("notifications", "read", paramsIn("codexNotifications"));
  check("serverRequests", "read", paramsIn("codexServerRequests"));
  check("answers", "sent", responseIn("codexServerRequests"));
  return [...new Set(breaches)];
}

function compile(generatedDir, edit) {
  const entry = path.join(projectRoot, "contract.ts");
  const options = { strict: true, module: ts.ModuleKind.Preserve, target: ts.ScriptTarget.ES2022, types: [] };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => {
    const file = path.resolve(name);
    if (file === entry) return tables(generatedDir);
    const text = readFileSync(file, "utf8");
    // On the wire a `bigint` is a plain number.
    return file.startsWith(generatedDir)
      ? edit(path.basename(file, ".ts"), text.replaceAll("bigint", "number"))
      : text;
  };
  const program = ts.createProgram([entry], options, host);
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(entry);
  // An import that failed would be `any`, and agree with everything.
  const errors = program.getSemanticDiagnostics(source);
  if (errors.length > 0) throw new Error(ts.formatDiagnostics(errors, host));

  const onlyExport = (file) => checker.getExportsOfModule(checker.getSymbolAtLocation(file))[0];
  const all = checker.getTypeOfSymbol(onlyExport(source));
  return {
    checker,
    table: (name) => checker.getTypeOfSymbol(all.getProperty(name)),
    generatedType(name) {
      const file = ["v2", "."]
        .map((dir) => program.getSourceFile(path.join(generatedDir, dir, `${name}.ts`)))
        .find(Boolean);
      return file && checker.getDeclaredTypeOfSymbol(onlyExport(file));
    },
  };
}
