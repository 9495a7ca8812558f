/** Starts a thread on a bare connection. */
export async function startThread(connection, params = {}) {
  const { thread } = await connection.request("thread/start", { approvalPolicy: "on-request", ...params });
  return thread.id;
}

export const startTurn = (connection, threadId, text) =>
  connection.request("turn/start", { threadId, input: [{ type: "text", text, text_elements: [] }] });

/** The next notification of this method from a server or a connection. */
export function nextNotification(source, method) {
  return new Promise((resolve) => {
    const listener = source.onNotification((notification) => {
      if (notification.method !== method) return;
      listener.dispose();
      resolve(notification.params);
    });
  });
}

export async function completeTurn(connection, threadId, text) {
  const completed = nextNotification(connection, "turn/completed");
  await startTurn(connection, threadId, text);
  return (await completed).turn;
}
