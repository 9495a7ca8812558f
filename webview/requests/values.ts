import type { Answer, Field } from "../../src/messages/requests";

export type Values = Answer["values"];

/** The answers as the text of a message. */
export const inWords = (fields: Field[], values: Values): string =>
  fields
    .flatMap(({ id, label }) => (values[id]?.[0] ? `${label}\n${values[id].join(", ")}` : []))
    .join("\n\n");

/** The fields in which the user typed an answer, except secret ones. */
export const typedFields = (fields: Field[], values: Values): Field[] =>
  fields.filter(({ id, type, initial, options = [] }) => {
    const offered = [initial?.[0], ...options.map(({ value }) => value)];
    return type !== "secret" && type !== "boolean" && !offered.includes(values[id]?.[0]);
  });
