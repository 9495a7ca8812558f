import type { Inspection } from "../../messages/actions";
import type { Thread } from "../../threads";

const NO_EDITOR_TOOLS =
  "This thread began without the editor tools, as in the CLI, and cannot get them. A fresh thread has them.";

/** Without the sources' texts, which the panel asks for one at a time. */
export async function inspect({ context }: Thread): Promise<Inspection> {
  const { sources, notices, warnings, totalTokens, limitTokens } = await context.inspect();
  const [total, limit] = [totalTokens.toLocaleString("en"), limitTokens.toLocaleString("en")];
  return {
    sources: sources.map(({ text, ...source }) => ({ ...source, hasText: text !== "" })),
    notices,
    notes: [
      `Without their headings, the context files take about ${total} of the ${limit} tokens allowed.`,
      ...warnings,
      ...(context.lacksEditorTools ? [NO_EDITOR_TOOLS] : []),
    ],
  };
}

export async function sourceText({ context }: Thread, id: string): Promise<string> {
  return (await context.inspect()).sources.find((source) => source.id === id)?.text ?? "";
}
