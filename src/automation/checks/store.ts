import * as z from "zod";
import { firstFormat } from "../../base/store";

const check = z.object({ command: z.string().optional() });
export const checksFormat = firstFormat(z.object({ threads: z.record(z.string(), check).default({}) }));
