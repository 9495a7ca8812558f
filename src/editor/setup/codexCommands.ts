import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import * as vscode from "vscode";
import { accessOption } from "../../messages/access";
import { describeLimit } from "../../messages/usage";
import type { McpServer } from "../../session/mcpServers";
import type { ThreadCommands } from "../chat/feature";
import { confirm, pick } from "../shared/dialogs";
import { uriOf } from "../shared/paths";
import { setting } from "../shared/settings";
import { openSignInPage } from "./signIn";

const serverItem = ({ name, state, signedOut, tools, error }: McpServer) => ({
  label: name,
  description: signedOut
    ? "pick to sign in"
    : state.replace("notStarted", "starts when first used").replace(/[A-Z]/g, " $&").toLowerCase(),
  detail: error ?? (tools.join(", ") || "No tools"),
  signedOut,
});

export const codexCommands = {
  async signIn({ chat, session }) {
    session.account.offerSignIn();
    await chat.reveal();
  },
  async signOut({ session }) {
    const detail = "The Codex CLI shares this login, and is signed out too.";
    if (await confirm("Sign out of Codex?", detail, "Sign Out")) await session.account.signOut();
  },
  async restartServer({ session: { threads, server }, thread }) {
    const others = threads.all.flatMap((each) =>
      each !== thread && each.status.busy ? each.status.title : [],
    );
    const question = "Restarting interrupts other threads too.";
    if (others.length && !(await confirm(question, others.join("\n"), "Restart"))) return;
    // If it fails, the panel says why.
    await server.restart().catch(() => undefined);
  },

  async openConfig({ session }) {
    const file = path.join(await session.codexHome(), "config.toml");
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, "", { flag: "a" });
    await vscode.window.showTextDocument(uriOf(file));
  },

  async showStatus({ session, thread: { status, checkout } }) {
    const { version, attached, proxy } = await session.server.connect();
    const { environment, config } = checkout;
    const { variables } = environment.plan(config.values ?? {}, { proxy });
    const names = Object.entries(variables).map(([name, value]) =>
      value === null ? `${name} (unset)` : name,
    );
    const { options, folders } = status;
    const usage = status.view.contextUsage;
    const facts = [
      ["Account", session.account.label || "none needed"],
      ...session.account.limits.map((limit) => ["Usage", describeLimit(limit)]),
      ["Model", [options.model ?? "default", options.effort].filter(Boolean).join(", ")],
      ["Access", accessOption(options).label],
      ["Prompt", options.profile],
      ["Context window", usage && `${usage.used.toLocaleString()} of ${usage.size.toLocaleString()} tokens`],
      ["Folders", folders.join(", ")],
      ["Environment", names.sort().join(", ")],
      ["Thread id", status.started ? status.id : undefined],
      ["Codex", version],
      ["Connection", attached ? setting("serverUrl") : setting("transport")],
      ["Proxy", proxy?.address],
    ];
    const items = facts.flatMap(([label, description]) =>
      label && description ? { label, description } : [],
    );
    const picked = await pick(items, { title: "Status", placeHolder: "Pick a line to copy it" });
    if (picked) await vscode.env.clipboard.writeText(picked.description);
  },

  async showMcpServers({ session: { mcpServers }, thread: { status } }) {
    const edit = {
      label: "Add or change servers in config.toml",
      iconPath: new vscode.ThemeIcon("gear"),
      signedOut: false,
    };
    const items = mcpServers
      .list(status.loaded ? status.id : undefined)
      .then((all) => [...all.map(serverItem), edit]);
    const picked = await pick(items, { title: "MCP servers" });
    if (picked?.signedOut) await openSignInPage(await mcpServers.startSignIn(picked.label));
    else if (picked) await vscode.commands.executeCommand("codexThreads.openConfig");
  },
} satisfies ThreadCommands;
