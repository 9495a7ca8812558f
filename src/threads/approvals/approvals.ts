import { randomUUID } from "node:crypto";
import type { Answer, RequestCard } from "../../messages/requests";
import type { FileUpdate, Item } from "../../protocol/items";
import type { Notification } from "../../protocol/notifications";
import type { ServerRequest, ServerRequestAnswer } from "../../protocol/serverRequests";
import type { Draft } from "../composer/draft";
import type { Reporter } from "../events";
import { commandPrompt } from "./command";
import { elicitationPrompt } from "./elicitation";
import { fileChangePrompt } from "./fileChange";
import { permissionsPrompt } from "./permissions";
import type { Prompt, PromptContext } from "./prompt";
import { questionPrompt } from "./question";

/** A request that only the user can answer. */
export type UserRequest = Exclude<ServerRequest, { method: "item/tool/call" }>;

export function promptFor({ method, params }: UserRequest, context: PromptContext): Prompt {
  switch (method) {
    case "item/commandExecution/requestApproval":
      return commandPrompt(params, context);
    case "item/fileChange/requestApproval":
      return fileChangePrompt(params, context);
    case "item/permissions/requestApproval":
      return permissionsPrompt(params);
    case "item/tool/requestUserInput":
      return questionPrompt(params);
    case "mcpServer/elicitation/request":
      return elicitationPrompt(params);
  }
}

interface Pending {
  request: UserRequest;
  prompt: Prompt;
  card: RequestCard;
  /** What the user has written on the card so far. */
  typed?: string;
  resolve(answer: ServerRequestAnswer): void;
}

/** A request with the user's answer, which Codex has yet to hear. */
interface Answered {
  request: UserRequest;
  answer: ServerRequestAnswer;
  send: () => void;
}

/** The open requests of one thread and its sub-agents. Each is answered exactly once. */
export class Approvals {
  private readonly pending = new Map<string, Pending>();
  /** A file approval names its item and nothing more, so the changes are kept until the item ends. */
  private readonly proposed = new Map<string, FileUpdate[]>();

  constructor(
    private readonly folder: string,
    private readonly draft: Pick<Draft, "restore">,
    private readonly report: Reporter,
  ) {}

  get cards(): RequestCard[] {
    return [...this.pending.values()].map(({ card }) => card);
  }

  /** The whole changes behind a file approval's card. */
  proposal(cardId: string): FileUpdate[] {
    const request = this.pending.get(cardId)?.request;
    return request?.method === "item/fileChange/requestApproval" ? this.changesOf(request.params.itemId) : [];
  }

  isOpenFor(itemId: string): boolean {
    return [...this.pending.values()].some(
      ({ request: { params } }) => "itemId" in params && params.itemId === itemId,
    );
  }

  /** Keeps the changes of a patch that has begun, in case Codex asks to have it approved. */
  expect(item: Item): void {
    if (item.type === "fileChange" && item.status === "inProgress") this.proposed.set(item.id, item.changes);
  }

  ask(request: UserRequest, agent: string | undefined): Promise<ServerRequestAnswer> {
    const prompt = promptFor(request, { folder: this.folder, changesOf: (id) => this.changesOf(id) });
    const { title, reason, command, url, facts = [], warnings = [], files = [], fields = [] } = prompt;
    const choices = prompt.options.map(({ label, role, consequence }) => ({ label, role, consequence }));
    // Not Codex's id, which starts again with each server: a stale click must not answer a new request.
    const card = {
      id: randomUUID(),
      title,
      agent,
      reason,
      command,
      url,
      facts,
      warnings,
      files,
      fields,
      choices,
    };
    return new Promise((resolve) => {
      this.pending.set(card.id, { request, prompt, card, resolve });
      this.report.emit({ type: "approvalOpened", cardId: card.id });
      this.report.changed();
    });
  }

  setTyped(cardId: string, text: string): void {
    const pending = this.pending.get(cardId);
    if (pending) pending.typed = text;
  }

  /** Closes the card. Undefined if it was closed already. */
  take(cardId: string, { choice, values }: Answer): Answered | undefined {
    const pending = this.pending.get(cardId);
    const option = pending?.prompt.options[choice];
    if (!pending || !option) return undefined;
    const answer = option.answer(values);
    this.close(cardId);
    return { request: pending.request, answer, send: () => pending.resolve(answer) };
  }

  observe({ method, params }: Notification): void {
    if (method === "item/started") {
      this.expect(params.item);
    } else if (method === "item/completed") {
      this.proposed.delete(params.item.id);
    } else if (method === "serverRequest/resolved") {
      this.dismiss(({ id }) => id === params.requestId);
    } else if (method === "turn/completed") {
      this.dismiss(({ params: asked }) => asked.threadId === params.threadId && asked.turnId != null);
    }
  }

  /** Withdraws requests. What the user had typed on their cards moves to the draft. */
  dismiss(applies: (request: UserRequest) => boolean = () => true): void {
    for (const [id, pending] of this.pending) {
      if (!applies(pending.request)) continue;
      pending.resolve(pending.prompt.dismissal);
      if (pending.typed) this.draft.restore(pending.typed, []);
      this.close(id);
    }
  }

  private close(cardId: string): void {
    this.pending.delete(cardId);
    this.report.emit({ type: "approvalClosed", cardId });
    this.report.changed();
  }

  private changesOf(itemId: string): FileUpdate[] {
    return this.proposed.get(itemId) ?? [];
  }
}
