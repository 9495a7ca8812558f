import type { HostMessage } from "../../messages/actions";
import { diffState, emptyState, type PanelState, type Patch } from "../../messages/patch";

const FRAME_MS = 16;
/** Text that comes faster than anyone reads is drawn less often, which leaves the processor to the stream. */
const FLOOD = { charsPerMs: 10, holdMs: 250 };
/** About as long as Codex needs to get a message to the model. */
const REST_MS = 100;

/** Anything but more text, such as a request or the end of the reply, is never held back. */
function isFlood({ appended = [], ...rest }: Patch, sinceMs: number): boolean {
  if (Object.keys(rest).length || sinceMs >= FLOOD.holdMs) return false;
  return appended.some(({ text }) => text.length > sinceMs * FLOOD.charsPerMs);
}

/** Sends a webview what has changed, at most once a frame. */
export class PatchSender {
  /** Undefined until the webview has said that it is ready. */
  private sent: PanelState | undefined;
  private number = 0;
  private sentAt = 0;
  private nextAt = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    /** Undefined while there is nothing to show. */
    private readonly read: () => { state: PanelState; folder: string } | undefined,
    private readonly post: (message: HostMessage) => void,
  ) {}

  get ready(): boolean {
    return this.sent !== undefined;
  }

  /** Starts over, with a snapshot. */
  start(): void {
    [this.sent, this.number] = [emptyState, 0];
    this.flush();
  }

  stop(): void {
    clearTimeout(this.timer);
    this.sent = this.timer = undefined;
  }

  schedule(): void {
    this.timer ??= setTimeout(() => this.send("paced"), Math.max(0, this.nextAt - performance.now()));
  }

  /** Puts off the next scheduled patch, which leaves the processor to Codex. */
  rest(): void {
    this.nextAt = performance.now() + REST_MS;
  }

  flush(): void {
    this.send("at once");
  }

  private send(when: "paced" | "at once"): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const now = this.sent && this.read();
    const patch = this.sent && now && diffState(this.sent, now.state);
    if (!now || !patch) return;
    const time = performance.now();
    this.nextAt = time + FRAME_MS;
    if (when === "paced" && isFlood(patch, time - this.sentAt)) return this.schedule();
    [this.sent, this.sentAt] = [now.state, time];
    this.post({ type: "patch", number: this.number++, hostTime: Date.now(), patch, folder: now.folder });
  }
}
