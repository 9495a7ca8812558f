import mermaid from "mermaid";
import pLimit from "p-limit";
import { themeVariables } from "./diagramTheme";

/** An SVG to show as an image, in which no script runs, nothing is fetched and no style reaches the page. */
export interface Picture {
  url: string;
  width: number;
  height: number;
  description: string;
}

/** Layout runs on the page's own thread, so it has to be short. */
const limits = {
  maxNodes: 150,
  maxEdges: 200,
  maxDepth: 12,
  maxOutputLength: 500_000,
  maxLayoutWork: 100_000,
};
const MAX_REMEMBERED = 40;

/** Models shade a part of a sequence diagram for a white page, which would hide a dark theme's text. */
const withFaintBands = (source: string) =>
  source.replace(/^([ \t]*(?:rect|box) +)rgb\(([\d, ]+)\)/gm, "$1rgba($2,0.2)");

async function render(source: string, availableWidth: number | undefined): Promise<Picture> {
  const variables = themeVariables();
  const { svg, width, height } = await mermaid.render("diagram", withFaintBands(source), {
    availableWidth,
    config: {
      securityLevel: "strict",
      secure: ["theme", "themeVariables", "themeCSS", "fontFamily", "look"],
      theme: "base",
      themeVariables: variables,
      flowchart: { nodeSpacing: 24, rankSpacing: 32, padding: 10 },
      sequence: { mirrorActors: false, width: 90, height: 36, actorMargin: 40, diagramMarginX: 8 },
      gantt: { useWidth: 720 },
      limits,
    },
  });
  // An editor tab knows neither its size nor its theme, so it carries its own size and ground.
  const image = svg
    .replace(/^(<svg[^>]*?) width="100%"/, `$1 width="${width}"`)
    .replace(/<\/svg>\s*$/, `<style>:root{background:${variables.background}}</style></svg>`);
  const url = `data:image/svg+xml,${encodeURIComponent(image)}`;
  return { url, width, height, description: `Diagram: ${source}` };
}

const remembered = new Map<string, Picture>();
const keyOf = (source: string, room?: number) => JSON.stringify([source, room, themeVariables()]);
const inTurn = pLimit(1);

/** Lets a row that scrolls back into view take its full height at once. */
export const drawnBefore = (source: string, room?: number) => remembered.get(keyOf(source, room));

/** Undefined for a diagram that is broken or too large. `room` is the width that it should try to fit. */
export function draw(source: string, room?: number): Promise<Picture | undefined> {
  return inTurn(async () => {
    // Each diagram gets a task of its own, so that a thread full of them does not hold up typing.
    await new Promise((resolve) => setTimeout(resolve));
    const key = keyOf(source, room);
    const picture = remembered.get(key) ?? (await render(source, room));
    remembered.set(key, picture);
    for (const old of [...remembered.keys()].slice(0, -MAX_REMEMBERED)) remembered.delete(old);
    return picture;
  }).catch(() => undefined);
}
