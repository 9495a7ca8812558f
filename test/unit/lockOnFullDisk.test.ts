import { expect, onTestFinished, test, vi } from "vitest";

test("a lock is waited for while another window has it, but not while the disk is full", async () => {
  const lock = vi.fn(async () => async () => undefined);
  vi.doMock("proper-lockfile", () => ({ lock }));
  // Other test files share the imported modules, so this copy is imported afresh and then forgotten.
  vi.resetModules();
  onTestFinished(() => {
    vi.doUnmock("proper-lockfile");
    vi.resetModules();
  });
  const { whileLocked } = await import("../../src/base/atomicFile");

  lock.mockRejectedValueOnce({ code: "ELOCKED" });
  expect(await whileLocked("file", async () => "done")).toBe("done");
  lock.mockRejectedValueOnce({ code: "ENOSPC" });
  await expect(whileLocked("file", async () => "done")).rejects.toEqual({ code: "ENOSPC" });
});
