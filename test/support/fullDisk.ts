import { existsSync } from "node:fs";
import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { constants } from "node:os";
import { onTestFinished, vi } from "vitest";

/** The errors as Node gives them. */
export const noRoom = {
  ENOSPC: { code: "ENOSPC", errno: -constants.errno.ENOSPC },
  EDQUOT: { code: `Unknown system error -${constants.errno.EDQUOT}`, errno: -constants.errno.EDQUOT },
};

/** Until the returned function is called, a folder takes empty files but no data and no new folder, as ext4 does when full. */
export function fillDisk(folder, error = noRoom.ENOSPC) {
  const { writeFile, mkdir } = fs;
  const refuse = (fields) => Promise.reject(Object.assign(new Error("No room"), fields));
  const spies = [
    vi
      .spyOn(fs, "writeFile")
      .mockImplementation((file, data, options) =>
        String(file).startsWith(folder) && data.length > 0 ? refuse(error) : writeFile(file, data, options),
      ),
    vi.spyOn(fs, "mkdir").mockImplementation((dir, options) => {
      if (!String(dir).startsWith(folder) || existsSync(dir)) return mkdir(dir, options);
      return refuse(options?.recursive ? { code: "ENOENT" } : error);
    }),
  ];
  syncBuiltinESMExports();
  const free = () => {
    for (const spy of spies) spy.mockRestore();
    syncBuiltinESMExports();
  };
  onTestFinished(free);
  return free;
}
