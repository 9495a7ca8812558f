import { afterEach, expect, test, vi } from "vitest";
import { whenFree } from "../../../src/base/whenFree";
import { changesIn, listed } from "../../support/changes";
import { spyOnFs } from "../../support/spyOnFs";

afterEach(() => vi.restoreAllMocks());

// Windows refuses these things while another program has a file. Here only a stand-in can.
const refusal = () => Object.assign(new Error("Not permitted"), { code: "EPERM" });
const refuse = (call, refused) =>
  spyOnFs(call, (real, file, ...rest) => {
    if (file === refused) throw refusal();
    return real(file, ...rest);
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
  const refusing = refuse("lstatSync", w.at("locked"));
  await w.changes.undo(await w.turn(() => void refusing.mockReset()));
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
