import type { Problem } from "../../messages/rows";
import type { TurnError } from "../../protocol/threads";

type Diagnosis = Pick<Problem, "title" | "remedies">;

const signInExpired: Diagnosis = {
  title: "Your sign-in is no longer valid",
  remedies: ["signIn", "continue"],
};
export const USAGE_LIMIT = "You have reached your usage limit";
const usageLimit: Diagnosis = { title: USAGE_LIMIT, remedies: ["continue", "model"] };
const unreachable: Diagnosis = {
  title: "Codex could not reach the model. Check your connection",
  remedies: ["continue", "openConfig"],
};
const providerFault: Diagnosis = { title: "The model's provider failed", remedies: ["continue", "model"] };

const diagnoses: Record<string, Diagnosis> = {
  unauthorized: signInExpired,
  usageLimitExceeded: usageLimit,
  rateLimitExceeded: usageLimit,
  contextWindowExceeded: { title: "The context window is full", remedies: ["compact", "continueFresh"] },
  modelNotFound: { title: "This model is not available", remedies: ["model"] },
  sandboxError: { title: "Codex could not start its sandbox", remedies: ["showLog", "openConfig"] },
  serverOverloaded: providerFault,
  internalServerError: providerFault,
  httpConnectionFailed: unreachable,
  responseStreamConnectionFailed: unreachable,
  responseStreamDisconnected: unreachable,
};

/** For the failures that Codex files under "other", whose message is all there is to go by. */
function diagnoseMessage(message: string): Diagnosis | undefined {
  const status = Number(/\bstatus:? (\d{3})\b/.exec(message)?.[1]);
  if (status === 401) return signInExpired;
  if (status === 429) return usageLimit;
  if (status) return providerFault;
  return /error sending request|stream disconnected/.test(message) ? unreachable : undefined;
}

export function describeError({ message, codexErrorInfo: info, additionalDetails }: TurnError): Problem {
  const code = (typeof info === "string" ? info : Object.keys(info ?? {})[0]) ?? "";
  const diagnosis =
    diagnoseMessage(message) ?? (Object.hasOwn(diagnoses, code) ? diagnoses[code] : undefined);
  return {
    ...(diagnosis ?? { title: "The turn failed", remedies: ["continue", "showLog"] }),
    detail: [message, additionalDetails].filter(Boolean).join("\n").slice(0, 4000),
  };
}
