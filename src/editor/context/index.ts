import path from "node:path";
import * as vscode from "vscode";
import type { Chats } from "../chat/chats";
import type { Feature } from "../chat/feature";
import type { Sessions } from "../shared/sessions";
import { askCommands } from "./askCommands";
import { attachCommands } from "./attachCommands";
import { attachPath, attachSelection } from "./attachments";
import { offerFixes } from "./fixes";
import { inspect, sourceText } from "./inspector";
import { memoryCommands } from "./memoryCommands";
import { SkillDiagnostics } from "./skillDiagnostics";
import { suggestAttachments, suggestSkills } from "./suggestions";

/** What a thread is told: attachments, pins, memory and skills, and the inspector that shows them. */
export function contextFeature({ sessions, chats }: { sessions: Sessions; chats: Chats }) {
  const skillDiagnostics = new SkillDiagnostics();
  sessions.whileOpen(({ checkout }) => skillDiagnostics.watch(checkout.context));
  return {
    actions: {
      suggest: (target, { trigger, query }) =>
        trigger === "$" ? suggestSkills(target.thread, query) : suggestAttachments(target, query),
      attach: async ({ thread }, { kind, path: given = "" }) => {
        if (kind === "selection") await attachSelection(thread);
        else if (kind === "path") await attachPath(thread, path.resolve(thread.checkout.root, given));
        else if (kind === "uri") {
          await attachPath(thread, vscode.Uri.file(vscode.Uri.parse(given).path).fsPath);
        } else thread.draft.attach({ kind, label: kind === "diff" ? "Git diff" : "Problems" });
      },
      attachImage: ({ thread }, { name, base64 }) =>
        thread.draft.attachImage(name, Buffer.from(base64, "base64")),
      inspect: ({ thread }) => inspect(thread),
      sourceText: ({ thread }, { id }) => sourceText(thread, id),
      changeSource: async ({ session, thread }, { id, action }) => {
        await thread.context.change(id, action);
        session.contextChanged();
      },
    },
    threadCommands: { ...attachCommands, ...askCommands(sessions), ...memoryCommands },
    globalCommands: { showContext: () => chats.current.reveal("inspector") },
    subscriptions: [
      skillDiagnostics,
      offerFixes(),
      vscode.workspace.onDidSaveTextDocument(() => {
        for (const session of sessions.all) session.contextChanged();
      }),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (!event.affectsConfiguration("codexThreads")) return;
        for (const session of sessions.all) {
          session.checkout.context.refreshSkills();
          session.contextChanged();
        }
      }),
    ],
  } satisfies Feature;
}
