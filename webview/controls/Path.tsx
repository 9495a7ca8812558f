import { Exact } from "./Exact";

/** Short of room, it loses the end of its folder before any of its name. */
export function Path({ path, title }: { path: string; title: string }) {
  const nameAt = path.lastIndexOf("/");
  return (
    <span class="path" title={title}>
      {nameAt > 0 && (
        <span class="clip">
          <Exact text={path.slice(0, nameAt)} />
        </span>
      )}
      <span class="clip">
        <Exact text={path.slice(Math.max(0, nameAt))} />
      </span>
    </span>
  );
}
