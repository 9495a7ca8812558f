import { useEffect, useRef, useState } from "preact/hooks";
import type { ImageSource } from "../../src/messages/transcriptActions";
import { act, ask } from "../host";
import { Icon } from "./Icon";

/** An image that opens in the editor. The host sends its bytes once it is in view: the page itself loads nothing. */
export function Thumbnail({ image, label }: { image: ImageSource; label: string }) {
  const element = useRef<HTMLButtonElement>(null);
  const key = JSON.stringify(image);
  const [loaded, setLoaded] = useState<{ key: string; url: string | null }>();
  const url = loaded?.key === key ? loaded.url : undefined;

  useEffect(() => {
    let wanted = true;
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some(({ isIntersecting }) => isIntersecting)) return;
      observer.disconnect();
      void ask("thumbnail", { image }).then((url) => wanted && setLoaded({ key, url: url ?? null }));
    });
    if (element.current) observer.observe(element.current);
    return () => {
      wanted = false;
      observer.disconnect();
    };
  }, [key]);

  return (
    <button
      ref={element}
      class={url === null ? "link image-link" : "thumbnail"}
      title={label}
      onClick={() => act("openImage", { image })}
    >
      {url ? (
        <img src={url} alt="" decoding="async" onError={() => setLoaded({ key, url: null })} />
      ) : (
        <Icon name="file-media" />
      )}
      <span class={url === null ? "clip" : "unseen"}>{label}</span>
    </button>
  );
}

/** The images of one item of the thread. */
export function ItemImages({ itemId, count = 0, label }: { itemId: string; count?: number; label: string }) {
  if (!count) return null;
  return (
    <div class="thumbnails">
      {Array.from({ length: count }, (_, index) => (
        <Thumbnail image={{ itemId, index }} label={count > 1 ? `${label} (${index + 1})` : label} />
      ))}
    </div>
  );
}
