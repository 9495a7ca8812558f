import { randomUUID } from "node:crypto";
import { StringDecoder } from "node:string_decoder";
import { unlessAborted } from "../base/abort";
import type { RequestParams } from "../protocol/requests";
import type { Link } from "./types";

/** For each of the two streams. It keeps a command that prints for ever from tying up the editor. */
const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const CAPPED = "\n(The output passed 64 MB, and the rest is left out.)\n";
/** What Codex reports for a command that it has ended at its time limit. */
const TIMED_OUT = 124;

export interface ExecOutcome {
  exitCode: number;
  timedOut: boolean;
}

type Params = Pick<
  RequestParams["command/exec"],
  "command" | "cwd" | "env" | "timeoutMs" | "permissionProfile" | "sandboxPolicy"
>;

/** Has Codex run a program in its sandbox, outside any thread. Aborting the signal ends it, and rejects. */
export async function exec(
  { connection, onWindows }: Link,
  params: Params,
  onOutput: (text: string) => void,
  signal: AbortSignal,
): Promise<ExecOutcome> {
  const processId = randomUUID();
  const decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  const listener = connection.onNotification(({ method, params: heard }) => {
    if (method !== "command/exec/outputDelta" || heard.processId !== processId) return;
    onOutput(decoders[heard.stream].write(Buffer.from(heard.deltaBase64, "base64")));
    if (heard.capReached) onOutput(CAPPED);
  });
  // The Windows sandbox gives the output only at the end.
  const streaming = onWindows ? {} : { streamStdoutStderr: true, outputBytesCap: MAX_OUTPUT_BYTES };
  const startedAt = performance.now();
  try {
    const { exitCode, stdout, stderr } = await unlessAborted(signal, () =>
      connection.request("command/exec", { ...params, ...streaming, processId }),
    );
    onOutput(stdout + stderr);
    // A program can have that exit code for reasons of its own.
    return {
      exitCode,
      timedOut: exitCode === TIMED_OUT && performance.now() - startedAt >= params.timeoutMs,
    };
  } finally {
    listener.dispose();
    if (signal.aborted) {
      await connection.request("command/exec/terminate", { processId }).catch(() => undefined);
    }
  }
}
