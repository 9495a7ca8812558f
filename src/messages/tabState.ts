import * as z from "zod";

/** What the editor keeps of a chat's tab. After an update, it hands back what an earlier release has stored. */
export const tabState = z.object({ folder: z.string(), key: z.string() });
export type TabState = z.infer<typeof tabState>;
