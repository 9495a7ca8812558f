import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { errorCode } from "../../base/errors";
import { realPath } from "../../base/paths";
import type { Store } from "../../base/store";
import type { Checkout } from "../../checkout/checkout";
import type { Draft } from "../composer/draft";
import type { SubmitRequest } from "../events";
import type { Timeline } from "../transcript/timeline";

export const PLAN_FILE = "Codex Plan.md";

/** The thread's key and the plan's id, for the path of a plan's document under a folder's store. */
export function planAt(folderStore: Store, file: string): { key: string; id: string } | undefined {
  const [threads, key, plans, id, name] = path.relative(realPath(folderStore.dir), file).split(path.sep);
  return threads === "threads" && key && plans === "plans" && id && name === PLAN_FILE
    ? { key, id }
    : undefined;
}

interface Needs {
  files: Store;
  checkout: Pick<Checkout, "context">;
  timeline: Pick<Timeline, "transcript" | "loadUntil">;
  draft: Pick<Draft, "takeAttachments">;
}

/** A thread's plans as documents that the user can edit and comment on. A plan's id is that of its row. */
export class Plans {
  constructor(private readonly needs: Needs) {}

  /** The path of the plan's document, which is written the first time. */
  async document(id: string): Promise<string> {
    const [file, text] = [this.fileOf(id), await this.proposed(id)];
    if (text === undefined) throw new Error("This plan is no longer in the thread.");
    await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(file, `${text.trim()}\n`, { flag: "wx" }).catch((error: unknown) => {
      if (errorCode(error) !== "EEXIST") throw error;
    });
    return file;
  }

  /** With the user's edits, saved or not. */
  async text(id: string): Promise<string> {
    const file = this.fileOf(id);
    const read = existsSync(file) ? await this.needs.checkout.context.readAttachment(file) : undefined;
    if (read && "refused" in read) throw new Error(`The plan's document cannot be used: ${read.refused}.`);
    const text = (read?.text ?? (await this.proposed(id)))?.trim();
    if (!text) throw new Error("This plan is empty, or no longer in the thread.");
    return text;
  }

  /** The message that has a plan implemented. It takes the comments on the plan out of the composer. */
  async request(id: string, where: "here" | "elsewhere"): Promise<SubmitRequest> {
    const [plan, file] = [await this.text(id), this.fileOf(id)];
    const isLatest = this.needs.timeline.transcript.rows.findLast(({ kind }) => kind === "plan")?.id === id;
    const isKnown = where === "here" && isLatest && plan === (await this.proposed(id))?.trim();
    const heading = /^#+ +(.+)/.exec(plan)?.[1];
    // The first line is what a new thread is named after.
    const lead =
      where === "here"
        ? "Implement this plan, as it is written here:"
        : `Implement this plan${heading ? `: ${heading}` : "."}`;
    return {
      text: isKnown ? "Implement this plan." : `${lead}\n\n${plan}`,
      attachments: this.needs.draft.takeAttachments(({ kind, path }) => kind === "comment" && path === file),
      origin: "user",
    };
  }

  fileOf(id: string): string {
    return realPath(path.join(this.needs.files.child("plans", id).dir, PLAN_FILE));
  }

  private async proposed(id: string): Promise<string | undefined> {
    const rows = await this.needs.timeline.loadUntil((loaded) => loaded.some((row) => row.id === id));
    const row = rows.find((each) => each.id === id);
    return row?.kind === "plan" ? row.text : undefined;
  }
}
