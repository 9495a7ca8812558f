import { once } from "node:events";
import * as vscode from "vscode";
import { errorMessage } from "../../base/errors";
import type { Worktree } from "../../checkout/worktree";
import { plural } from "../../messages/words";
import type { Session } from "../../session/session";
import { MAX_IDLE_WORKTREES } from "../../session/worktrees/cleanUp";
import type { Chats } from "../chat/chats";
import { iconless, showFailure, showInfo } from "../shared/dialogs";
import type { Sessions } from "../shared/sessions";
import { diskSize } from "./wording";

interface Entry {
  session: Session;
  worktree: Worktree;
  /** Undefined if its threads have all left it. */
  key: string | undefined;
  title: string;
  /** The count of files that the list of threads has for it. */
  unapplied: number;
  /** Undefined until it has been measured. */
  bytes?: number;
}

const remove = { iconPath: new vscode.ThemeIcon("trash"), tooltip: "Remove from Disk (Its Work Is Saved)" };

const threadsIn = ({ session, worktree }: Entry) =>
  session.threads.all.filter(({ checkout }) => checkout.worktree === worktree);

const isInUse = (entry: Entry) =>
  !!entry.worktree.task ||
  entry.worktree.setup.state?.step === "running" ||
  threadsIn(entry).some(
    ({ status }) => status.shown || status.busy || status.hasPendingMessages || status.unstored,
  );

/** The list of threads has no title for one that is archived or still empty. */
async function titlesIn({ list, history, worktrees }: Session): Promise<Map<string, string>> {
  const isArchived = (worktree: Worktree) =>
    worktrees.threadsIn(worktree).length > 0 && worktrees.activeIn(worktree).length === 0;
  const asking = worktrees.all.some(isArchived) ? history.page({ query: "", archived: true }) : undefined;
  // Worktrees can be listed and removed even if Codex does not start.
  const archived = (await asking?.catch(() => undefined))?.entries ?? [];
  return new Map([...archived.map(({ key, title }) => [key, title] as const), ...(await list.titles())]);
}

async function entriesOf(session: Session): Promise<Entry[]> {
  const titles = await titlesIn(session);
  const { worktrees, list } = session;
  const { rows } = list;
  return worktrees.all
    .filter(({ record }) => record.state !== "planned")
    .map((worktree) => {
      const [keys, active] = [worktrees.threadsIn(worktree), worktrees.activeIn(worktree)];
      const key = [...active, ...keys].find((each) => titles.has(each)) ?? keys[0];
      const untitled = active.length > 0 ? "New thread" : "Archived thread";
      const unapplied = rows.find((row) => row.key === key)?.unapplied ?? 0;
      return {
        session,
        worktree,
        key,
        unapplied,
        title: key ? (titles.get(key) ?? untitled) : "Left by its thread",
      };
    });
}

function stateOf(entry: Entry): string {
  const { worktree } = entry;
  if (worktree.isMissing) return "deleted by hand";
  if (worktree.task === "removing") return "being removed";
  if (!worktree.isPresent) return "removed, with its work saved";
  return isInUse(entry) ? "in use" : "idle";
}

function factsOf(entry: Entry): string[] {
  const { worktree, bytes, unapplied } = entry;
  return [
    stateOf(entry),
    unapplied > 0 && `${plural(unapplied, "file")} to apply`,
    bytes === undefined ? "…" : diskSize(bytes),
    worktree.name,
    worktree.branch.name,
  ].flatMap((fact) => fact || []);
}

/** The title has its line to itself, since a long one would cut off what follows. */
const itemOf = (entry: Entry) => ({
  entry,
  label: iconless(entry.title),
  detail: iconless(factsOf(entry).join(" · ")),
  buttons: entry.worktree.isPresent && !isInUse(entry) ? [remove] : [],
});

async function removeIdle(entry: Entry): Promise<void> {
  const { session, worktree } = entry;
  try {
    if (isInUse(entry)) throw new Error("it is in use");
    await Promise.all(threadsIn(entry).map((thread) => session.threads.close(thread)));
    await worktree.remove(() => threadsIn(entry).length === 0);
  } catch (error) {
    showFailure(`The worktree ${worktree.name} stays, because ${errorMessage(error)}.`);
  }
}

/** Lists the worktrees with the disk that they use. Their sizes come in while the list is open, and it resolves once that closes. */
export async function showWorktrees(sessions: Sessions, chats: Chats): Promise<void> {
  const entries = (await Promise.all((await sessions.settled()).map(entriesOf))).flat();
  if (entries.length === 0) {
    return void showInfo("There are no worktrees. “New Thread in Worktree” makes one.");
  }
  entries.sort(
    ({ worktree: a }, { worktree: b }) =>
      Number(b.isPresent) - Number(a.isPresent) || b.record.usedAt - a.record.usedAt,
  );

  const list = vscode.window.createQuickPick<ReturnType<typeof itemOf>>();
  list.placeholder = `Choose one to open its thread. The ${MAX_IDLE_WORKTREES} latest idle ones stay on disk`;
  list.matchOnDetail = list.keepScrollPosition = true;
  const closed = new AbortController();
  function draw(): void {
    if (closed.signal.aborted) return;
    const active = list.activeItems[0]?.entry;
    const total = diskSize(entries.reduce((sum, { bytes = 0 }) => sum + bytes, 0));
    list.busy = entries.some(({ bytes }) => bytes === undefined);
    list.title = `${plural(entries.length, "worktree")}: ${list.busy ? "measuring" : `${total} on disk`}`;
    list.items = entries.map(itemOf);
    if (active) list.activeItems = list.items.filter(({ entry }) => entry === active);
  }
  async function measure(entry: Entry): Promise<void> {
    if (!closed.signal.aborted) entry.bytes = await entry.worktree.size();
    draw();
  }

  list.onDidHide(() => (closed.abort(), list.dispose()));
  list.onDidTriggerItemButton(async ({ item: { entry } }) => {
    if (entry.worktree.task === "removing") return;
    entry.bytes = undefined;
    draw();
    await removeIdle(entry);
    await measure(entry);
  });
  list.onDidAccept(async () => {
    const { session, key } = list.selectedItems[0]?.entry ?? {};
    if (!session) return;
    list.hide();
    if (key) await chats.goTo({ session, key }, "composer");
    else void showInfo("Its thread has moved to the folder. What is saved here goes when that is deleted.");
  });
  draw();
  list.show();
  const hidden = once(closed.signal, "abort");
  for (const entry of entries) await measure(entry);
  await hidden;
}
