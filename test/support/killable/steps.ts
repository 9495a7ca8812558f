// Counts the steps by which this process changes the disk, and kills it at one of them.
import childProcess from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";

const WRITING_GIT =
  /^(worktree|clone|checkout|checkout-index|read-tree|reset|switch|update-ref|commit-tree)$/;

/** A stored copy means nothing until a record names it, and all work in a scratch folder is the step of its Git. */
const UNCOUNTED = /objects\/..\/|scratch\/[\da-f-]{36}/;

let steps = [];
let fatal = 0;

/** Counts from now on. The process dies just before the step with this number, or with 0 never. */
export function countSteps(killAt = 0) {
  [steps, fatal] = [[], killAt];
  return steps;
}

function step(name, partly) {
  if (steps.push(name) !== fatal) return;
  partly?.();
  fs.writeSync(1, name);
  process.kill(process.pid, "SIGKILL");
}

const statOf = (file) => fs.lstatSync(file, { throwIfNoEntry: false });
const eraseHalfOf = (dir) => {
  for (const name of fs.readdirSync(dir).filter((_, index) => index % 2 === 0)) {
    fs.rmSync(path.join(dir, name), { recursive: true });
  }
};

/** A call that would change nothing is no step. Nor is the writing of a temporary file, whose rename follows. */
const isStep = {
  copyFile: () => true,
  link: () => true,
  mkdir: (dir) => !statOf(dir),
  open: (_, flags) => flags === "a",
  rename: () => true,
  rm: statOf,
  rmdir: (dir) => statOf(dir)?.isDirectory() && fs.readdirSync(dir).length === 0,
  symlink: () => true,
  unlink: statOf,
  writeFile: (file) => !/\.[\da-f-]{36}$/.test(file),
};

function count(owner, method, name = method) {
  const [original, counts] = [owner[method], isStep[name]];
  owner[method] = (...args) => {
    const file = ["copyFile", "link", "rename", "symlink"].includes(name) ? args[1] : args[0];
    if (counts(...args) && !UNCOUNTED.test(file)) {
      step(`${name} ${file}`);
      if (name === "rm" && statOf(file)?.isDirectory()) step(`half of rm ${file}`, () => eraseHalfOf(file));
    }
    return original(...args);
  };
}
for (const name of Object.keys(isStep)) count(fs.promises, name);
for (const name of ["rename", "unlink"]) count(fs, `${name}Sync`, name);

const { execFile } = childProcess;
childProcess.execFile = Object.assign((...args) => execFile(...args), {
  [promisify.custom](program, args, options) {
    const command = program === "git" && args.find((each) => WRITING_GIT.test(each));
    if (command && !(command === "read-tree" && options.env.GIT_INDEX_FILE)) step(`git ${command}`);
    return promisify(execFile)(program, args, options);
  },
});
