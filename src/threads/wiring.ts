import type { Disposable, Event } from "../base/emitter";
import type { ThreadEvent } from "./events";
import type { Parts } from "./parts";
import { watchGoalGaps } from "./turns/goalGaps";
import { turnSetup } from "./turns/setup";

/** Has each part hear what the others report. What Codex reports comes in through the inbox. */
export function connectParts(parts: Parts, onEvent: Event<ThreadEvent>, onChange: Event<void>): Disposable {
  const { key, tasks, report, folder, identity, settings, draft, outbox } = parts;
  const { loader, preloader, approvals, changes, context, goal, submissions, updates } = parts;
  const { checkout } = parts.placement;

  watchGoalGaps(parts, onEvent, onChange);
  onEvent((event) => submissions.observe(event));
  onEvent((event) => parts.autoTitle.observe(event));
  onEvent(() => parts.sampler.outboxChanged());
  onEvent((event) => {
    if (event.type === "messageDelivered") tasks.add(goal.messageDelivered(event));
    if (event.type === "turnStarted") tasks.add(updates.stopIfStray());
    const changed = event.type === "filesChanged" && changes.summary(event.turnId);
    if (changed) tasks.add(context.touched(changed.files.map(({ path }) => path)));
  });

  // An update that fails is logged and tried again at the next call. It must not fail the hook, and so the checkpoint.
  const logged = (update: Promise<void>) => (tasks.add(update), update.catch(() => undefined));
  parts.ownHooks.listen({
    toolStarting: (call) =>
      Promise.all([changes.signals.toolStarting(call), logged(updates.toolStarting(call))]),
    toolEnded(call) {
      changes.signals.toolEnded(call.id);
      return logged(updates.toolEnded(call));
    },
  });
  changes.onChange(report.changed);
  draft.onChange(report.changed);
  // While the user types, get ahead with what Send will need.
  draft.onChange(() => {
    if (draft.empty) return;
    if (checkout.isPresent) changes.prepare(settings.folders);
    preloader.refreshSoon();
    if (!identity.started) tasks.add(folder.listAsDraft(key, true));
  });
  // The stored draft keeps its copy of a sent message until the outbox is on disk.
  outbox.onStored(() => draft.flush());

  // Codex repeats the open requests of a turn that went on without us, but does not announce their items again.
  loader.onRejoin(({ threadId, turn }) => {
    for (const item of turn.items) approvals.expect(item);
    changes.signals.rejoin(threadId, turn, turnSetup(loader, settings));
  });

  // A worktree outlives the thread, so these have to be disposed.
  const subscriptions = checkout.worktree
    ? [
        checkout.worktree.onChange(() => {
          report.changed();
          if (!checkout.worktree?.setup.state) preloader.refreshSoon();
        }),
        checkout.changes.transfers.onChange(report.changed),
        checkout.config.onChange(report.changed),
      ]
    : [];
  return { dispose: () => subscriptions.forEach((each) => each.dispose()) };
}
