import type { ServerRequest, ServerRequestAnswer, ServerRequestParams } from "../../protocol/serverRequests";
import type { Prompt } from "./prompt";

export function questionPrompt({ questions }: ServerRequestParams<"item/tool/requestUserInput">): Prompt {
  const unanswered = { answers: {} };
  return {
    title: questions.length > 1 ? "Codex has questions" : "Codex has a question",
    fields: questions.map(({ id, question, isSecret, options }) => ({
      id,
      label: question,
      type: isSecret ? "secret" : options?.length ? "one" : "text",
      options: options?.map(({ label, description }) => ({ value: label, label, description })),
      open: true,
      required: false,
    })),
    options: [
      {
        label: "Answer",
        role: "approve",
        answer: (values) => ({
          answers: Object.fromEntries(questions.map(({ id }) => [id, { answers: values[id] ?? [] }])),
        }),
      },
      { label: "Skip", role: "decline", answer: () => unanswered },
    ],
    dismissal: unanswered,
  };
}

/** The questions and answers as text for the transcript, since Codex stores no item for them. */
export function answersIn(
  { method, params }: ServerRequest,
  answer: ServerRequestAnswer,
): string | undefined {
  if (method !== "item/tool/requestUserInput" || !("answers" in answer)) return undefined;
  const lines = params.questions.map(({ id, question, isSecret }) => {
    const given = answer.answers[id]?.answers.join(", ");
    return `${question} — ${!given ? "skipped" : isSecret ? "answered" : given}`;
  });
  return lines.join("\n");
}
