import * as z from "zod";
import type { Problem, Remedy } from "../../messages/rows";
import { saysSignInAgain } from "../../protocol/account";
import type { TurnError } from "../../protocol/threads";

type Diagnosis = Pick<Problem, "title" | "remedies">;

const named = (title: string, ...remedies: Remedy[]): Diagnosis => ({ title, remedies });
/** No button helps here: the same request would be refused again. */
const refusedUnder = (policy: string) => named(`The request was refused under ${policy}`);
const spendLimit = (whose: string) =>
  named(`${whose} has reached its spend limit. Have it raised, then continue`, "continue", "signIn");

export const USAGE_LIMIT = "You have reached your usage limit";
const signInExpired = named("Your sign-in is no longer valid", "signIn", "continue");
const rateLimit = named("You have reached a per-minute limit. Wait a moment", "continue", "model");
const noCredit = named("The account is out of credit. Add some, then continue", "continue", "signIn");
const unreachable = named("Codex could not reach the model. Check your connection", "continue", "openConfig");
const providerFault = named("The model's provider failed", "continue", "model");
const atCapacity = named("The model is at capacity", "continue", "model");
const rejected = named("The provider rejected the request", "model", "continueFresh");
const unexplained = named("The turn failed", "continue", "showLog");

/** Error codes that are specific enough to explain the failure. */
const byCode = new Map(
  Object.entries({
    unauthorized: signInExpired,
    rateLimitExceeded: rateLimit,
    apiKeySpendLimitExceeded: spendLimit("Your API key"),
    projectSpendLimitExceeded: spendLimit("Your project"),
    organizationSpendLimitExceeded: spendLimit("Your organisation"),
    sessionBudgetExceeded: named("This thread has used up its token budget", "continueFresh", "openConfig"),
    contextWindowExceeded: named("The context window is full", "compact", "continueFresh"),
    modelNotFound: named("This model is not available", "model"),
    serverOverloaded: atCapacity,
    policyCapacityUnavailable: atCapacity,
    flexUnavailable: named("The Flex service tier has no capacity now", "continue", "openConfig"),
    internalServerError: providerFault,
    cyberPolicy: refusedUnder("the provider's cybersecurity policy"),
    bioPolicy: refusedUnder("the provider's biological safety policy"),
    inferenceHookDenied: refusedUnder("your organisation's policy"),
    misalignmentPolicyViolation: named("The provider's safety check stopped the turn. Review what Codex did"),
    tooManyDenials: named("Codex stopped because too many of its actions were denied", "openConfig"),
    sandboxError: named("Codex could not start its sandbox", "showLog", "openConfig"),
    threadRollbackFailed: named("Codex could not rewind the thread", "showLog", "continueFresh"),
    activeTurnNotSteerable: named("A review or compaction takes no messages while it runs", "continue"),
  }),
);

/** Causes that Codex reports under a general code, and that only the message tells apart. */
const byMessage: [RegExp, Diagnosis][] = [
  [/spend cap/, spendLimit("Your workspace")],
  [/out of credits|^Quota exceeded/, noCredit],
  [/upgrade to Plus: /, named("Your plan does not include Codex", "signIn")],
  [
    /country, region, or territory|unsupported_country|restricted region|not available in your (country|region)/i,
    named("The provider does not serve your region. Check any VPN or proxy", "continue", "openConfig"),
  ],
  [
    /usage polic|content (management )?policy|for safety reasons/i,
    refusedUnder("the provider's usage policy"),
  ],
  [/discovery unauthorized/, signInExpired],
];

const byStatus = new Map([
  [401, signInExpired],
  [402, noCredit],
  [403, named("The provider denied access", "signIn", "model", "openConfig")],
  [404, named("The provider has no such model or address", "model", "openConfig")],
  [408, unreachable],
  [413, named("The request is too large for the provider", "compact", "continueFresh")],
  [429, rateLimit],
]);

/** Codes that count only when neither the message nor an HTTP status says more. */
const byWideCode = new Map(
  Object.entries({
    usageLimitExceeded: named(USAGE_LIMIT, "continue", "model"),
    badRequest: rejected,
    httpConnectionFailed: unreachable,
    responseStreamConnectionFailed: unreachable,
    responseStreamDisconnected: unreachable,
    responseTooManyFailedAttempts: unreachable,
  }),
);

const UNREACHABLE = /error sending request|stream disconnected|discovery (failed|timed out)/;
/** For an HTTP 400, Codex's message is just the response's JSON body. */
const RAW_BODY = /^\s*\{\s*"/;

const withStatus = z.object({ httpStatusCode: z.number() });

function diagnose({ message, codexErrorInfo: info }: TurnError): Diagnosis {
  const [code = "", data] = typeof info === "string" ? [info] : (Object.entries(info ?? {})[0] ?? []);
  const status =
    withStatus.safeParse(data).data?.httpStatusCode ?? Number(/\bstatus:? (\d{3})\b/.exec(message)?.[1]);
  const known =
    byCode.get(code) ?? byMessage.find(([pattern]) => pattern.test(message))?.[1] ?? byStatus.get(status);
  if (known) return known;
  if (status) return status < 500 ? rejected : providerFault;
  if (saysSignInAgain(message)) return signInExpired;
  if (UNREACHABLE.test(message)) return unreachable;
  return byWideCode.get(code) ?? (RAW_BODY.test(message) ? rejected : unexplained);
}

const providerError = z.object({ message: z.string().min(1) });
const providerBody = z.union([
  z.object({ error: providerError }).transform(({ error }) => error.message),
  z.object({ error: z.string().min(1) }).transform(({ error }) => error),
  z.object({ detail: z.string().min(1) }).transform(({ detail }) => detail),
  providerError.transform(({ message }) => message),
]);

/** The sentence in a provider's JSON body. Any other text stays as it is. */
export function sentenceIn(message: string): string {
  try {
    return providerBody.parse(JSON.parse(message));
  } catch {
    return message;
  }
}

export function describeError(error: TurnError): Problem {
  const detail = [sentenceIn(error.message), error.additionalDetails]
    .filter(Boolean)
    .join("\n")
    .slice(0, 4000);
  return { ...diagnose(error), detail };
}

/** The cause is shortened, because it can be a proxy's whole error page. */
const CAUSE_CHARS = 300;

/** One line for an error that Codex will retry. The cause is added, since the message only counts attempts. */
export function describeRetry({ message, additionalDetails }: TurnError): string {
  const cause = additionalDetails?.replace(/\s+/g, " ").trim();
  if (!cause) return message;
  return `${message} (${cause.length > CAUSE_CHARS ? `${cause.slice(0, CAUSE_CHARS)}…` : cause})`;
}
