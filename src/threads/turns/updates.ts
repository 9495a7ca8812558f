import { randomBytes } from "node:crypto";
import type { ThreadChanges, TurnNote } from "../../changes";
import type { SyncSummary, ThreadContext } from "../../context";
import { syncedNames } from "../../messages/synced";
import type { ItemOf } from "../../protocol/items";
import type { EndedCall, ToolCall } from "../../server/hooks/endpoint";
import type { Outbox } from "../composer/outbox";
import type { Loader } from "../loading/loader";
import type { Lock } from "../services";
import { hasActiveGoal, isSteerable } from "../state";
import { warningNote } from "../transcript/asides";
import { clipNote } from "../transcript/itemRows";
import type { Note } from "../transcript/journal";
import type { Timeline } from "../transcript/timeline";
import { namedFiles } from "./namedFiles";
import type { PendingUpdates } from "./pendingUpdates";
import type { Running } from "./running";
import type { Stopper } from "./stopper";

const TOOL_NAME = "editor_update";

interface Needs {
  context: ThreadContext;
  changes: Pick<ThreadChanges, "follow">;
  loader: Pick<Loader, "loaded">;
  outbox: Pick<Outbox, "inState">;
  pendingUpdates: PendingUpdates;
  running: Pick<Running, "state">;
  stopper: Pick<Stopper, "stop">;
  timeline: Pick<Timeline, "note">;
  lock: Lock;
}

/**
 * Keeps a running turn's context current, at the start and the end of each tool call, while Codex waits for our hook.
 *
 * An update joins the turn as a tool output with a new `additionalContext`. A hook's own answer would be dropped by
 * compaction, which would bring back the old text. A steer would cut the running tool short and pose as the user.
 */
export class Updates {
  /** A turn that an update began, because the one that it was meant for had just ended. */
  private strayTurnId: string | undefined;

  constructor(private readonly needs: Needs) {}

  /** Nothing was prepared for a turn that a goal starts, and it may never call a tool. */
  async turnAnnounced(): Promise<void> {
    const [{ loaded }, { state }] = [this.needs.loader, this.needs.running];
    if (!loaded || state.turn?.origin !== "external" || !hasActiveGoal(state)) return;
    await this.update({ threadId: loaded.threadId, turnId: state.turn.id, id: "" }, { isNewCall: true });
  }

  async toolStarting(call: ToolCall): Promise<void> {
    const { files, folders } = namedFiles(call);
    await this.needs.context.touched(files, folders);
    await this.update(call, { isNewCall: true });
  }

  toolEnded(call: EndedCall): Promise<void> {
    return this.update(call, { isNewCall: false });
  }

  /** Codex echoes an update when it gives it to the model. An interrupt before then drops it. */
  async confirm({ output }: ItemOf<"functionCallOutput">, turnId: string): Promise<void> {
    const { context, timeline, pendingUpdates } = this.needs;
    const update = pendingUpdates.all.find((each) => each.output === output);
    if (!update) return;
    for (const row of rowsFor(update.summary, update.note)) timeline.note(row);
    await Promise.all([context.commit(update.id, turnId), update.note?.commit()]);
    pendingUpdates.remove(update);
  }

  /** Call it whenever Codex has announced a turn. */
  async stopIfStray(): Promise<void> {
    const { running, stopper } = this.needs;
    if (this.strayTurnId && running.state.turn?.id === this.strayTurnId) await stopper.stop();
  }

  private async update(call: EndedCall, { isNewCall }: { isNewCall: boolean }) {
    const { context, changes, lock } = this.needs;
    if (!this.loadedFor(call)) return;
    const changed = await changes.follow(call.turnId).changedFiles(isNewCall ? undefined : call.id);
    // Each map replaces the last, so updates and steers have to reach Codex in the order in which they were planned.
    await lock(() => this.send(call, { isNewCall, changed }));
    await context.touched(changed);
  }

  private async send(call: EndedCall, moment: { isNewCall: boolean; changed: string[] }): Promise<void> {
    const { context, changes, outbox, pendingUpdates, running } = this.needs;
    const { threadId, turnId } = call;
    const loaded = this.loadedFor(call);
    if (!loaded) return;
    const [snapshot, note] = await Promise.all([context.readInTurn(moment), changes.follow(turnId).note()]);
    const id = randomBytes(4).toString("hex");
    const ahead = [...pendingUpdates.all, ...outbox.inState("sending")].map((each) => each.id);
    const plan = await context.planUpdate(snapshot, {
      messageId: id,
      loaded: loaded.context,
      ahead,
      remark: note?.text,
    });
    if (!plan || !this.loadedFor(call)) return;

    const output = `The user's editor has updated your context (${id}).`;
    const update = { id, turnId, output, summary: plan.summary, note };
    pendingUpdates.add(update);
    try {
      const { turn } = await loaded.connection.request("turn/start", {
        threadId,
        input: [],
        toolOutput: { name: TOOL_NAME, namespace: null, output },
        additionalContext: { ...plan.additionalContext, ...loaded.notes },
      });
      note?.sent();
      if (turn.id !== turnId && !hasActiveGoal(running.state)) this.strayTurnId = turn.id;
    } catch (error) {
      pendingUpdates.remove(update);
      throw error;
    }
    await this.stopIfStray();
  }

  /** Undefined unless the call is of the thread's own turn, and that goes on. A sub-agent or a reviewer has its own. */
  private loadedFor({ threadId, turnId }: EndedCall) {
    const [{ loaded }, { state }] = [this.needs.loader, this.needs.running];
    return loaded?.threadId === threadId && state.turn?.id === turnId && isSteerable(state)
      ? loaded
      : undefined;
  }
}

function rowsFor({ changes }: SyncSummary, note: TurnNote | undefined): Note[] {
  const synced = syncedNames(changes);
  const texts = [
    synced.length > 0 && `Synced ${synced.join(", ")}`,
    note?.hasUndos && "Told Codex what you undid or restored",
    note?.edited.length && `Told Codex of your edits to ${note.edited.join(", ")}`,
  ];
  return [
    ...texts.flatMap((text): Note | [] => (text ? { kind: "note", icon: "sync", text: clipNote(text) } : [])),
    ...changes.flatMap(({ label, change, reason = "" }) =>
      change === "leftOut" ? warningNote(`Left out ${label}: ${reason}`) : [],
    ),
  ];
}
