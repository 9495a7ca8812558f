import * as z from "zod";
import { realPath } from "../../base/paths";
import type { Permissions, ServerRequest, ServerRequestAnswer } from "../../protocol/serverRequests";

const pathEntry = z.object({ path: z.string() });

/** Tracks whether Codex was allowed to write outside the checkpointed folders, which Undo cannot restore. */
export class OutsideWrites {
  private standing = false;
  private granted: "turn" | "session" | undefined;
  /** The item ids of approved commands, and the command lines of those approved for more than one run. */
  private readonly approved = new Set<string>();

  constructor(private readonly covers: (file: string) => boolean) {}

  answered(request: ServerRequest, answer: ServerRequestAnswer): void {
    if (request.method === "item/permissions/requestApproval" && "permissions" in answer) {
      const outside = "fileSystem" in answer.permissions && this.goesOutside(request.params.permissions);
      this.standing ||= "fileSystem" in answer.permissions;
      if (outside && this.granted !== "session") this.granted = answer.scope;
    }
    if (request.method === "item/commandExecution/requestApproval" && "decision" in answer) {
      const { itemId, command, networkApprovalContext, additionalPermissions } = request.params;
      if (answer.decision === "decline" || answer.decision === "cancel" || networkApprovalContext) return;
      this.standing ||= answer.decision !== "accept";
      if (additionalPermissions && !this.goesOutside(additionalPermissions)) return;
      this.approved.add(itemId);
      if (answer.decision !== "accept" && command) this.approved.add(command);
    }
  }

  /** Codex's own reviewer has approved something in the user's place. */
  autoApproved(kind: string, itemId: string | undefined): void {
    if (kind === "requestPermissions") [this.granted, this.standing] = [this.granted ?? "turn", true];
    else if (itemId) this.approved.add(itemId);
  }

  turnEnded(): void {
    if (this.granted === "turn") this.granted = undefined;
  }

  /** Whether a command may have been let out of its sandbox without our being asked this time. */
  get hasStandingApproval(): boolean {
    return this.standing;
  }

  /** The warning to show if a command may have written outside the checkpointed folders. */
  gapOf(itemId: string, command: string, fullAccess: boolean): string | undefined {
    const rest = "Undo does not cover what it changed outside the workspace.";
    if (fullAccess) return `A command ran with full access. ${rest}`;
    if (this.approved.has(itemId) || this.approved.has(command)) {
      return `A command ran outside the sandbox. ${rest}`;
    }
    return this.granted && `A command was allowed to write elsewhere. ${rest}`;
  }

  private goesOutside({ fileSystem }: Permissions): boolean {
    const entries = (fileSystem?.entries ?? []).filter(({ access }) => access === "write");
    const paths = [
      ...(fileSystem?.write ?? []),
      ...entries.map(({ path }) => pathEntry.safeParse(path).data?.path),
    ];
    return paths.some((file) => file === undefined || !this.covers(realPath(file)));
  }
}
