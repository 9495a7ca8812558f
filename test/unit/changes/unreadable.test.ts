import * as fs from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { whenFree } from "../../../src/base/whenFree";
import { changesIn, listed } from "../../support/changes";

// Windows refuses these things while another program has a file. Here only a stand-in can.
vi.mock("node:fs", { spy: true });
const real = await vi.importActual("node:fs");
afterEach(() => {
  vi.resetAllMocks();
  vi.restoreAllMocks();
});

const refusal = () => Object.assign(new Error("Not permitted"), { code: "EPERM" });
const refuse = (call, refused) =>
  vi.mocked(fs[call]).mockImplementation((file, ...rest) => {
    if (file === refused) throw refusal();
    return real[call](file, ...rest);
  });

test.each(["locked", "src/locked"])(
  "%s, which cannot be looked at, hides no change beside it",
  async (name) => {
    const w = changesIn({ [name]: "", "src/a": "1\n" });
    const { turn } = await w.turn(() => {
      refuse("lstatSync", w.at(name));
      w.write({ "src/a": "2\n" });
    });
    expect(listed(w.changes.summary(turn))).toEqual(["modified src/a +1 -1"]);
  },
);

test("a file that could not be looked at before the turn is not taken for the turn's own", async () => {
  const w = changesIn({ locked: "mine\n" });
  refuse("lstatSync", w.at("locked"));
  await w.changes.undo(await w.turn(() => vi.resetAllMocks()));
  expect(w.read("locked")).toBe("mine\n");
});

test("a folder that can no longer be listed is named on the turn", async () => {
  const w = changesIn({ "src/a": "1\n" });
  const { turn } = await w.turn(() => {
    refuse("readdirSync", w.at("src"));
    w.write({ "src/b": "2\n" });
  });
  expect(w.changes.summary(turn).gaps).toEqual(["src is not covered, because it could not be copied."]);
});

test("on Windows a rename is tried until the file is free, but not for ever", async () => {
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  const rename = vi.fn().mockRejectedValueOnce(refusal()).mockRejectedValueOnce(refusal());
  await whenFree(rename, 60_000);
  expect(rename).toHaveBeenCalledTimes(3);
  await expect(whenFree(rename.mockRejectedValue(refusal()), 10)).rejects.toThrow("Not permitted");
});
