import type {
  ActionInput,
  ActionName,
  ActionResult,
  HostMessage,
  PanelCommand,
  PanelMessage,
} from "../src/messages/actions";
import { applyPatch, emptyState } from "../src/messages/patch";
import { covered, publish, scrollTarget, setFailure, show, view } from "./state";

type Result = Extract<HostMessage, { type: "result" }>;

const vscode = acquireVsCodeApi();
const post = (message: PanelMessage) => vscode.postMessage(message);
const postReady = () => post({ type: "ready", timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone });

let state = emptyState;
let lastPatch: number | undefined;
let frame: number | undefined;
let clockOffset = 0;
let lastAction = 0;
const waiting = new Map<number, (result: Result) => void>();

/** The host may be on another machine, with another clock. */
export const hostNow = () => Date.now() + clockOffset;

function flush(): void {
  if (frame !== undefined) cancelAnimationFrame(frame);
  frame = undefined;
  publish(state);
}

function receivePatch({ number, patch, hostTime, folder }: Extract<HostMessage, { type: "patch" }>): void {
  if (number !== 0 && number - 1 !== lastPatch) {
    if (lastPatch !== undefined) postReady();
    lastPatch = undefined;
    return;
  }
  lastPatch = number;
  clockOffset = hostTime - Date.now();
  state = applyPatch(number === 0 ? emptyState : state, patch);
  // VS Code hands this back when it restores an editor tab.
  if (patch.view?.key) vscode.setState({ format: 1, folder, key: patch.view.key });
  frame ??= requestAnimationFrame(flush);
}

export function connect(onAttached: (thread: string, labels: string[]) => void): void {
  window.addEventListener("message", ({ data }: MessageEvent<HostMessage>) => {
    if (data.type === "patch") return receivePatch(data);
    flush();
    if (data.type === "show") return show(data.pane);
    if (data.type === "jumpToEnd") return void (scrollTarget.value = { to: "end" });
    if (data.type === "attached") return onAttached(data.thread, data.labels);
    waiting.get(data.id)?.(data);
    waiting.delete(data.id);
  });
  for (const type of ["focus", "blur"]) {
    window.addEventListener(type, () => post({ type: "focus", focused: type === "focus" }));
  }
  postReady();
  covered.subscribe((value) => post({ type: "covered", covered: value }));
  if (document.hasFocus()) post({ type: "focus", focused: true });
}

/** An error is shown in the thread that was on screen when the user acted. */
export async function attempt<Name extends ActionName>(
  name: Name,
  args: ActionInput<Name>,
  thread = view.key.peek(),
) {
  const [id, onScreen] = [++lastAction, view.key.peek()];
  post({ type: "action", id, thread, name, args });
  const { value, error } = await new Promise<Result>((resolve) => waiting.set(id, resolve));
  if (error !== undefined) setFailure(onScreen, error);
  return { value: value as ActionResult<Name> | undefined, failed: error !== undefined };
}

/** Undefined when the action fails. */
export async function ask<Name extends ActionName>(name: Name, args: ActionInput<Name>, thread?: string) {
  return (await attempt(name, args, thread)).value;
}

export function act<Name extends ActionName>(name: Name, args: ActionInput<Name>, thread?: string): void {
  void ask(name, args, thread);
}

export function run(command: PanelCommand, argument?: string): void {
  act("command", { command, argument });
}
