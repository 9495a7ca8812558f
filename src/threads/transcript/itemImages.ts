import * as z from "zod";
import { isCut } from "../../protocol/cut";
import type { Item } from "../../protocol/items";

/** An image that Codex showed to the model or made: a file, or bytes that exist only in the thread. */
export type ItemImage = { path: string } | { mimeType: string; base64: string };

const imagePart = z.object({
  type: z.literal("image"),
  mimeType: z.string(),
  data: z.string().refine((data) => !isCut(data)),
});

export const isImagePart = (part: unknown): boolean => imagePart.safeParse(part).success;

export function imagesOf(item: Item): ItemImage[] {
  switch (item.type) {
    case "imageView":
      return [{ path: item.path }];
    case "imageGeneration":
      if (item.savedPath) return [{ path: item.savedPath }];
      return item.result && !isCut(item.result) ? [{ mimeType: "image/png", base64: item.result }] : [];
    case "mcpToolCall":
      return (item.result?.content ?? []).flatMap((part) => {
        const image = imagePart.safeParse(part).data;
        return image ? { mimeType: image.mimeType, base64: image.data } : [];
      });
    default:
      return [];
  }
}
