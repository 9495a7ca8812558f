import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { commandOfTask } from "../../src/automation/checks/taskCommand";

test.each([
  [{ line: "npm", words: ["run", "test"], cwd: "/project" }, "npm run test"],
  [{ line: "make lint && make test", words: [] }, "make lint && make test"],
  [{ words: ["${workspaceFolder}/check.sh"], cwd: "${workspaceFolder}" }, "./check.sh"],
  [
    { line: "tsc", words: ["-p", "${workspaceFolder}/lib"], cwd: "/project/my app", env: { CI: "1" } },
    "cd 'my app' && export CI='1' && tsc -p ../lib",
  ],
  [{ line: "echo ${HOME}", words: [] }, "echo ${HOME}"],
  [{ line: "pytest", words: ["${file}"] }, undefined],
  [{ line: "", words: [] }, undefined],
])("the task %j runs in any checkout as %j", (call, command) => {
  expect(commandOfTask(call, "/project")).toBe(command);
});

test("an argument stays one word, whatever is in it", () => {
  const words = ["two words", "it's", "$(echo no)", "*", "", "a;b"];
  const command = commandOfTask({ words: ["printf", "%s\\n", ...words] }, "/project");

  expect(execFileSync("sh", ["-c", command], { encoding: "utf8" })).toBe(`${words.join("\n")}\n`);
});
