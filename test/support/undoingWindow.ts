// A window of its own process, which undoes a thread and can be killed meanwhile.
import { Store } from "../../src/base/store";
import { FolderChanges } from "../../src/changes";

const [folder, storage] = process.argv.slice(2);
const idle = { turnId: () => "", isWorking: () => false, commands: async () => [] };
const changes = new FolderChanges({ folder, store: new Store(storage, console.error), log: console });
void changes.thread("thread", idle).undo("thread");
