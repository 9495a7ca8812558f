import { useState } from "preact/hooks";
import type { Problem, Remedy, RowOf, TurnStats } from "../../src/messages/rows";
import { clockTime } from "../../src/messages/usage";
import { Banner } from "../controls/Banner";
import { CopyButton } from "../controls/CopyButton";
import { IconButton } from "../controls/Icon";
import { Note } from "../controls/Note";
import { duration, roughDuration } from "../format";
import { act, run } from "../host";
import { WithLinks } from "../markdown/Link";
import { view } from "../state";
import { TurnChanges } from "./TurnChanges";
import { TurnCheck } from "./TurnCheck";
import { TurnErrors } from "./TurnErrors";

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
  const actions = problem.remedies.map((id) => remedies[id]);
  if (problem.resetsAt && !view.wakes.value.some(({ awaits }) => awaits.kind === "limit")) {
    actions.unshift(["Continue when the limit resets", () => act("continueAfterLimit", {})]);
  }
  return (
    <Banner tone={failed ? "error" : "warning"} title={problem.title} actions={latest ? actions : []}>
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

export function TurnRow({ row, latest }: { row: RowOf<"turn">; latest: boolean }) {
  const [detailed, setDetailed] = useState(false);
  const { turnId, problem, changes, errors, check, durationMs } = row;
  const stats = row.stats?.firstTokenMs === undefined ? undefined : row.stats;
  const time = durationMs === undefined ? undefined : roughDuration(durationMs);
  return (
    <>
      {row.status === "stopped" && !problem && <Note icon="circle-slash">Stopped</Note>}
      {problem && <Failure problem={problem} failed={row.status === "failed"} latest={latest} />}
      {changes?.gaps.map((text) => (
        <Note icon="warning">{text}</Note>
      ))}
      {errors && <TurnErrors turnId={turnId} errors={errors} />}
      {check && <TurnCheck result={check} />}
      <div class="turn-end">
        <div class="turn-tools">
          {row.hasAnswer && <CopyButton of={{ turnId }} label="Copy the answer" />}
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
