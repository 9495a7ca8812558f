import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { Automation } from "../../../src/automation/automation";

const onThread =
  (act) =>
  ({ session }, key, ...args) =>
    session.threads.use(key, (thread) => act(session, thread, ...args));

/** What a user can ask of a window from `openSession`, in a form that can be sent to another process. */
export const actions = {
  /** All that a window does by itself when it opens. */
  recover: ({ session }) => session.tasks.settled(),
  plan: ({ session }) => session.worktrees.newThread(),
  /** Makes a thread's worktree or brings it back, as showing the thread does. */
  async open({ session }, key, options) {
    const worktree = session.worktrees.of(key);
    await worktree.open(options);
    if (worktree.problem) throw new Error(worktree.problem);
    return worktree.site.top;
  },
  async turn({ show }, key, text) {
    const chat = await show(key);
    for (const { id } of chat.view.outbox) await chat.thread.queue.discard(id);
    const { status } = await chat.thread.submit({ text, origin: "user" }).finished;
    await chat.thread.changes.settled();
    chat.hide();
    return { status, problem: chat.view.outbox[0]?.problem };
  },
  /** Has automation send the wake that is due, and waits for its turn. */
  async wake({ session, clock }) {
    const ended = new Promise((resolve) =>
      session.threads.onOpen((thread) => thread.onEvent(({ type }) => type === "turnEnded" && resolve())),
    );
    await Automation.open(session, {}, clock);
    await ended;
  },
  /** The user adds a line below another, unless it is there already. The save is whole, since half of one would conflict. */
  insert({ session }, file, anchor, line) {
    const [text, draft] = [readFileSync(file, "utf8"), `${session.folder}.draft`];
    if (text.includes(line)) return;
    writeFileSync(draft, text.replace(`${anchor}\n`, `$&${line}\n`), { mode: statSync(file).mode });
    renameSync(draft, file);
  },
  moveIn: onThread(({ worktrees }, thread) => worktrees.moveIn(thread)),
  moveOut: onThread(({ worktrees }, thread) => worktrees.moveOut(thread)),
  apply: onThread(({ worktrees }, thread, options) => worktrees.apply(thread, options)),
  update: onThread(({ worktrees }, thread, options) => worktrees.update(thread, options)),
  async undoTransfer({ session }, key) {
    await session.checkout.changes.marks.read();
    const worktree = session.worktrees.of(key);
    const last = worktree.transfers.findLast(({ isUndone }) => !isUndone);
    return last && worktree.undo(last.id);
  },
  archive: onThread(({ threads }, thread) => threads.archive(thread)),
  restore: onThread(async ({ worktrees }, thread) => {
    await thread.restore();
    await worktrees.of(thread.key).present();
  }),
  delete: onThread(({ threads }, thread) => threads.delete(thread)),
};
