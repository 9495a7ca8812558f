import { quote } from "../../base/quote";
import { withdrawal } from "../entries";
import { everTold, type Knowledge, possiblyTold } from "../journal";
import type { PlanDraft } from "../planDraft";
import { digest, estimateTokens } from "../prompt";
import type { Told } from "../stored";
import type { SyncChange, ThreadLoad } from "../types";
import { filePassage, handedBack, type Note } from "./passages";
import type { Source } from "./sources";

const GONE = "it is no longer part of the context";

/**
 * Adds each file to `additionalContext` unless Codex has loaded its current text itself, and withdraws the files
 * that are gone.
 */
export function planFiles(draft: PlanDraft, sources: Source[], loaded: ThreadLoad, known: Knowledge): void {
  const byId = new Map(sources.map((source) => [source.path, source]));
  const now = new Map<string, Told>();
  for (const [id, told] of everTold(known)) {
    if (told.kind !== "skill" && told.kind !== "note") {
      now.set(id, { ...told, via: "none", version: GONE, tokens: 0 });
    }
  }
  for (const [id, { name }] of Object.entries(loaded.native)) {
    if (!now.has(id)) {
      now.set(id, { kind: "agents", label: name, name, via: "none", version: GONE, tokens: 0 });
    }
  }
  for (const source of sources) now.set(source.path, deliver(draft, source, loaded));

  const differs = (id: string, { via, version, kind, name }: Told) => {
    const before = known.told.get(id);
    return before?.via !== via || before.version !== version || before.kind !== kind || before.name !== name;
  };
  // Codex sends its AGENTS.md files as one text, so a change to one repeats them all.
  const codexResends = [...now].some(
    ([id, told]) => [told, known.told.get(id)].some((one) => one?.via === "codex") && differs(id, told),
  );

  for (const [id, told] of now) {
    const isNews = differs(id, told) || known.maybeTold.has(id) || (codexResends && told.via === "codex");
    const notice = noticeFor(told, possiblyTold(known, id), id in loaded.native);
    if (notice) draft.notify({ group: "file", name: told.name, heading: notice });
    if (!isNews) continue;
    // A file above the thread's folder is named by its whole path, which a move changes.
    const before = known.told.get(id);
    if (before?.via === "context" && before.name !== told.name) {
      const heading = withdrawal(before.name, `it is now ${quote(told.name)}`);
      draft.notify({ group: "file", name: before.name, heading });
    }
    draft.told[id] = told;
    draft.tokens += told.tokens + estimateTokens(notice ?? "");
    const change = changeOf(before, told, byId.get(id));
    if (change && told.kind !== "note") draft.changes.push({ label: told.label, kind: told.kind, ...change });
  }
}

function deliver(draft: PlanDraft, source: Source, loaded: ThreadLoad): Told {
  const { path: id, kind, label, name, content, saved, leftOut } = source;
  if (!content) return { kind, label, name, via: "none", version: leftOut?.reason ?? GONE, tokens: 0 };
  const byCodex = loaded.native[id]?.version === content.version;
  const codexText = saved?.version === content.version ? saved.codexText : content.text;
  const text = byCodex ? codexText.trim() : draft.add(filePassage(source, content.text));
  draft.texts.set(id, text);
  if (source.garbled) draft.garbled.set(id, label);
  const via = byCodex ? "codex" : "context";
  return { kind, label, name, via, version: content.version, tokens: estimateTokens(text) };
}

/**
 * What to say in place of a text that we stop sending. The model is not told when a key is dropped, and would go
 * on following it.
 */
function noticeFor(now: Told, earlier: Told[], codexHolds: boolean): string | undefined {
  if (now.via === "context") return undefined;
  if (now.via === "codex") {
    return earlier.some(({ via }) => via === "context") ? handedBack(now.name) : undefined;
  }
  // Codex repeats the `AGENTS.md` that it loaded after every compaction, so its withdrawal is kept until the
  // thread is reloaded.
  return codexHolds || earlier.some(({ via }) => via !== "none")
    ? withdrawal(now.name, now.version)
    : undefined;
}

function changeOf(
  before: Told | undefined,
  now: Told,
  source: Source | undefined,
): Pick<SyncChange, "change" | "reason"> | undefined {
  const wasHeld = before !== undefined && before.via !== "none";
  if (before?.version === now.version) return undefined;
  if (now.via !== "none") {
    return { change: wasHeld ? "changed" : "new", ...(source?.unsaved && { reason: "unsaved" }) };
  }
  const leftOut = source?.leftOut;
  if (leftOut && !["choice", "empty", "missing", "waiting"].includes(leftOut.cause)) {
    return { change: "leftOut", reason: leftOut.reason };
  }
  return wasHeld ? { change: "removed", ...(leftOut && { reason: leftOut.reason }) } : undefined;
}

export function planNote(draft: PlanDraft, { name, text, ended }: Note, known: Knowledge): void {
  const id = `note:${name}`;
  const earlier = possiblyTold(known, id);
  if (text === undefined && earlier.every(({ via }) => via === "none")) return;
  const sent = draft.notify({ group: "note", name, heading: "From the user's editor:", text: text ?? ended });
  const version = digest(sent);
  if (known.told.get(id)?.version === version && !known.maybeTold.has(id)) return;
  const tokens = estimateTokens(sent);
  draft.told[id] = {
    kind: "note",
    label: name,
    name,
    version,
    via: text === undefined ? "none" : "context",
    tokens,
  };
  draft.tokens += tokens;
}
