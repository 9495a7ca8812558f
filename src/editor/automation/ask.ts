import * as vscode from "vscode";
import { iconless } from "../shared/dialogs";

export const BACK = Symbol("back");

export interface Choice<T> extends Pick<vscode.QuickPickItem, "label" | "description" | "detail" | "kind"> {
  icon?: string;
  /** A choice with neither this nor `fills` only tells the user something. */
  value?: T;
  /** Picking it puts this text in the box. */
  fills?: string;
  isCurrent?: boolean;
}

export interface Question<T> {
  placeholder: string;
  typed?: string;
  /** As a function, it is asked again for what is typed, and the editor filters nothing. */
  choices: Choice<T>[] | ((typed: string) => Choice<T>[]);
  /** The choices are asked for again once this has resolved. The user can type meanwhile. */
  loading?: Promise<unknown>;
}

export interface Frame {
  title: string;
  step?: number;
  totalSteps?: number;
  canGoBack: boolean;
}

/** One step of a wizard. It stays open while the focus is elsewhere, and resolves with undefined on Escape. */
export function ask<T>(frame: Frame, question: Question<T>): Promise<T | typeof BACK | undefined> {
  const { title, step, totalSteps, canGoBack } = frame;
  const { placeholder, typed = "", choices, loading } = question;
  const picker = vscode.window.createQuickPick<
    vscode.QuickPickItem & { choice: Choice<T>; drawnFor: string }
  >();
  const buttons = canGoBack ? [vscode.QuickInputButtons.Back] : [];
  Object.assign(picker, {
    title,
    step,
    totalSteps,
    placeholder,
    buttons,
    value: typed,
    ignoreFocusOut: true,
  });

  const isLive = typeof choices === "function";
  const offered = () => (isLive ? choices(picker.value) : choices);
  function draw(): void {
    picker.items = offered().map((choice) => ({
      choice,
      drawnFor: picker.value,
      kind: choice.kind,
      label: iconless(choice.label),
      alwaysShow: isLive,
      description: choice.description && iconless(choice.description),
      detail: choice.detail && iconless(choice.detail),
      iconPath: choice.icon ? new vscode.ThemeIcon(choice.icon) : undefined,
    }));
    // The editor would go to whichever label has the typed letters.
    const active = picker.items.find(({ choice }) => choice.isCurrent) ?? picker.items[0];
    if (active) picker.activeItems = [active];
  }
  draw();
  if (isLive) picker.onDidChangeValue(draw);
  picker.busy = !!loading;
  void loading?.then(() => {
    picker.busy = false;
    draw();
  });
  picker.show();

  return new Promise<T | typeof BACK | undefined>((resolve) => {
    picker.onDidAccept(() => {
      // After quick typing, Enter can meet a row that was drawn for less of the text.
      const [picked] = picker.selectedItems;
      const choice = isLive && picked?.drawnFor !== picker.value ? offered()[0] : picked?.choice;
      if (choice?.fills !== undefined) {
        picker.value = choice.fills;
        draw();
      } else if (choice?.value !== undefined) resolve(choice.value);
    });
    picker.onDidTriggerButton(() => resolve(BACK));
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => picker.dispose());
}

/** A question that is no step of a wizard. */
export async function askAlone<T>(title: string, question: Question<T>): Promise<T | undefined> {
  const answer = await ask({ title, canGoBack: false }, question);
  return answer === BACK ? undefined : answer;
}
