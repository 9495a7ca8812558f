import type { Tasks } from "./tasks";

export interface Disposable {
  dispose(): void;
}

export type Event<T> = (listener: (value: T) => unknown) => Disposable;

/**
 * Calls its listeners in the order in which they were added. One that fails is logged, and the others still run.
 * Nothing waits for a listener. One whose work has to end before a shutdown adds that work to the tasks itself.
 */
export class Emitter<T = void> {
  /** Replaced and never changed, so that a listener may add or remove one while it is called. */
  private listeners: { call: (value: T) => unknown }[] = [];

  constructor(private readonly tasks: Tasks) {}

  readonly event: Event<T> = (call) => {
    const listener = { call };
    this.listeners = [...this.listeners, listener];
    return { dispose: () => (this.listeners = this.listeners.filter((other) => other !== listener)) };
  };

  readonly fire = (value: T): void => {
    for (const { call } of this.listeners) this.tasks.runDetached(() => call(value));
  };

  dispose(): void {
    this.listeners = [];
  }
}

/** Resolves as soon as `holds` does, which is asked now and at each event. */
export function until(event: Event<void>, holds: () => boolean): Promise<void> {
  return new Promise((resolve) => {
    const check = () => {
      if (!holds()) return;
      listener.dispose();
      resolve();
    };
    const listener = event(check);
    check();
  });
}
