import { estimateTokens, wrapUntrusted } from "./prompt";

interface Message {
  role: "user" | "assistant";
  text: string;
}

/** The newest messages that fit the budget, as one text for a fresh thread. It says what it leaves out. */
export function projectHistory(
  messages: readonly Message[],
  budgetTokens = 8000,
): { text: string; kept: number; dropped: number } {
  const kept: string[] = [];
  let room = budgetTokens - estimateTokens(frame([], messages.length));
  for (const { role, text } of messages.toReversed()) {
    // No message takes more than half, so that a long reply leaves room for its question.
    const line = JSON.stringify({ role, text: shorten(text, budgetTokens / 2) });
    room -= estimateTokens(`${line}\n`);
    if (room < 0) break;
    kept.unshift(line);
  }
  const dropped = messages.length - kept.length;
  return { text: kept.length > 0 ? frame(kept, dropped) : "", kept: kept.length, dropped };
}

function frame(lines: string[], dropped: number): string {
  const omission = dropped > 0 ? ` Its first ${dropped} messages are left out.` : "";
  return (
    `This thread continues an earlier conversation, given here as background, one message a line.${omission}\n` +
    wrapUntrusted("earlier conversation", lines.join("\n"))
  );
}

function shorten(text: string, tokens: number): string {
  let result = text;
  for (let end = tokens * 2; end >= 1 && estimateTokens(JSON.stringify(result)) > tokens; end *= 0.8) {
    const length = Math.floor(Math.min(end, text.length / 2));
    const [head, tail] = [text.slice(0, length), text.slice(text.length - length)];
    result = `${head}\n[${text.length - 2 * length} characters left out]\n${tail}`;
  }
  return result;
}
