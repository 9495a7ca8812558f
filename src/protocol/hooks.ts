import * as z from "zod";

const text = z.string().nullish();

export const hook = z.object({
  key: z.string(),
  eventName: z.string(),
  matcher: text,
  sourcePath: z.string(),
  enabled: z.boolean(),
  currentHash: z.string(),
  trustStatus: z.string(),
  handlerType: z.string(),
  command: text,
  server: text,
  tool: text,
});
export type Hook = z.infer<typeof hook>;

export const hookRun = z.object({
  eventName: z.string(),
  status: z.string(),
  handlerType: text,
  sourcePath: z.string(),
  entries: z.array(z.object({ kind: z.string(), text: z.string() })),
});
export type HookRun = z.infer<typeof hookRun>;
