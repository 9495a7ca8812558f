import { expect, test } from "vitest";
import { FileSearch } from "../../src/session/search/fileSearch";

// The real Codex reorders its notifications like this only once in thousands of searches.
test("matches from the middle of a walk are not the answer, even when they arrive after its end", async () => {
  const found = [{ path: "src/retry.ts" }];
  let listener, walked;
  const connection = {
    onNotification: (each) => ((listener = each), { dispose() {} }),
    async request(method, { sessionId, query }) {
      if (method !== "fuzzyFileSearch/sessionUpdate") return;
      const notify = (name, params) =>
        setImmediate(listener, { method: `fuzzyFileSearch/${name}`, params: { sessionId, ...params } });
      if (walked) return notify("sessionUpdated", { query, files: found });
      walked = true;
      notify("sessionCompleted");
      notify("sessionUpdated", { query, files: [] });
    },
  };
  const search = new FileSearch({ connect: async () => ({ connection }) });
  expect(await search.find(["/project"], "retry")).toEqual(found);
  expect(await search.find(["/project"], "retry.ts")).toEqual(found);
});
