import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createSample, demoSettings, installGuide } from "../support/demo.mjs";
import { openEditor } from "../support/editor.mjs";
import { composer } from "../support/panel.mjs";

test("the demo shows its README and the chat after a reload, however early that comes", async () => {
  const editor = await openEditor({
    settings: demoSettings,
    prepare({ sandbox }) {
      createSample(sandbox.workspace);
      installGuide(path.join(sandbox.root, "editor"));
    },
  });
  onTestFinished(editor.close);
  const tabs = editor.page.locator(".tab");

  // The preview has not drawn yet, so it has stored nothing to come back from.
  await tabs.waitFor();
  await editor.page.reload();

  const readme = await editor.chat("tab");
  await readme.getByRole("heading", { name: "Codex Threads in two minutes" }).waitFor();
  await composer(await editor.chat()).waitFor();
  expect(await tabs.allInnerTexts()).toEqual(["README.md"]);
});
