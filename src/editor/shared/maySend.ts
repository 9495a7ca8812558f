import path from "node:path";
import { realPath } from "../../base/paths";
import type { Thread } from "../../threads";
import { confirm } from "./dialogs";
import { isInWorkspace } from "./paths";

/** Asks first about a file that we would never send unasked. */
export async function maySend({ checkout }: Pick<Thread, "checkout">, file: string): Promise<boolean> {
  const real = realPath(file);
  const name = path.basename(file);
  // The thread's own copy is what goes, and that may be a link where this one is not.
  const own = realPath(checkout.own(file));
  if ([file, real, own].some((each) => checkout.context.isExcluded(each))) {
    return confirm(
      `Send ${name} to Codex?`,
      "It matches codexThreads.exclude, so it may hold secrets.",
      "Send It",
    );
  }
  if (isInWorkspace(real)) return true;
  return confirm(`Send ${name} to Codex?`, `It is outside the workspace, at ${real}.`, "Send It");
}
