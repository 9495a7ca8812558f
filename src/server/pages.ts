import * as z from "zod";
import { isCut } from "../protocol/cut";
import { INCOMING } from "./framing";

const divisible = z.object({ limit: z.number().min(2) });
const page = z.object({ data: z.array(z.unknown()) });

/** Whether a value holds text that was truncated to fit the whole message, and not for its own length. */
function wasSqueezed(value: unknown): boolean {
  if (typeof value === "object" && value) return Object.values(value).some(wasSqueezed);
  return isCut(value) && Buffer.byteLength(JSON.stringify(value)) < INCOMING.tailBytes;
}

/**
 * Whether a smaller page would help. A single truncated entry counts as too large by itself, to avoid
 * retries.
 */
function isCrowded(answer: unknown): boolean {
  const entries = page.safeParse(answer).data?.data ?? [];
  return isCut(entries) || entries.filter(wasSqueezed).length > 1;
}

/**
 * Sends a paged request, and halves its `limit` for as long as entries are truncated because the page is too
 * big.
 */
export async function inFittingPage(
  params: object | undefined,
  ask: (params: object | undefined) => Promise<unknown>,
): Promise<unknown> {
  const answer = await ask(params);
  const limit = divisible.safeParse(params).data?.limit;
  return limit && isCrowded(answer)
    ? inFittingPage({ ...params, limit: Math.floor(limit / 2) }, ask)
    : answer;
}
