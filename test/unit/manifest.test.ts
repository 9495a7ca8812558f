import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import manifest, { contributes } from "../../package.json";
import { defaultContextSettings } from "../../src/context";
import { slashCommands } from "../../webview/composer/slashCommands";
import releasedNames from "../fixtures/released-names.json";
import { publicNames } from "../support/publicNames.mjs";

const doc = (name) => readFileSync(new URL(`../../docs/${name}.md`, import.meta.url), "utf8");
const settings = contributes.configuration.properties;
const rows = doc("reference")
  .split("\n")
  .filter((line) => line.includes("`codexThreads."))
  .map((line) =>
    line
      .split("|")
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );

test("the reference has every setting with its default, scope and values, and no other", () => {
  const documented = rows.filter(([first]) => first.startsWith("`"));
  expect(documented.map(([name, value]) => [name, JSON.parse(value.slice(1, -1))])).toEqual(
    Object.entries(settings).map(([name, { scope, default: value }]) => [
      `\`${name}\`${scope === "machine" ? " _machine_" : ""}`,
      value,
    ]),
  );
  Object.values(settings).forEach((setting, index) => {
    for (const value of setting.enum ?? []) expect(documented[index][2]).toContain(`\`${value}\`:`);
  });
});

test("the reference has every command with its title and key, and no other", () => {
  const keyOf = (id) => contributes.keybindings.find(({ command }) => command === id)?.key;
  expect(rows.filter(([first]) => !first.startsWith("`"))).toEqual(
    contributes.commands.map(({ command, title }) => [
      title,
      `\`${command}\``,
      keyOf(command) ? `\`${keyOf(command)}\`` : "",
    ]),
  );
});

test("the manual has every slash command", () => {
  expect([...doc("usage").matchAll(/^\| `\/(\w+)/gm)].map(([, name]) => name)).toEqual(
    slashCommands.map(({ name }) => name),
  );
});

test.each(Object.entries(releasedNames))("every public name that %s brought is still there", (_, names) => {
  const today = publicNames(manifest, slashCommands);
  expect(names.filter((name) => !today.includes(name))).toEqual([]);
});

test("a workspace cannot choose what runs, or with what access", () => {
  for (const name of ["codexPath", "transport", "serverUrl", "access"]) {
    expect(settings[`codexThreads.${name}`].scope).toBe("machine");
  }
});

test("the code's defaults are the manifest's", () => {
  for (const name of ["contextFiles", "exclude", "skillRoots", "contextLimit", "editorTools"]) {
    expect(settings[`codexThreads.${name}`].default).toEqual(defaultContextSettings[name]);
  }
});

test("the walkthrough keeps its released steps, and names only commands, keys and files that exist", () => {
  const [{ id, steps }] = contributes.walkthroughs;
  expect([id, ...steps.map((step) => step.id)]).toEqual(
    expect.arrayContaining(["gettingStarted", "chat", "context", "undo"]),
  );
  const named = (kinds) => JSON.stringify(steps).match(new RegExp(`(?<=(${kinds}):)[\\w.]+`, "g"));
  const ids = contributes.commands.map(({ command }) => command);
  const keys = contributes.commands.flatMap(({ enablement = "" }) => enablement.split(" "));
  expect(ids).toEqual(expect.arrayContaining(named("command|onCommand")));
  expect(keys).toEqual(expect.arrayContaining(named("onContext")));
  for (const { media } of steps) {
    expect(existsSync(new URL(`../../${media.svg ?? media.markdown}`, import.meta.url))).toBe(true);
  }
});
