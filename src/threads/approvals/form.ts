import * as z from "zod";
import type { Answer, Field, FieldProblems } from "../../messages/requests";
import { capitalize } from "../../messages/words";
import type { Json } from "../../protocol/threads";
import { UnfitAnswer } from "./prompt";

const titled = z.array(z.object({ const: z.string(), title: z.string().nullish() })).nullish();
const choices = z.object({
  enum: z.array(z.string()).nullish(),
  enumNames: z.array(z.string()).nullish(),
  oneOf: titled,
  anyOf: titled,
});
const bound = z.number().nullish();
type Bound = z.infer<typeof bound>;
const property = choices.extend({
  type: z.enum(["string", "number", "integer", "boolean", "array"]),
  title: z.string().nullish(),
  description: z.string().nullish(),
  default: z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]).nullish(),
  items: choices.nullish(),
  minimum: bound,
  maximum: bound,
  minLength: bound,
  maxLength: bound,
  minItems: bound,
  maxItems: bound,
  format: z.string().nullish(),
});
type Property = z.infer<typeof property>;
const form = z.object({
  properties: z.record(z.string(), property),
  required: z.array(z.string()).nullish(),
});

function optionsOf(source: z.infer<typeof choices>): Field["options"] {
  return (
    source.enum?.map((value, index) => ({ value, label: source.enumNames?.[index] ?? value })) ??
    (source.oneOf ?? source.anyOf)?.map((each) => ({ value: each.const, label: each.title ?? each.const }))
  );
}

/** A condition that an answer must meet, with its description for the user. */
type Rule = [wording: string, holds: (given: string[]) => boolean];

const formats = new Map<string, [wording: string, schema: z.ZodType]>([
  ["email", ["an email address", z.email()]],
  ["uri", ["a full URL", z.url()]],
  ["date", ["a date, as YYYY-MM-DD", z.iso.date()]],
  ["date-time", ["a date and time, as YYYY-MM-DDThh:mm:ssZ", z.iso.datetime({ offset: true })]],
]);

function within(min: Bound, max: Bound, measure: (given: string[]) => number, unit = ""): Rule[] {
  if (min == null && max == null) return [];
  const range = min == null ? `at most ${max}` : max == null ? `at least ${min}` : `${min} to ${max}`;
  return [
    [
      `${range} ${unit}`.trim(),
      (given) => measure(given) >= (min ?? -Infinity) && measure(given) <= (max ?? Infinity),
    ],
  ];
}

function rulesOf(schema: Property): Rule[] {
  if (schema.type === "boolean") return [];
  if (schema.type === "array") {
    return within(schema.minItems, schema.maxItems, ({ length }) => length, "of these");
  }
  if (schema.type === "string") {
    const lengths = within(
      schema.minLength,
      schema.maxLength,
      ([text = ""]) => Array.from(text).length,
      "characters",
    );
    const format = formats.get(schema.format ?? "");
    return format ? [[format[0], ([text]) => format[1].safeParse(text).success], ...lengths] : lengths;
  }
  const isNumber: Rule =
    schema.type === "integer"
      ? ["a whole number", ([text]) => Number.isInteger(Number(text))]
      : ["a number", ([text]) => Number.isFinite(Number(text))];
  return [isNumber, ...within(schema.minimum, schema.maximum, ([text]) => Number(text))];
}

function toField(id: string, schema: Property, required: boolean): Field {
  const options = optionsOf(schema.items ?? schema);
  return {
    id,
    label: schema.title ?? id,
    description: schema.description ?? undefined,
    type:
      schema.type === "array" ? "many" : options ? "one" : schema.type === "string" ? "text" : schema.type,
    options,
    required,
    hint:
      capitalize(
        rulesOf(schema)
          .map(([wording]) => wording)
          .join(", "),
      ) || undefined,
    initial: schema.default == null ? undefined : [schema.default].flat().map(String),
  };
}

const isEmpty = ([first = ""]: string[]) => first.trim() === "";

function problemWith(
  { label, type, required }: Field,
  schema: Property,
  given: string[],
): string | undefined {
  if (isEmpty(given)) return required && type !== "boolean" ? `“${label}” needs an answer.` : undefined;
  const broken = rulesOf(schema).find(([, holds]) => !holds(given));
  return broken && `“${label}” must be ${broken[0]}.`;
}

function toValue({ type }: Field, given: string[]): Json | undefined {
  if (type === "boolean") return given[0] === "true";
  if (isEmpty(given)) return undefined;
  return type === "many" ? given : type === "number" || type === "integer" ? Number(given[0]) : given[0];
}

/** Parses an MCP server's form. Undefined if its schema needs more than our fields support. */
export function readForm(requestedSchema: unknown) {
  const parsed = form.safeParse(requestedSchema).data;
  if (!parsed) return undefined;
  // Codex sorts the fields by name, which loses the server's order, so put the required ones first.
  const entries = Object.entries(parsed.properties)
    .map(([id, schema]) => ({ schema, field: toField(id, schema, parsed.required?.includes(id) ?? false) }))
    .sort((a, b) => Number(b.field.required) - Number(a.field.required));

  function content(values: Answer["values"]): Json {
    const problems: FieldProblems = {};
    for (const { field, schema } of entries) {
      const problem = problemWith(field, schema, values[field.id] ?? []);
      if (problem) problems[field.id] = problem;
    }
    if (Object.keys(problems).length > 0) throw new UnfitAnswer(problems);
    return Object.fromEntries(entries.map(({ field }) => [field.id, toValue(field, values[field.id] ?? [])]));
  }
  return { fields: entries.map(({ field }) => field), content };
}
