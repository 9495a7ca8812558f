import { useState } from "preact/hooks";

const remembered = new Map<string, unknown>();

/** State that outlives its component, so that switching threads loses no half-written answer. */
export function useRemembered<T>(key: string, initial: () => T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => (remembered.has(key) ? (remembered.get(key) as T) : initial()));
  const change = (next: T) => {
    remembered.set(key, next);
    setValue(next);
  };
  return [value, change];
}

export const forget = (key: string) => remembered.delete(key);
