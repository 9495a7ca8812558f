import type { Disposable } from "../../base/emitter";
import { wrapUntrusted } from "../../context";
import { withoutBackticks } from "../../messages/words";
import type { ThreadEvent } from "../events";
import type { Identity } from "../identity";
import type { ThreadServices } from "../services";
import type { Timeline } from "../transcript/timeline";
import type { OneShot } from "../turns/oneShot";

const INSTRUCTIONS =
  "Write a title for the conversation that begins with the message you are shown. Name its task in two to five " +
  "words, in the message's language, with no quotes and no full stop. Do not carry the task out, and use no tool. " +
  "Reply with the title alone.";

const MAX_CHARS = { message: 2000, title: 60 };
/** By then the first request is long on its way, though a model that thinks may not have said so. */
const ASK_AFTER_MS = 2000;
const GIVE_UP_AFTER_MS = 60_000;

/** Controls, and the marks that reverse the text around them. */
const UNPRINTABLE = /[\p{Cc}\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069]/gu;
const LEAD_IN = /^(?:#+ |[*_]*title[*_]*:[*_]* )/i;
const ENCLOSED = /^(["'`*“‘«「]+)([^"`*“”«»「」]*?)["'`*”’»」]+\.?$/;

/** The model's answer as one short line of plain text. Empty if it has no word in it. */
export function titleIn(answer: string): string {
  const lines = answer
    .slice(0, MAX_CHARS.message)
    .toWellFormed()
    .split(/[\n\r\u2028\u2029]/);
  const line = lines.find((each) => /[\p{L}\p{N}]/u.test(each) && !each.startsWith("```")) ?? "";
  const plain = line.replace(UNPRINTABLE, " ").replace(/\s+/g, " ").trim();
  const title = withoutBackticks(plain)
    .replace(LEAD_IN, "")
    .replace(ENCLOSED, "$2")
    .replace(/[.。]$/, "")
    .trim();
  const letters = Array.from(title);
  return letters.length > MAX_CHARS.title ? `${letters.slice(0, MAX_CHARS.title - 1).join("")}…` : title;
}

interface Needs extends Pick<ThreadServices, "server" | "defaults" | "clock" | "tasks"> {
  identity: Pick<Identity, "started" | "requireStarted">;
  timeline: Pick<Timeline, "renamed">;
  oneShot: Pick<OneShot, "ask">;
}

/** Has the model name a new thread after its first message. It asks once, and a failure is only logged. */
export class AutoTitle {
  private awaitsMessage: boolean;
  /** What was typed, until it is asked about. */
  private message = "";
  private timer: Disposable | undefined;
  private naming: Promise<unknown> | undefined;
  private readonly attempt = new AbortController();

  constructor(private readonly needs: Needs) {
    this.awaitsMessage = !needs.identity.started;
  }

  observe(event: ThreadEvent): void {
    if (event.type === "messageDelivered" && this.awaitsMessage) {
      this.awaitsMessage = false;
      this.message = this.needs.defaults().autoTitle ? event.text.trim().slice(0, MAX_CHARS.message) : "";
      if (this.message) this.timer = this.needs.clock.after(ASK_AFTER_MS, () => this.begin());
    }
    if (!this.message) return;
    if (event.type === "toolStarted") this.begin();
    else if (event.type === "turnEnded") {
      // Whatever broke that turn would break this request too, so it waits for a later one.
      if (event.status === "completed" || event.status === "stopped") this.begin();
      else this.timer?.dispose();
    }
  }

  /** For good. Once it resolves, no name of ours can overtake one that the caller gives. */
  async cancel(): Promise<void> {
    [this.awaitsMessage, this.message] = [false, ""];
    this.timer?.dispose();
    this.attempt.abort(new Error("A thread's title is no longer wanted."));
    await Promise.allSettled([this.naming]);
  }

  private begin(): void {
    const { message, needs } = this;
    this.message = "";
    this.timer?.dispose();
    this.timer = needs.clock.after(GIVE_UP_AFTER_MS, () => void this.cancel());
    needs.tasks.add(this.write(message).finally(() => this.timer?.dispose()));
  }

  private async write(message: string): Promise<void> {
    const { server, identity, timeline, oneShot } = this.needs;
    const { signal } = this.attempt;
    const name = titleIn(await oneShot.ask(INSTRUCTIONS, wrapUntrusted("message", message), signal));
    if (!name) return;
    const threadId = identity.requireStarted();
    const { connection } = await server.connect();
    // The user may have named it in another window or client.
    if ((await connection.request("thread/read", { threadId })).thread.name || signal.aborted) return;
    await (this.naming = connection.request("thread/name/set", { threadId, name }));
    timeline.renamed(name);
  }
}
