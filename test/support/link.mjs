import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { gate } from "./scriptedModel.mjs";

/** A proxy on loopback for the link between the browser and code-server. `delayMs` holds for each way. */
export async function startLink(target) {
  const sockets = new Set();
  let held;
  const link = {
    delayMs: 0,
    /** The browser hears nothing from the server until `during` has finished. */
    async hold(during) {
      held = gate();
      try {
        await during();
      } finally {
        held.open();
      }
    },
  };

  function forward(from, to, ready) {
    let last;
    const later = (deliver) => {
      const delay = link.delayMs > 0 && sleep(link.delayMs);
      last = Promise.all([last, delay, ready()]).then(deliver);
    };
    sockets.add(from.setNoDelay());
    from.on("data", (chunk) => later(() => to.write(chunk)));
    from.on("error", () => to.destroy());
    from.on("close", () => {
      sockets.delete(from);
      later(() => to.end());
    });
  }

  const server = createServer((browser) => {
    const editor = connect(Number(new URL(target).port), "127.0.0.1");
    forward(browser, editor, () => undefined);
    forward(editor, browser, () => held);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return Object.assign(link, {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  });
}
