import * as z from "zod";
import type { Answer, Field } from "../../messages/requests";
import type { ServerRequestParams } from "../../protocol/serverRequests";
import type { Json } from "../../protocol/threads";
import type { Option, Prompt } from "./prompt";

const titled = z.array(z.object({ const: z.string(), title: z.string().nullish() })).nullish();
const choices = z.object({
  enum: z.array(z.string()).nullish(),
  enumNames: z.array(z.string()).nullish(),
  oneOf: titled,
  anyOf: titled,
});
const bound = z.number().nullish();
const property = choices.extend({
  type: z.enum(["string", "number", "integer", "boolean", "array"]),
  title: z.string().nullish(),
  description: z.string().nullish(),
  default: z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]).nullish(),
  items: choices.nullish(),
  minimum: bound,
  maximum: bound,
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
    initial: schema.default == null ? undefined : [schema.default].flat().map(String),
  };
}

function toValue(field: Field, { minimum, maximum }: Property, given: string[]): Json | undefined {
  const [first] = given;
  if (field.type === "boolean") return first === "true";
  if (first === undefined || first === "") {
    if (field.required) throw new Error(`“${field.label}” needs an answer.`);
    return undefined;
  }
  if (field.type === "many") return given;
  if (field.type !== "number" && field.type !== "integer") return first;

  const number = Number(first);
  if (!(field.type === "integer" ? Number.isInteger(number) : Number.isFinite(number))) {
    throw new Error(`“${field.label}” must be a ${field.type === "integer" ? "whole " : ""}number.`);
  }
  if (minimum != null && number < minimum) throw new Error(`“${field.label}” must be at least ${minimum}.`);
  if (maximum != null && number > maximum) throw new Error(`“${field.label}” must be at most ${maximum}.`);
  return number;
}

const reply = (action: "accept" | "decline" | "cancel", content: Json = null) => ({
  action,
  content,
  _meta: null,
});

export function elicitationPrompt(params: ServerRequestParams<"mcpServer/elicitation/request">): Prompt {
  const decline: Option = { label: "Decline", role: "decline", answer: () => reply("decline") };
  const prompt = {
    title: `A request from the MCP server “${params.serverName}”`,
    reason: params.message ?? undefined,
    dismissal: reply("cancel"),
  };
  if (params.url && /^https?:\/\//i.test(params.url)) {
    const open: Option = { label: "Open link", role: "approve", answer: () => reply("accept") };
    return { ...prompt, url: params.url, options: [open, decline] };
  }

  const schema = form.safeParse(params.requestedSchema).data;
  if (!schema) {
    return { ...prompt, facts: ["This kind of request cannot be answered here."], options: [decline] };
  }
  const entries = Object.entries(schema.properties).map(([id, each]) => ({
    schema: each,
    field: toField(id, each, schema.required?.includes(id) ?? false),
  }));
  const submit = (values: Answer["values"]) =>
    reply(
      "accept",
      Object.fromEntries(
        entries.map(({ field, schema }) => [field.id, toValue(field, schema, values[field.id] ?? [])]),
      ),
    );
  return {
    ...prompt,
    fields: entries.map(({ field }) => field),
    options: [{ label: entries.length ? "Submit" : "Approve", role: "approve", answer: submit }, decline],
  };
}
