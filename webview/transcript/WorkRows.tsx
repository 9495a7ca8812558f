import { useState } from "preact/hooks";
import type { Progress, RowOf } from "../../src/messages/rows";
import { capitalize, plural } from "../../src/messages/words";
import { Disclosure } from "../controls/Disclosure";
import { Exact } from "../controls/Exact";
import { Icon, Spinner } from "../controls/Icon";
import { duration } from "../format";
import { act } from "../host";
import { Link } from "../markdown/Link";
import { Counts, Diff, FileName } from "./Diff";
import type { Looks } from "./fold";
import { ReasoningRow } from "./MessageRows";
import { Output } from "./Output";

function Outcome({ status, exitCode }: { status: Progress; exitCode?: number }) {
  if (status === "running") return <Spinner label="Running" />;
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

export function CommandRow({ row }: { row: RowOf<"command"> }) {
  const summary = (
    <>
      <code class="clip">
        $ <Exact text={row.command.slice(0, 300)} />
      </code>
      <span class="trailing">
        <Outcome status={row.status} exitCode={row.exitCode} />
        {!!row.durationMs && <span>{duration(row.durationMs)}</span>}
      </span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      {() => (
        <>
          <pre class="output command" tabIndex={0}>
            <Exact text={row.command} />
          </pre>
          {row.text && <Output text={row.text} />}
          <p class="quiet">
            {[
              row.cwd !== "." && `In ${row.cwd}.`,
              row.exitCode !== undefined && `Exit code ${row.exitCode}.`,
              !row.text && "No output.",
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
  const summary = (
    <>
      <span class="clip">{describeLooks(commands)}</span>
      {commands.some(({ status }) => status === "running") && (
        <span class="trailing">
          <Spinner label="Running" />
        </span>
      )}
    </>
  );
  return (
    <Disclosure summary={summary}>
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

const changeVerbs = {
  add: ["Create", "Created"],
  delete: ["Delete", "Deleted"],
  update: ["Edit", "Edited"],
  move: ["Move", "Moved"],
};

const MAX_FILES_AT_FIRST = 10;

export function FileChangeRow({ row }: { row: RowOf<"fileChange"> }) {
  const [whole, setWhole] = useState(false);
  const files = whole ? row.files : row.files.slice(0, MAX_FILES_AT_FIRST);
  return (
    <>
      {" "}
      {files.map((file) => (
        <Disclosure
          summary={
            <>
              <span>{changeVerbs[file.movedTo ? "move" : file.change][Number(row.status === "done")]}</span>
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
      <Icon name={row.icon} />
      <span class="clip">{row.title}</span>
      <span class="trailing">
        <Outcome status={row.status} />
      </span>
    </>
  );
  return (
    <Disclosure summary={summary}>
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
            <p class="quiet">No result.</p>
          )}
          {row.clipped && <WholeOutput id={row.id} />}
        </>
      )}
    </Disclosure>
  );
}
