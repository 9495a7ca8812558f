import fc from "fast-check";
import { expect, test } from "vitest";
import { parseLater } from "../../src/automation/waking/when";
import { span } from "../../src/automation/waking/words";
import { cases, expectToCope, mutated } from "../support/fuzz";

const noon = Date.parse("2026-06-01T12:00:00Z");
const [SECOND, MINUTE, HOUR] = [1000, 60_000, 3_600_000];

test.each([
  ["90s", 90 * SECOND],
  ["20m", 20 * MINUTE],
  ["2H", 2 * HOUR],
  ["1h30m", 90 * MINUTE],
  ["1h 30m", 90 * MINUTE],
  ["1.5h", 90 * MINUTE],
  ["in 20 minutes", 20 * MINUTE],
  ["168h", 168 * HOUR],
  ["15:30", 3.5 * HOUR],
  ["9am", 21 * HOUR],
  ["at 9:15 PM", 9.25 * HOUR],
  ["12am", 12 * HOUR],
  ["12pm", 24 * HOUR],
  ["0:07", 12 * HOUR + 7 * MINUTE],
])("%s is a time", (time, wait) => {
  const message = "3 more\n  things";
  expect(parseLater(`${time} ${message}`, noon, "UTC")).toEqual({ at: noon + wait, message });
});

test.each([
  ...["20x", "20", "1h30", "-5m", "24:00", "9:60", "13pm", "0am", "9:5", "20ms"].map((time) => [
    time,
    `“${time}” is not a time`,
  ]),
  ["0m", "at least a second"],
  ["169h", "7 days at most"],
  [`${"9".repeat(400)}h`, "7 days at most"],
])("%s is refused", (time, problem) => {
  expect(() => parseLater(`${time} hi`, noon)).toThrow(problem);
});

test("a text that begins with no time is all message", () => {
  expect(parseLater("in the morning, look", noon)).toEqual({
    at: undefined,
    message: "in the morning, look",
  });
});

test.each([
  ["the night that is an hour short", "2026-03-07T22:00-05:00", "9am", "2026-03-08T09:00-04:00"],
  ["the night that is an hour long", "2026-10-31T22:00-04:00", "9am", "2026-11-01T09:00-05:00"],
  ["an hour that is left out", "2026-03-08T01:00-05:00", "2:30", "2026-03-09T02:30-04:00"],
  ["an hour that comes twice", "2026-11-01T01:45-04:00", "1:30", "2026-11-01T01:30-05:00"],
])("a time of day is the next that the clock shows, in %s", (_, now, time, expected) => {
  expect(parseLater(time, Date.parse(now), "America/New_York").at).toBe(Date.parse(expected));
});

const anyNow = fc.integer({ min: Date.parse("2026-01-01"), max: Date.parse("2028-01-01") });
const anyMessage = fc.string({ unit: "grapheme" }).map((text) => `Do ${text}`.trim());

test("any duration adds up, however its units are spelled, and leaves the message as it is", () => {
  const part = (ms, most, ...names) =>
    fc
      .tuple(
        fc.integer({ min: 1, max: most }),
        fc.constantFrom(0, 0.5),
        fc.constantFrom("", " "),
        fc.mixedCase(fc.constantFrom(...names)),
      )
      .map(([whole, half, gap, name]) => ({ ms: (whole + half) * ms, text: `${whole + half}${gap}${name}` }));
  const parts = fc
    .tuple(
      part(HOUR, 99, "h", "hr", "hours"),
      part(MINUTE, 999, "m", "mins", "minute"),
      part(SECOND, 999, "s", "sec", "seconds"),
    )
    .chain((all) => fc.subarray(all, { minLength: 1 }));
  fc.assert(
    fc.property(anyNow, parts, fc.constantFrom("", " "), anyMessage, (now, parts, gap, message) => {
      const at = parts.reduce((sum, { ms }) => sum + ms, now);
      const time = parts.map(({ text }) => text).join(gap);
      expect(parseLater(`${time} ${message}`, now)).toEqual({ at, message });
    }),
  );
});

test("a wait can be typed as it is shown", () => {
  fc.assert(
    fc.property(fc.integer({ min: SECOND, max: 168 * HOUR }), (ms) => {
      const { at, message } = parseLater(span(ms), 0);
      expect([Math.abs(at - ms) <= 30 * SECOND, message]).toEqual([true, ""]);
    }),
  );
});

test("any time of day in any zone is the next such time, however it is written", () => {
  const anyZone = fc.constantFrom(...Intl.supportedValuesOf("timeZone"));
  fc.assert(
    fc.property(anyNow, anyZone, fc.nat(23), fc.nat(59), (now, timeZone, hour, minute) => {
      const minutes = String(minute).padStart(2, "0");
      const { at } = parseLater(`${hour}:${minutes}`, now, timeZone);
      const clock = new Intl.DateTimeFormat("sv", { timeZone, timeStyle: "medium" });
      const wanted = `${String(hour).padStart(2, "0")}:${minutes}:00`;
      expect([at > now, clock.format(at)]).toEqual([true, wanted]);
      for (let earlier = at - 30 * MINUTE; earlier > now; earlier -= 30 * MINUTE) {
        expect(clock.format(earlier)).not.toBe(wanted);
      }
      expect(parseLater(`${hour % 12 || 12}:${minutes}${hour < 12 ? "am" : "pm"}`, now, timeZone).at).toBe(
        at,
      );
    }),
  );
});

test("any text gives a time within a week, no time, or a refusal with the next step", () => {
  const pieces = [..."0123459:.- hmsap\n"];
  const anyText = fc.oneof(
    fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 }),
    mutated(fc.constantFrom("in 1.5 hours 20m go", "at 11:45 pm go", "23:59", "167h59m60s"), pieces),
  );
  fc.assert(
    fc.property(anyText, (text) => {
      let at;
      try {
        ({ at = noon + 1 } = parseLater(text, noon));
      } catch ({ message }) {
        return /Write one such as|leave out \/later|use Schedule/.test(message);
      }
      return at > noon && at <= noon + 168 * HOUR;
    }),
    cases(1000),
  );
});

test("no text stalls the reading of a time", () => {
  const read = (text) => {
    try {
      parseLater(text, noon);
    } catch ({ name }) {
      expect(name).toBe("Error");
    }
  };
  expectToCope(read, [..."19:. hms", "1h", "am", "in ", "at "]);
});
