import * as z from "zod";
import type { Item } from "../../protocol/items";
import type { ServerRequest, ServerRequestAnswer } from "../../protocol/serverRequests";
import type { TurnSetup } from "../types";
import { OutsideWrites } from "./outsideWrites";
import type { Call, ToolRuns } from "./toolRuns";

const BY_RULE = "The sandbox was read-only, but a standing approval may have let this command out.";
const ANSWERED_ELSEWHERE =
  "It was approved in another client, so anyone may have made changes while it waited.";

interface Needs {
  runs: ToolRuns;
  setup: () => TurnSetup;
  covers: (file: string) => boolean;
  warn: (turn: string, reason: string) => void;
}

/** Follows what approvals do to a thread's runs: one writes nothing while it waits, and may reach further afterwards. */
export class Approvals {
  private readonly outsideWrites: OutsideWrites;

  constructor(private readonly needs: Needs) {
    this.outsideWrites = new OutsideWrites(needs.covers);
  }

  /** Codex does not say when a standing approval lets a command out of its sandbox. */
  starting(call: Call): void {
    if (call.kind !== "command" || call.reach !== "nowhere") return;
    if (this.outsideWrites.hasStandingApproval || this.needs.setup().hasRules?.()) {
      [call.reach, call.doubt] = ["roots", BY_RULE];
    }
  }

  /** Warns if a command can write where Undo does not reach. */
  checkReach(call: Call): void {
    const fullAccess = this.needs.setup().reach === "anywhere";
    const gap = call.line !== undefined && this.outsideWrites.gapOf(call.id, call.line, fullAccess);
    if (!gap) return;
    call.reach = "anywhere";
    if (call.doubt === BY_RULE) call.doubt = undefined;
    this.needs.warn(call.turn, gap);
  }

  asked(request: ServerRequest): void {
    // A command that asks to use the network is running already, and goes on.
    if (request.method === "item/commandExecution/requestApproval" && request.params.networkApprovalContext) {
      return;
    }
    const call = this.callOf(request);
    if (!call) return;
    call.awaitsApproval = true;
    if (call.kind === "patch") call.writing = false;
    else void this.needs.runs.boundary([call], () => (call.writing = false));
  }

  /** The user may have edited while deciding. Codex is waiting for the answer, so there is time to scan. */
  async answered(request: ServerRequest, answer: ServerRequestAnswer): Promise<void> {
    this.outsideWrites.answered(request, answer);
    const call = this.callOf(request);
    if (!call?.awaitsApproval || isRefusal(answer)) return;
    call.awaitsApproval = false;
    await this.needs.runs.hold(call, () => {
      [call.writing, call.doubt] = [true, undefined];
      this.approved(call);
    });
  }

  /** Codex's own reviewer has approved something in the user's place. */
  autoApproved(kind: string, itemId: string | undefined): void {
    this.outsideWrites.autoApproved(kind, itemId);
    const call = this.needs.runs.find(itemId);
    if (call) this.approved(call);
  }

  completed(call: Call, item: Item): void {
    if (call.awaitsApproval && hasRun(item)) {
      [call.writing, call.doubt, call.reach] = [true, ANSWERED_ELSEWHERE, "anywhere"];
    }
  }

  turnEnded(): void {
    this.outsideWrites.turnEnded();
  }

  private approved(call: Call): void {
    if (call.reach === "nowhere") call.reach = "roots";
    this.checkReach(call);
  }

  private callOf({ method, params }: ServerRequest): Call | undefined {
    const { runs } = this.needs;
    if (method !== "mcpServer/elicitation/request") {
      return "itemId" in params ? runs.find(params.itemId) : undefined;
    }
    // The approval of an MCP tool names no item.
    if (!toolApproval.safeParse(params._meta).success) return undefined;
    return runs.all.findLast(
      ({ caller, server }) => caller === params.threadId && server === params.serverName,
    );
  }
}

const toolApproval = z.object({ codex_approval_kind: z.literal("mcp_tool_call") });

function isRefusal(answer: ServerRequestAnswer): boolean {
  const word = "decision" in answer ? answer.decision : "action" in answer && answer.action;
  return word === "decline" || word === "cancel";
}

/** Whether a completed item got as far as running. */
export const hasRun = (item: Item): boolean =>
  "status" in item &&
  (item.status === "completed" ||
    (item.type === "commandExecution" && item.status === "failed" && item.exitCode != null));
