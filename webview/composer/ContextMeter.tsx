import { describeLimit } from "../../src/messages/usage";
import { plural } from "../../src/messages/words";
import { tokens } from "../format";
import { show, view } from "../state";

/** From here on, Codex may soon have to compact the thread. */
const NEARLY_FULL = 80;

/** A dial that fills with the model's context window. It opens the inspector. */
export function ContextMeter() {
  const [context, usage] = [view.context.value, view.contextUsage.value];
  const percent = usage ? Math.min(100, Math.round((100 * usage.used) / usage.size)) : 0;
  const name = usage ? `Context ${percent}% full` : "Context";
  const details = [
    usage && `Context window: ${percent}% full, ${tokens(usage.used)} of ${tokens(usage.size)} tokens`,
    context && `${plural(context.sources, "context source")}, about ${tokens(context.tokens)} tokens to send`,
    ...view.limits.value.map(describeLimit),
    "Click to see what Codex is sent",
  ];
  return (
    <button
      class={`pill meter${percent >= NEARLY_FULL ? " nearly-full" : ""}`}
      aria-label={name}
      title={details.filter(Boolean).join("\n")}
      onClick={() => show("inspector")}
    >
      <svg viewBox="0 0 16 16" aria-hidden>
        <circle cx="8" cy="8" r="6.5" />
        <circle class="slice" cx="8" cy="8" r="2.5" pathLength="100" stroke-dasharray={`${percent} 100`} />
      </svg>
      <span class="caption">{name}</span>
    </button>
  );
}
