import type { RequestId, RequestParams } from "../protocol/requests";
import type { Connection } from "./connection";

/**
 * Has the model answer once from a copy of a loaded thread, and cancels that if the signal is aborted. Resolves with
 * undefined if the model called a tool or said nothing, and what `onText` was given is then no answer.
 */
export async function sample(
  connection: Connection,
  params: Omit<RequestParams["thread/sample"], "stream">,
  onText: (delta: string) => void,
  signal: AbortSignal,
): Promise<string | undefined> {
  signal.throwIfAborted();
  // The text and the cancellation name no thread, only the request.
  let requestId: RequestId | undefined;
  const cancel = () => {
    if (requestId === undefined) return;
    connection.request("thread/sample/cancel", { requestId }).catch(() => undefined);
  };
  const listener = connection.onSampleText((heard) => {
    if (heard.requestId === requestId) onText(heard.delta);
  });
  signal.addEventListener("abort", cancel);
  try {
    const { text } = await connection.request("thread/sample", { ...params, stream: true }, (id) => {
      requestId = id;
      // An overloaded Codex is asked again, under a new id.
      if (signal.aborted) cancel();
    });
    return text?.trim() ? text : undefined;
  } finally {
    listener.dispose();
    signal.removeEventListener("abort", cancel);
  }
}
