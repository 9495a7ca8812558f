import { expect, test, vi } from "vitest";
import { whileLocked } from "../../src/base/atomicFile";

const lock = vi.hoisted(() => vi.fn(async () => async () => undefined));
vi.mock("proper-lockfile", () => ({ lock }));

test("a lock is waited for while another window has it, but not while the disk is full", async () => {
  lock.mockRejectedValueOnce({ code: "ELOCKED" });
  expect(await whileLocked("file", async () => "done")).toBe("done");
  lock.mockRejectedValueOnce({ code: "ENOSPC" });
  await expect(whileLocked("file", async () => "done")).rejects.toEqual({ code: "ENOSPC" });
});
