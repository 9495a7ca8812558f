import * as vscode from "vscode";
import type { Suggestion } from "../../messages/actions";
import { suggestFiles } from "../../session/search/suggestions";
import type { Thread } from "../../threads";
import type { Target } from "../chat/feature";
import { underRealFolder } from "../shared/paths";
import { selectingEditor } from "./attachments";

const MAX_SUGGESTED_SKILLS = 50;

/** By the start of any word in the name: `$i` in a shell line should not bring up every skill. */
export async function suggestSkills(thread: Thread, query: string): Promise<Suggestion[]> {
  const words = (text: string) => `-${text.toLowerCase().replaceAll(":", "-")}`;
  return (await thread.context.skills())
    .filter(({ name }) => words(name).includes(words(query)))
    .slice(0, MAX_SUGGESTED_SKILLS)
    .map(({ name, description }) => ({ kind: "skill", label: name, detail: description, value: name }));
}

export async function suggestAttachments({ session, thread }: Target, query: string): Promise<Suggestion[]> {
  return [...suggestSpecial(query), ...(await suggestFiles(session, thread, query, openFiles()))];
}

function suggestSpecial(query: string): Suggestion[] {
  const specials = [
    ["selection", "The selected text"],
    ["problems", "Errors and warnings"],
    ["diff", "Uncommitted changes"],
  ] as const;
  return specials
    .filter(([kind]) => kind.startsWith(query.toLowerCase()) && (kind !== "selection" || selectingEditor()))
    .map(([kind, detail]) => ({ kind, label: kind, detail, value: "" }));
}

function openFiles(): string[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs.toSorted((a, b) => Number(b.isActive) - Number(a.isActive)))
    .flatMap(({ input }) =>
      input instanceof vscode.TabInputText && input.uri.scheme === "file" ? underRealFolder(input.uri) : [],
    );
}
