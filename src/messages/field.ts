/** One input of a form or a question that the user answers in the panel. */
export interface Field {
  id: string;
  label: string;
  description?: string;
  type: "text" | "secret" | "number" | "integer" | "boolean" | "one" | "many";
  options?: { value: string; label: string; description?: string }[];
  /** A choice that also takes an answer in the user's own words. */
  open?: boolean;
  required: boolean;
  initial?: string[];
  /** What shape the answer must have. */
  hint?: string;
}
