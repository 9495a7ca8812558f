import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { CopyButton } from "../controls/CopyButton";
import { IconButton } from "../controls/Icon";
import { act } from "../host";
import type { Picture } from "../lazy/diagrams";
import { Code } from "./Code";
import { CodeBlock } from "./CodeBlock";
import { diagramsBundle } from "./lazy";

const MAX_SOURCE_CHARS = 10_000;

/** In steps, so that dragging the side bar's edge does not lay out every diagram on each frame. */
const measureRoom = () => Math.min(Math.max(Math.floor(innerWidth / 100) * 100, 300), 800);
const room = signal(measureRoom());
addEventListener("resize", () => (room.value = measureRoom()));

/** VS Code sets the theme's variables in the root's `style`. */
const themeChanges = signal(0);
new MutationObserver(() => themeChanges.value++).observe(document.documentElement, {
  attributeFilter: ["style"],
});

/** A Mermaid diagram. It is code until it has been drawn, and stays code if it cannot be. */
export function Diagram({ source }: { source: string }) {
  const bundle = source.length <= MAX_SOURCE_CHARS ? diagramsBundle() : undefined;
  const [picture, setPicture] = useState<Picture | undefined>(() => bundle?.drawnBefore(source, room.value));
  const [showsSource, setShowsSource] = useState(false);
  useEffect(() => {
    let wanted = true;
    void bundle?.draw(source, room.value).then((drawn) => wanted && setPicture(drawn));
    return () => void (wanted = false);
  }, [bundle, source, room.value, themeChanges.value]);

  if (!picture) return <CodeBlock code={source} language="mermaid" />;
  const enlarge = () =>
    void bundle?.draw(source).then((large) => large && act("openLink", { href: large.url }));
  return (
    <div class="code-block">
      <div class="hover-actions">
        <IconButton
          icon="code"
          label="Show the diagram's source"
          aria-pressed={showsSource}
          onClick={() => setShowsSource(!showsSource)}
        />
        <CopyButton of={{ text: source }} />
        <IconButton icon="screen-full" label="Open the diagram larger" onClick={enlarge} />
      </div>
      {showsSource ? (
        <Code code={source} language="mermaid" />
      ) : (
        <div class="diagram" onClick={enlarge}>
          <img src={picture.url} width={picture.width} height={picture.height} alt={picture.description} />
        </div>
      )}
    </div>
  );
}
