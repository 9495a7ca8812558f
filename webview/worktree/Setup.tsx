import type { WorktreeView } from "../../src/messages/worktree";
import { Banner } from "../controls/Banner";
import { Disclosure } from "../controls/Disclosure";
import { Exact } from "../controls/Exact";
import { IconButton, Spinner } from "../controls/Icon";
import { act } from "../host";
import { show } from "../state";
import { Output, Tail } from "../transcript/Output";

type SetupView = NonNullable<WorktreeView["setup"]>;

const TAIL_LINES = 3;

/** The button goes away with its step, so the focus returns to the composer. */
const step = (args: Parameters<typeof act<"worktreeSetup">>[1]) => () => {
  act("worktreeSetup", args);
  show("composer");
};

/** A setup that waits for the user. */
export function SetupBanner({ step: at, command, output, problem }: SetupView) {
  if (at === "asking") {
    return (
      <Banner
        tone="warning"
        title="Run this workspace's setup command?"
        actions={[
          ["Run", step({ step: "allow", command })],
          ["Skip", step({ step: "skip" })],
        ]}
      >
        <p>
          It runs outside the sandbox, in this worktree and each new one. You are asked again if it changes.
        </p>
        <pre class="output command whole">
          <Exact text={command} />
        </pre>
      </Banner>
    );
  }
  return (
    <Banner
      tone="error"
      title="The setup did not finish"
      actions={[
        ["Retry", step({ step: "begin" })],
        ["Go On", step({ step: "skip" })],
      ]}
    >
      <code class="clip" title={command}>
        <Exact text={command} />
      </code>
      <p>{problem}</p>
      {output.trim() && (
        <div class="setup-failure">
          <Output text={output} />
        </div>
      )}
    </Banner>
  );
}

export function RunningSetup({ command, output }: SetupView) {
  return (
    <section class="setup" aria-label="Worktree setup">
      <Disclosure
        summary={
          <>
            <Spinner />
            <span>Setting up</span>
            <code class="clip" title={command}>
              <Exact text={command} />
            </code>
          </>
        }
        preview={<Tail text={output} lines={TAIL_LINES} />}
      >
        {() => <Output text={output || "No output yet"} />}
      </Disclosure>
      <IconButton icon="stop-circle" label="Stop the setup" onClick={step({ step: "stop" })} />
    </section>
  );
}
