import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A notification service on loopback. Set its `answer` to have it fail. */
export async function startWebhook() {
  const server = createServer(async (request, response) => {
    webhook.posts.push({ path: request.url, headers: request.headers, body: await text(request) });
    webhook.answer(response, request);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  const webhook = {
    host,
    address: `http://${host}/secret-topic`,
    posts: [],
    bodies: () => webhook.posts.map(({ body }) => body),
    answer: (response) => response.end("ok"),
  };
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return webhook;
}
