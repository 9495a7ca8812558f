import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { yieldIfDue } from "../snapshots/yieldIfDue";

/** About the longest that a message takes to reach the model. */
const SEND_MS = 1000;

/** Runs the scans of all folders one by one, so that each lies between two known sets of running tools. */
class ScanQueue {
  private readonly inOrder = pLimit(1);
  private awaited = 0;
  private pausedUntil = 0;

  /** For a scan that Codex or the user is waiting for. */
  async now<T>(task: () => Promise<T>): Promise<T> {
    this.awaited++;
    try {
      return await this.inOrder(task);
    } finally {
      this.awaited--;
    }
  }

  /** For a scan that only gets ahead. */
  whenFree<T>(task: () => Promise<T>): Promise<T> {
    return this.inOrder(task);
  }

  /** Pauses such a scan, so that a message that is being sent has the host to itself. */
  makeWay(): void {
    this.pausedUntil = performance.now() + SEND_MS;
  }

  readonly breathe = async (): Promise<void> => {
    await yieldIfDue();
    while (this.awaited === 0 && performance.now() < this.pausedUntil) await sleep(20);
  };
}

export const scanQueue = new ScanQueue();
