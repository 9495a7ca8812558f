import { useState } from "preact/hooks";
import type { Problem, Remedy, RowOf, TurnStats } from "../../src/messages/rows";
import { clockTime } from "../../src/messages/usage";
import { Banner } from "../controls/Banner";
import { IconButton } from "../controls/Icon";
import { Note } from "../controls/Note";
import { duration, roughDuration } from "../format";
import { act, attempt, run } from "../host";
import { WithLinks } from "../markdown/Link";
import { TurnChanges } from "./TurnChanges";

const remedies: Record<Remedy, [label: string, run: () => void]> = {
  signIn: ["Sign In", () => run("signIn")],
  compact: ["Compact", () => run("compact")],
  continueFresh: ["Continue in a Fresh Thread", () => run("continueInFreshThread")],
  continue: ["Continue", () => act("reply", { text: "Continue." })],
  openConfig: ["Open Config", () => run("openConfig")],
  showLog: ["Show Log", () => run("showLog")],
  model: ["Change Model", () => run("pickModel")],
};

function Failure({ problem, failed, latest }: { problem: Problem; failed: boolean; latest: boolean }) {
  return (
    <Banner
      tone={failed ? "error" : "warning"}
      title={problem.title}
      actions={latest ? problem.remedies.map((id) => remedies[id]) : []}
    >
      {problem.resetsAt && <p>It resets {clockTime(problem.resetsAt)}.</p>}
      <p class="verbatim">
        <WithLinks text={problem.detail} />
      </p>
    </Banner>
  );
}

function StatsDetails({ stats }: { stats: TurnStats }) {
  const { preparingMs, firstTokenMs = 0, tokensPerSecond, inputTokens, cachedTokens, outputTokens } = stats;
  const facts = {
    "First token": duration(firstTokenMs),
    "Of that, our preparation": duration(preparingMs),
    "Input tokens": inputTokens.toLocaleString(),
    "Of those, cached": cachedTokens.toLocaleString(),
    "Output tokens": outputTokens.toLocaleString(),
    ...(tokensPerSecond && { "Tokens a second": tokensPerSecond.toLocaleString() }),
  };
  return (
    <dl class="facts">{Object.entries(facts).map(([name, value]) => [<dt>{name}</dt>, <dd>{value}</dd>])}</dl>
  );
}

function CopyAnswer({ turnId }: { turnId: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => setCopied(!(await attempt("copyAnswer", { turnId })).failed);
  return (
    <span class="copy" onMouseLeave={() => setCopied(false)} onFocusOut={() => setCopied(false)}>
      <IconButton icon={copied ? "check" : "copy"} label="Copy the answer" onClick={() => void copy()} />
    </span>
  );
}

export function TurnRow({ row, latest }: { row: RowOf<"turn">; latest: boolean }) {
  const [detailed, setDetailed] = useState(false);
  const { turnId, problem, changes, durationMs } = row;
  const stats = row.stats?.firstTokenMs === undefined ? undefined : row.stats;
  const time = durationMs === undefined ? undefined : roughDuration(durationMs);
  return (
    <>
      {row.status === "stopped" && !problem && <Note icon="circle-slash">Interrupted</Note>}
      {problem && <Failure problem={problem} failed={row.status === "failed"} latest={latest} />}
      {changes?.gaps.map((text) => (
        <Note icon="warning">{text}</Note>
      ))}
      <div class="turn-end">
        <div class="turn-tools">
          {row.hasAnswer && <CopyAnswer turnId={turnId} />}
          <IconButton icon="repo-forked" label="Fork from here" onClick={() => act("fork", { turnId })} />
          {stats ? (
            <button
              class="pill stats"
              title="Show the tokens and the speed"
              aria-expanded={detailed}
              onClick={() => setDetailed(!detailed)}
            >
              {time ?? "Tokens"}
            </button>
          ) : (
            time && <span class="stats">{time}</span>
          )}
        </div>
        {changes && <TurnChanges turnId={turnId} changes={changes} />}
      </div>
      {stats && detailed && <StatsDetails stats={stats} />}
    </>
  );
}
