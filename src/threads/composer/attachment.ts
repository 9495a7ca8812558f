import * as z from "zod";
import { attachmentKinds, type Chip } from "../../messages/rows";

export const attachment = z.object({
  id: z.string(),
  kind: z.enum(attachmentKinds),
  label: z.string(),
  /** A file or folder is read when the message is sent, so that it goes as it is then. */
  path: z.string().optional(),
  /** What was attached as it was at the time, such as a selection. */
  text: z.string().optional(),
});
export type Attachment = z.infer<typeof attachment>;

export function chipOf({ kind, label, path }: Omit<Attachment, "id">): Chip {
  return {
    kind,
    label,
    link: kind === "image" ? path : kind === "file" || kind === "selection" ? label : undefined,
  };
}
