import pLimit from "p-limit";

/** Runs an update one at a time. Requests that come while one waits to start are served by that one. */
export class Updates {
  private readonly inOrder = pLimit(1);
  private isQueued = false;

  constructor(private readonly update: () => Promise<void>) {}

  request(): void {
    if (this.isQueued) return;
    this.isQueued = true;
    void this.inOrder(() => {
      this.isQueued = false;
      return this.update();
    });
  }

  /** Resolves once every request so far has been served. */
  settled(): Promise<void> {
    return this.inOrder(() => undefined);
  }
}
