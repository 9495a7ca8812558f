import type { Answer, Field } from "../../src/messages/requests";

export type Values = Answer["values"];

/** The answers as a message would give them. */
export const inWords = (fields: Field[], values: Values): string =>
  fields
    .flatMap(({ id, label }) => (values[id]?.[0] ? `${label}\n${values[id].join(", ")}` : []))
    .join("\n\n");

/** The fields that hold the user's own words, and no secret. */
export const typedFields = (fields: Field[], values: Values): Field[] =>
  fields.filter(({ id, type, initial, options = [] }) => {
    const offered = [initial?.[0], ...options.map(({ value }) => value)];
    return type !== "secret" && type !== "boolean" && !offered.includes(values[id]?.[0]);
  });
