import path from "node:path";
import { load as parseYaml } from "js-yaml";
import * as z from "zod";
import { garbledWarning } from "./decode";
import type { LeftOut, Source } from "./files/sources";
import type { Knowledge } from "./journal";
import type { PlanDraft } from "./planDraft";
import { estimateTokens } from "./prompt";
import type { FileReader } from "./reader";
import type { Skill } from "./skills/select";
import type { Snapshot } from "./snapshot";
import type { ContextAction, InspectedSource, Inspection } from "./types";

/** Compact is offered once outdated copies of files in the thread take up this share of the token limit. */
const STALE_SHARE = 0.25;

export async function inspect(
  snapshot: Snapshot,
  offers: Source[],
  draft: PlanDraft,
  known: Knowledge,
): Promise<Inspection> {
  const { limitTokens, reader } = snapshot.around;
  const skills = await Promise.all(snapshot.skills.map((skill) => skillRow(skill, draft, known, reader)));
  return {
    sources: [
      ...snapshot.sources.map((source) => fileRow(source, draft)),
      ...offers.map(offerRow),
      ...skills,
    ],
    notices: draft.notices,
    nextTokens: draft.tokens,
    totalTokens: snapshot.sources.reduce((sum, { content }) => sum + (content?.tokens ?? 0), 0),
    limitTokens,
    staleTokens: known.staleTokens,
    offerCompact: known.staleTokens > limitTokens * STALE_SHARE,
    warnings: [...draft.warnings, ...[...draft.garbled.values()].map(garbledWarning)],
  };
}

function switchesFor(leftOut: LeftOut | undefined): ContextAction[] {
  switch (leftOut?.cause) {
    case "choice":
      return ["include"];
    case "link":
    case "deniedLink":
      return ["allow"];
    case "config":
      return [];
    default:
      return ["excludeForThread", "excludeForFolder"];
  }
}

function fileRow(source: Source, draft: PlanDraft): InspectedSource {
  const { path: id, label, kind, leftOut, unsaved, codexReads } = source;
  const text = draft.texts.get(id) ?? "";
  const remark = codexReads === "always" ? "Codex reads this file for every thread" : undefined;
  const reason = leftOut?.reason ?? (unsaved ? "unsaved: the editor's text is sent" : remark);
  const switches = switchesFor(leftOut);
  const pinActions: ContextAction[] = [
    "unpin",
    ...switches.filter((action) => !action.startsWith("exclude")),
  ];
  return {
    id,
    label,
    kind,
    path: id,
    state: leftOut ? "leftOut" : id in draft.told ? "next" : "current",
    ...(reason && { reason }),
    tokens: estimateTokens(text),
    text,
    actions: kind === "pinned" ? pinActions : codexReads === "always" ? [] : switches,
  };
}

const offerRow = ({ path: id, label, kind, content }: Source): InspectedSource => ({
  id,
  label,
  kind,
  path: id,
  state: "offered",
  tokens: content?.tokens ?? 0,
  text: "",
  actions: ["add"],
});

async function skillRow(
  skill: Skill,
  draft: PlanDraft,
  known: Knowledge,
  reader: FileReader,
): Promise<InspectedSource> {
  const { path: id, name: label, leftOut } = skill;
  const row = { id, label, kind: "skill" as const, path: id, actions: switchesFor(leftOut) };
  const unsent = (reason: string) => ({ ...row, state: "leftOut" as const, reason, tokens: 0, text: "" });
  if (leftOut) return unsent(leftOut.reason);

  const told = draft.told[id] ?? known.told.get(id);
  const attached = told?.via === "input" || told?.via === "context";
  const goesNext = id in draft.told && (attached || known.started);
  if (!attached && !goesNext && skill.native && (await isHiddenFromModel(skill, reader))) {
    return unsent(`it is sent only when you name it as $${label}`);
  }
  const text = draft.texts.get(id) ?? "";
  return {
    ...row,
    state: goesNext ? "next" : attached ? "current" : "listed",
    tokens: estimateTokens(text),
    text,
  };
}

const hidingPolicy = z.object({ policy: z.object({ allow_implicit_invocation: z.literal(false) }) });

/** In its `agents/openai.yaml`, a skill can ask Codex to keep it out of the model's catalogue. */
async function isHiddenFromModel(skill: Skill, reader: FileReader): Promise<boolean> {
  const file = await reader.read(path.join(path.dirname(skill.path), "agents", "openai.yaml"), 100_000);
  try {
    return "text" in file && hidingPolicy.safeParse(parseYaml(file.text)).success;
  } catch {
    return false;
  }
}
