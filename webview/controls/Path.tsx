import { Exact } from "./Exact";

/** Short of room, it loses its start and keeps the file's name. */
export function Path({ path, title = path }: { path: string; title?: string }) {
  return (
    <span class="clip" dir="rtl" title={title}>
      <bdi dir="ltr">
        <Exact text={path} />
      </bdi>
    </span>
  );
}
