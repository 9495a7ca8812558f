import { useState } from "preact/hooks";
import type { Problem, Remedy, RowOf, TurnStats } from "../../src/messages/rows";
import { clockTime } from "../../src/messages/usage";
import { Banner } from "../controls/Banner";
import { IconButton } from "../controls/Icon";
import { Note } from "../controls/Note";
import { duration, tokens } from "../format";
import { act, run } from "../host";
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

function statsLine({ firstTokenMs, tokensPerSecond, inputTokens, cachedTokens, outputTokens }: TurnStats) {
  return [
    firstTokenMs !== undefined && `first token ${duration(firstTokenMs)}`,
    tokensPerSecond && `${tokens(tokensPerSecond)} tok/s`,
    inputTokens && `${tokens(inputTokens)} in (${Math.round((100 * cachedTokens) / inputTokens)}% cached)`,
    outputTokens && `${tokens(outputTokens)} out`,
  ]
    .filter(Boolean)
    .map((part) => <span>{part}</span>);
}

function StatsDetails({ stats }: { stats: TurnStats }) {
  const facts = {
    "Checkpoint and context": duration(stats.preparingMs),
    "Codex and the model, to the first token": duration((stats.firstTokenMs ?? 0) - stats.preparingMs),
    "Input tokens": stats.inputTokens.toLocaleString(),
    "Cached among them": stats.cachedTokens.toLocaleString(),
    "Output tokens": stats.outputTokens.toLocaleString(),
  };
  return (
    <dl class="facts">{Object.entries(facts).map(([name, value]) => [<dt>{name}</dt>, <dd>{value}</dd>])}</dl>
  );
}

export function TurnRow({ row, latest }: { row: RowOf<"turn">; latest: boolean }) {
  const [detailed, setDetailed] = useState(false);
  const { turnId, problem, changes } = row;
  const stats = row.stats?.firstTokenMs === undefined ? undefined : row.stats;
  return (
    <>
      {row.status === "stopped" && !problem && <Note icon="circle-slash">Interrupted</Note>}
      {problem && <Failure problem={problem} failed={row.status === "failed"} latest={latest} />}
      {changes && <TurnChanges turnId={turnId} changes={changes} />}
      <div class="turn-end">
        {stats && (
          <button class="stats" aria-expanded={detailed} onClick={() => setDetailed(!detailed)}>
            {statsLine(stats)}
          </button>
        )}
        <IconButton icon="repo-forked" label="Fork from here" onClick={() => act("fork", { turnId })} />
      </div>
      {stats && detailed && <StatsDetails stats={stats} />}
    </>
  );
}
