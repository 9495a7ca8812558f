import { useEffect, useState } from "preact/hooks";

/**
 * The latest result of `query`, run once `inputs` have not changed for `restMs`. Outdated results are
 * dropped.
 */
export function useQuery<T>(
  query: () => Promise<T | undefined>,
  inputs: unknown[],
  restMs = 0,
): T | undefined {
  const [result, setResult] = useState<T>();
  useEffect(() => {
    let current = true;
    const timer = setTimeout(() => {
      void query().then((value) => {
        if (current) setResult(() => value);
      });
    }, restMs);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, inputs);
  return result;
}
