// A second extension, which shares the extension host with ours and measures it from inside.
const { createHook } = process.getBuiltinModule("async_hooks");
const { subscribe } = process.getBuiltinModule("diagnostics_channel");
const fs = process.getBuiltinModule("fs");
const { createServer } = process.getBuiltinModule("http");
const { monitorEventLoopDelay } = process.getBuiltinModule("perf_hooks");
const v8 = process.getBuiltinModule("v8");
const vm = process.getBuiltinModule("vm");
// eslint-disable-next-line @typescript-eslint/no-require-imports -- The editor offers its API in no other way.
const vscode = require("vscode");

const OURS = "codex-threads.codex-threads";
const calledByUs = () => new Error().stack.includes(OURS);
const delay = monitorEventLoopDelay({ resolution: 5 });
const counts = { processes: 0, scans: 0, timers: 0 };

/** Counts our extension's processes, folder listings and timer wake-ups. It slows the host down. */
function startCounting() {
  if (vscode.extensions.getExtension(OURS).isActive) throw new Error("The probe came too late.");
  Error.stackTraceLimit = 50;
  subscribe("child_process", () => calledByUs() && counts.processes++);
  for (const owner of [fs, fs.promises]) {
    for (const name of ["readdir", "readdirSync", "opendir", "opendirSync"].filter((name) => name in owner)) {
      const original = owner[name];
      owner[name] = (...args) => (calledByUs() && counts.scans++, original(...args));
    }
  }
  const timers = new Set();
  createHook({
    init: (id, type) => type === "Timeout" && calledByUs() && timers.add(id),
    before: (id) => timers.has(id) && counts.timers++,
  }).enable();
}

let sendArrivedAt;

/** The editor parses a panel's message just before it hands it to the extension, and offers no other sign of it. */
function watchSends() {
  if (sendArrivedAt !== undefined) return;
  sendArrivedAt = null;
  const { parse } = JSON;
  JSON.parse = (text, reviver) => {
    if (typeof text === "string" && text.length < 1000 && text.includes('"name":"send"')) {
      sendArrivedAt = performance.timeOrigin + performance.now();
    }
    return parse(text, reviver);
  };
}

const questions = {
  watchSends,
  sendArrivedAt: () => sendArrivedAt,

  heap() {
    v8.setFlagsFromString("--expose-gc");
    vm.runInNewContext("gc")();
    return process.memoryUsage().heapUsed;
  },

  watchTasks: () => (delay.reset(), delay.enable()),
  longestTask: () => (delay.disable(), delay.max / 1e6),

  activate: async () => void (await vscode.extensions.getExtension(OURS).activate()),

  /** Returns the time at which the command was given, since 1970. */
  newThreadInWorktree() {
    const now = performance.timeOrigin + performance.now();
    void vscode.commands.executeCommand("codexThreads.newThreadInWorktree");
    return now;
  },

  /** How many changes of files the editor reports in two seconds. */
  async fileEvents() {
    let count = 0;
    const watcher = vscode.workspace.createFileSystemWatcher("**/*");
    watcher.onDidChange(() => count++);
    await new Promise((resolve) => setTimeout(resolve, 2000));
    watcher.dispose();
    return count;
  },

  counts() {
    const { user, system } = process.cpuUsage();
    return { ...counts, pid: process.pid, cpuMs: (user + system) / 1000 };
  },
};

exports.activate = () => {
  if (process.env.PROBE_COUNTS) startCounting();
  const server = createServer(async (request, response) => {
    try {
      response.end(JSON.stringify({ value: await questions[request.url.slice(1)]() }));
    } catch (error) {
      response.end(JSON.stringify({ error: error.message }));
    }
  });
  server.listen(0, "127.0.0.1", () => fs.writeFileSync(`${__dirname}/port`, String(server.address().port)));
};
