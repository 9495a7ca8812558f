import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { accessOption } from "../../messages/access";
import { describeLimit } from "../../messages/usage";
import { threadView } from "../../threads/view";
import { openSignInPage } from "../setup/signIn";
import { confirm, pick } from "../shared/dialogs";
import { uriOf } from "../shared/paths";
import { setting } from "../shared/settings";
import type { ThreadCommand } from "./types";

export const codexCommands = {
  async signIn({ chat, thread }) {
    thread.session.account.offerSignIn();
    await chat.reveal();
  },
  async signOut({ thread }) {
    if (
      await confirm(
        "Sign out of Codex?",
        "The Codex CLI shares this login, and is signed out too.",
        "Sign Out",
      )
    ) {
      await thread.session.account.signOut();
    }
  },
  async restartServer({ thread }) {
    const { threads, server } = thread.session;
    const others = threads.all.filter((each) => each !== thread && each.turns.busy).map(({ title }) => title);
    if (
      others.length &&
      !(await confirm("Restarting interrupts other threads too.", others.join("\n"), "Restart"))
    ) {
      return;
    }
    // If it fails, the panel says why.
    await server.restart().catch(() => undefined);
  },

  async openConfig({ thread: { session } }) {
    const { server, host } = session;
    const fallback = host.server.env.CODEX_HOME ?? path.join(host.home, ".codex");
    const home = server.status.state === "ready" ? (await server.connect()).codexHome : fallback;
    const file = path.join(home, "config.toml");
    await mkdir(home, { recursive: true });
    await writeFile(file, "", { flag: "a" });
    await vscode.window.showTextDocument(uriOf(file));
  },

  async showStatus({ thread }) {
    const { session } = thread;
    const { version, attached } = await session.server.connect();
    const { options, contextUsage: usage } = threadView(thread);
    const facts = [
      ["Account", session.account.label || "none needed"],
      ...session.account.limits.map((limit) => ["Usage", describeLimit(limit)]),
      ["Model", [options.model ?? "default", options.effort].filter(Boolean).join(", ")],
      ["Access", accessOption(thread.access).label],
      ["Prompt", thread.profile],
      ["Context window", usage && `${usage.used.toLocaleString()} of ${usage.size.toLocaleString()} tokens`],
      ["Folders", thread.folders.join(", ")],
      ["Thread id", thread.record.value.threadId],
      ["Codex", version],
      ["Connection", attached ? setting("serverUrl") : setting("transport")],
    ];
    const items = facts.flatMap(([label, description]) =>
      label && description ? { label, description } : [],
    );
    const picked = await pick(items, {
      title: "Status",
      placeHolder: "Pick a line to copy it",
    });
    if (picked) await vscode.env.clipboard.writeText(picked.description);
  },

  async showMcpServers({ thread }) {
    const { connection } = await thread.session.server.connect();
    const listed = connection.request("mcpServerStatus/list", {
      threadId: thread.loader.current?.threadId,
      limit: 100,
    });
    const items = listed.then(({ data }) => [
      ...data.map(({ name, runtimeStatus, authStatus, tools, toolsError }) => {
        const signedOut = authStatus === "notLoggedIn" || runtimeStatus === "authenticationRequired";
        const state = signedOut
          ? "pick to sign in"
          : (runtimeStatus ?? "configured")
              .replace("notStarted", "starts when first used")
              .replace(/[A-Z]/g, " $&")
              .toLowerCase();
        return {
          label: name,
          description: state,
          detail: toolsError ?? (Object.keys(tools).join(", ") || "No tools"),
          signedOut,
        };
      }),
      {
        label: "Add or change servers in config.toml",
        iconPath: new vscode.ThemeIcon("gear"),
        signedOut: false,
      },
    ]);
    const picked = await pick(items, { title: "MCP servers" });
    if (!picked) return;
    if (!picked.signedOut) await vscode.commands.executeCommand("codexThreads.openConfig");
    else {
      await openSignInPage(
        (await connection.request("mcpServer/oauth/login", { name: picked.label })).authorizationUrl,
      );
    }
  },
} satisfies Record<string, ThreadCommand>;
