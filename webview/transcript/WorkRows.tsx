import { useState } from "preact/hooks";
import type { FileDiff, Progress, RowOf } from "../../src/messages/rows";
import { capitalize, plural } from "../../src/messages/words";
import { Disclosure } from "../controls/Disclosure";
import { Exact } from "../controls/Exact";
import { Icon, Spinner } from "../controls/Icon";
import { ItemImages } from "../controls/Thumbnail";
import { useElapsed } from "../controls/useElapsed";
import { roughDuration } from "../format";
import { act } from "../host";
import { Link } from "../markdown/Link";
import { named, view } from "../state";
import { Counts, Diff, FileName } from "./Diff";
import type { Looks } from "./looks";
import { ReasoningRow } from "./MessageRows";
import { Output, Tail } from "./Output";

function Outcome({
  status,
  exitCode,
  startedAt,
}: {
  status: Progress;
  exitCode?: number;
  startedAt?: number;
}) {
  if (status === "running") {
    const waits = !startedAt && view.requests.value.length > 0;
    return waits ? <Icon name="bell" label="Waiting for you" /> : <Spinner label="Running" />;
  }
  if (status === "done") {
    return <Icon name="check" label={exitCode === undefined ? "Done" : `Exit code ${exitCode}`} />;
  }
  if (status !== "failed") return <span>{status}</span>;
  return (
    <span class="failed">
      <Icon name="close" label="Failed" />
      {exitCode !== undefined && `exit ${exitCode}`}
    </span>
  );
}

function WholeOutput({ id }: { id: string }) {
  return (
    <button class="link" onClick={() => act("openWhole", { id })}>
      Open the whole output
    </button>
  );
}

/** How long a command has run. Less than a second is not worth the room. */
function RunTime({ row: { startedAt, durationMs } }: { row: RowOf<"command"> }) {
  const ms = useElapsed(startedAt) ?? durationMs ?? 0;
  return ms < 900 ? null : <span>{roughDuration(ms)}</span>;
}

/** How many of its last lines a closed command shows. */
const tailLines: Partial<Record<Progress, number>> = { running: 3, failed: 5 };

export function CommandRow({ row }: { row: RowOf<"command"> }) {
  const summary = (
    <>
      <code class="clip">
        <Exact text={row.command.slice(0, 300)} />
      </code>
      <span class="trailing">
        <RunTime row={row} />
        <Outcome {...row} />
      </span>
    </>
  );
  const lines = tailLines[row.status];
  return (
    <Disclosure
      icon="terminal"
      summary={summary}
      preview={lines && <Tail text={row.text} cwd={row.cwd} lines={lines} />}
    >
      {() => (
        <>
          <pre class="output command" tabIndex={0}>
            <Exact text={row.command} />
          </pre>
          {row.text && <Output text={row.text} cwd={row.cwd} />}
          <p class="quiet">
            {[
              row.cwd !== "." && `In ${named(row.cwd)}.`,
              row.exitCode !== undefined && `Exit code ${row.exitCode}.`,
              // Until a command ends, Codex keeps back what it printed in its first instant.
              !row.text && row.status !== "running" && "No output.",
            ]
              .filter(Boolean)
              .join(" ")}{" "}
            {row.clipped && <WholeOutput id={row.id} />}
          </p>
        </>
      )}
    </Disclosure>
  );
}

function describeLooks(commands: RowOf<"command">[]): string {
  const targets = (verb: string) => [
    ...new Set(
      commands.flatMap(({ looks = [] }) =>
        looks.filter((look) => look.verb === verb).map((look) => look.target),
      ),
    ),
  ];
  const [read, searched, listed] = [targets("read"), targets("search"), targets("list")];
  const parts = [
    read.length && `read ${read.length > 1 ? plural(read.length, "file") : read.join()}`,
    searched.length && `searched ${searched.map((query) => `“${query}”`).join(", ")}`,
    listed.length && `listed ${plural(listed.length, "folder")}`,
  ];
  return capitalize(parts.filter(Boolean).join(", "));
}

export function LooksRow({ looks }: { looks: Looks }) {
  const commands = looks.filter((row) => row.kind === "command");
  const searched = commands.some((command) => command.looks?.some(({ verb }) => verb === "search"));
  const running = commands.find(({ status }) => status === "running");
  const summary = (
    <>
      <span class="clip">{describeLooks(commands)}</span>
      {running && (
        <span class="trailing">
          <RunTime row={running} />
          <Spinner label="Running" />
        </span>
      )}
    </>
  );
  return (
    <Disclosure icon={searched ? "search" : "book"} summary={summary}>
      {() =>
        looks.map((row) =>
          row.kind === "command" ? (
            <CommandRow key={row.id} row={row} />
          ) : (
            <ReasoningRow key={row.id} row={row} />
          ),
        )
      }
    </Disclosure>
  );
}

const changes = {
  add: { icon: "new-file", verb: "Create", done: "Created" },
  delete: { icon: "trash", verb: "Delete", done: "Deleted" },
  update: { icon: "edit", verb: "Edit", done: "Edited" },
  move: { icon: "arrow-right", verb: "Move", done: "Moved" },
};

const changeOf = ({ movedTo, change }: FileDiff) => changes[movedTo ? "move" : change];

const MAX_FILES_AT_FIRST = 10;

export function FileChangeRow({ row }: { row: RowOf<"fileChange"> }) {
  const [whole, setWhole] = useState(false);
  const files = whole ? row.files : row.files.slice(0, MAX_FILES_AT_FIRST);
  return (
    <>
      {files.map((file) => (
        <Disclosure
          icon={changeOf(file).icon}
          summary={
            <>
              <span>{changeOf(file)[row.status === "done" ? "done" : "verb"]}</span>
              <FileName file={file} />
              <Counts {...file} />
              {row.status !== "done" && (
                <span class="trailing">
                  <Outcome status={row.status} />
                </span>
              )}
            </>
          }
        >
          {() => (
            <>
              <Diff file={file} />
              <p class="quiet">
                {file.change !== "delete" && <Link href={file.movedTo ?? file.path}>Open the file</Link>}{" "}
                {file.clipped && <WholeOutput id={row.id} />}
              </p>
            </>
          )}
        </Disclosure>
      ))}
      {files.length < row.files.length && (
        <button class="link" onClick={() => setWhole(true)}>
          Show {plural(row.files.length - files.length, "more file")}
        </button>
      )}
    </>
  );
}

export function ToolRow({ row }: { row: RowOf<"tool"> }) {
  const summary = (
    <>
      <span class="clip">{row.title}</span>
      <span class="trailing">
        <Outcome status={row.status} />
      </span>
    </>
  );
  return (
    <>
      <Disclosure
        icon={row.icon}
        summary={summary}
        preview={row.status === "failed" && <Tail text={row.text} lines={3} />}
      >
        {() => (
          <>
            {row.input && (
              <pre class="output" tabIndex={0}>
                {row.input}
              </pre>
            )}
            {row.text ? (
              <pre class="output" tabIndex={0}>
                {row.text}
              </pre>
            ) : (
              !row.images && row.status !== "running" && <p class="quiet">No result.</p>
            )}
            {row.clipped && <WholeOutput id={row.id} />}
          </>
        )}
      </Disclosure>
      <ItemImages itemId={row.id} count={row.images} label={`Image from ${row.title}`} />
    </>
  );
}

export function FoldRow({ row: { turnId, open, durationMs, counts } }: { row: RowOf<"fold"> }) {
  const parts = [
    durationMs === undefined ? "Worked" : `Worked for ${roughDuration(durationMs)}`,
    counts?.commands && plural(counts.commands, "command"),
    counts?.files && plural(counts.files, "file"),
  ];
  const text = parts.filter(Boolean).join(" · ");
  return (
    <button class="line" aria-expanded={open} onClick={() => act("fold", { turnId, open: !open })}>
      <Icon name={open ? "chevron-down" : "chevron-right"} />
      <span class="clip" title={text}>
        {text}
      </span>
    </button>
  );
}
