import axe from "axe-core";
import { expect } from "vitest";

const themeKinds = {
  dark: "vscode-dark",
  light: "vscode-light",
  highContrast: "vscode-high-contrast",
  highContrastLight: "vscode-high-contrast-light",
};

/** Every theme and width takes minutes, so a state gets them all only with LOOK=all or when it asks. */
const everywhere = process.env.LOOK === "all";

/**
 * Holds the panel as it stands to axe and to its width, and leaves screenshots to look at.
 * `open` is a dropdown whose list they should show.
 */
export async function inspectLook(
  editor,
  chat,
  name,
  { allThemes = everywhere, part = ".part.sidebar", open } = {},
) {
  if (!(await chat.evaluate(() => "axe" in window))) await chat.evaluate(axe.source);
  const widths = part !== ".part.sidebar" ? ["tab"] : everywhere ? [400, 260] : [260];
  for (const theme of allThemes ? Object.keys(themeKinds).reverse() : ["dark"]) {
    await editor.setTheme(theme);
    await chat.locator(`body[data-vscode-theme-kind="${themeKinds[theme]}"]`).waitFor();
    for (const width of widths) {
      if (width !== "tab") await editor.setSideBarWidth(width);
      await open?.click();
      await editor.screenshot(`${name}-${theme}-${width}`, part);
      await open?.press("Escape");
    }
    // The page is transparent, and axe would take what lies behind it for white.
    const ground = await editor.page
      .locator(part)
      .evaluate((box) =>
        getComputedStyle(box).getPropertyValue(
          box.matches(".sidebar") ? "--vscode-sideBar-background" : "--vscode-editor-background",
        ),
      );
    const findings = await chat.evaluate(async (background) => {
      document.body.style.background = background;
      const { violations } = await window.axe.run(document.body, { resultTypes: ["violations"] });
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      const overflowing = [
        ...document.querySelectorAll(".panel, .transcript, .requests, .pane-body, .composer"),
      ].filter((box) => box.scrollWidth > box.clientWidth + 2);
      document.body.style.background = "";
      return [
        ...serious.flatMap(({ id, nodes }) =>
          nodes.map((node) => `${id}: ${node.html} ${node.any[0]?.message ?? ""}`),
        ),
        ...overflowing.map((box) => `too wide: ${box.className}`),
      ];
    }, ground);
    expect.soft(findings, `${name} in ${theme}`).toEqual([]);
  }
}

/** Leaves screenshots of the whole window, for what is drawn in the editor. */
export async function inspectWindow(editor, name) {
  for (const theme of everywhere ? Object.keys(themeKinds).reverse() : ["dark"]) {
    await editor.setTheme(theme);
    await editor.screenshot(`${name}-${theme}`);
  }
}
