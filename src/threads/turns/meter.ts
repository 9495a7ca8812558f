import type { TurnStats } from "../../messages/rows";
import type { Item } from "../../protocol/items";
import type { Notification } from "../../protocol/notifications";

/** These start once the model has finished writing a call, and their time is not the model's. */
const toolWork = new Set<Item["type"]>([
  "commandExecution",
  "fileChange",
  "mcpToolCall",
  "dynamicToolCall",
  "collabAgentToolCall",
  "sleep",
]);

/** Measures one turn from its notifications. */
export class TurnMeter {
  private readonly stats: TurnStats;
  private responseStartedAt: number;
  private responseEndedAt: number | undefined;
  private modelMs = 0;
  private lastTotal: number | undefined;

  constructor(
    private readonly sentAt: number,
    requestedAt: number,
  ) {
    this.responseStartedAt = requestedAt;
    const preparingMs = Math.round(requestedAt - sentAt);
    this.stats = { preparingMs, inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
  }

  observe({ method, params }: Notification, now: number): void {
    if (method === "item/started" && toolWork.has(params.item.type)) {
      this.paused(now);
    } else if ("delta" in params) {
      this.heardModel(now);
    } else if (method === "item/completed" && params.item.type === "agentMessage") {
      this.heardModel(now);
    } else if (method === "thread/tokenUsage/updated") {
      const { total, last } = params.tokenUsage;
      // Codex repeats the last usage when it has nothing new, and the total then stands still.
      if (total.totalTokens === this.lastTotal || this.stats.firstTokenMs === undefined) return;
      this.lastTotal = total.totalTokens;
      this.stats.inputTokens += last.inputTokens;
      this.stats.cachedTokens += last.cachedInputTokens;
      this.stats.outputTokens += last.outputTokens;
      this.modelMs += (this.responseEndedAt ?? now) - this.responseStartedAt;
      this.responseStartedAt = now;
      this.responseEndedAt = undefined;
    }
  }

  /** The model has asked for something, and the time until it is answered is not the model's. */
  paused(now: number): void {
    this.heardModel(now);
    this.responseEndedAt ??= now;
  }

  read(): TurnStats {
    const { outputTokens } = this.stats;
    const tokensPerSecond = this.modelMs > 0 ? Math.round((outputTokens * 1000) / this.modelMs) : undefined;
    return { ...this.stats, tokensPerSecond };
  }

  private heardModel(now: number): void {
    this.stats.firstTokenMs ??= Math.round(now - this.sentAt);
  }
}
