/** One input of a form or a question that the user answers in the panel. */
export interface Field {
  id: string;
  label: string;
  description?: string;
  type: "text" | "secret" | "number" | "integer" | "boolean" | "one" | "many";
  options?: { value: string; label: string; description?: string }[];
  /** The user may type an answer instead of picking one of the options. */
  open?: boolean;
  required: boolean;
  initial?: string[];
  /** What shape the answer must have. */
  hint?: string;
}
