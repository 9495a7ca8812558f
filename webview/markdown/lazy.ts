import { signal } from "@preact/signals";
import type * as diagrams from "../lazy/diagrams";
import type * as maths from "../lazy/maths";

/** The panel's own script. A script that it adds runs only because it is given the same nonce. */
const { src, nonce } = document.currentScript as HTMLScriptElement;

const add = (element: HTMLElement) =>
  new Promise((resolve, reject) => {
    document.head.append(Object.assign(element, { onload: resolve, onerror: reject }));
  });

function load(file: string) {
  const url = new URL(file, src).href;
  return file.endsWith(".css")
    ? add(Object.assign(document.createElement("link"), { rel: "stylesheet", href: url }))
    : add(Object.assign(document.createElement("script"), { nonce, src: url }));
}

/** Each bundle of `webview/lazy/` leaves its exports in a global, which esbuild.mjs names. */
interface Bundles {
  lazy_maths: typeof maths;
  lazy_diagrams: typeof diagrams;
}

const RETRY_AFTER_MS = 10_000;

/** Gives a bundle's exports, or undefined while they are not there. A component that asked is then drawn again. */
function lazy<Name extends keyof Bundles>(name: Name, ...files: string[]): () => Bundles[Name] | undefined {
  const exports = signal<Bundles[Name]>();
  let asked = false;
  return () => {
    if (!asked) {
      asked = true;
      Promise.all(files.map(load)).then(
        () => (exports.value = (window as Partial<Bundles>)[name]),
        () => setTimeout(() => (asked = false), RETRY_AFTER_MS),
      );
    }
    return exports.value;
  };
}

export const mathsBundle = lazy("lazy_maths", "maths.js", "maths.css");
export const diagramsBundle = lazy("lazy_diagrams", "diagrams.js");
