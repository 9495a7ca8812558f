import { named } from "../state";
import { Exact } from "./Exact";

/** A path that is truncated at its start when space is short, so that the file's name stays visible. */
export function Path({ path, title = path }: { path: string; title?: string }) {
  return (
    <span class="clip" dir="rtl" title={title}>
      <bdi dir="ltr">
        <Exact text={named(path)} />
      </bdi>
    </span>
  );
}
