import * as z from "zod";
import { isCut } from "../protocol/cut";
import { INCOMING } from "./framing";

const divisible = z.object({ limit: z.number().min(2) });
const page = z.object({ data: z.array(z.unknown()) });

/** Whether a value holds text that was cut to make room, and not for its own size. */
function wasSqueezed(value: unknown): boolean {
  if (typeof value === "object" && value) return Object.values(value).some(wasSqueezed);
  return isCut(value) && Buffer.byteLength(JSON.stringify(value)) < INCOMING.tailBytes;
}

/** A single squeezed entry is taken to be too large by itself, so that it is not read again and again. */
function isCrowded(answer: unknown): boolean {
  const entries = page.safeParse(answer).data?.data ?? [];
  return isCut(entries) || entries.filter(wasSqueezed).length > 1;
}

/** Asks for ever smaller pages while their entries are cut only because there are too many of them. */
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
