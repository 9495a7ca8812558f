import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { dialectOf, oneLine } from "../../src/editor/chat/oneLine";
import { shellCommand } from "../../webview/markdown/shellCommand";
import { cases } from "../support/fuzz";

test.each([
  ["bash", "npm test", "npm test"],
  ["console", "$ ls \\\n> -l\na.txt\n$ pwd\n/w", "ls \\\n-l\npwd"],
  ["sh", "# Look\n$ ls\na.txt", "ls"],
  ["powershell", "PS C:\\w> dir", "dir"],
  ["console", "$ test -f a &&\n> tar -tf a\n$ rm -r b", "test -f a &&\ntar -tf a\nrm -r b"],
  ["console", "$ echo \"it's for me\" # don't\n> a@1.0 test", "echo \"it's for me\" # don't"],
  ["console", "$ cat <<E > .env\n> A=1\n> E\n$ npm start", undefined],
  ["console", "$ echo 'a\n> b'\n$ ls", undefined],
  ["console", "$ for a in *\n> do rm $a\n> done", undefined],
  ["console", "Error: no", undefined],
  ["sh", "# nothing", undefined],
  ["ts", "run()", undefined],
])("of the %s block %j, %j can be run", (language, code, command) => {
  expect(shellCommand(code, language)).toBe(command);
});

test.each([
  [
    "/bin/zsh",
    "# Build\ncd 'a b'  # there\n\nnpm i \\\n  -D x &&\n  npm test\n",
    "cd 'a b'; npm i -D x && npm test",
  ],
  ["/bin/bash", "cat <<E\n\tit's\nE", String.raw`eval $'cat <<E\n\tit\x27s\nE'`],
  ["C:\\bin\\pwsh.exe", 'if ($a) {\n"b"\n}', 'Invoke-Expression "if (`$a) {`n`"b`"`n}"'],
  ["/bin/bash", "echo done!\nls", String.raw`eval $'echo done\x21\nls'`],
  ["pwsh", "cd \\\r\ndir", 'Invoke-Expression "cd \\`ndir"'],
  ["C:\\bin\\cmd.exe", "cd \\\r\n", "cd \\"],
])("%s is typed %j as %j", (shell, script, line) => expect(oneLine(script, dialectOf(shell))).toBe(line));

test.each(["a\rb", "a\x1b[201~", "a\x03", "a\x85b", "a\u202eb", "a\u2028b"])("%j is not typed", (script) => {
  expect(() => oneLine(script, "bash")).toThrow("invisible characters");
});

test("a script that a shell cannot take as one line is not typed", () => {
  expect(() => oneLine("for a in b\ndo c\ndone", "posix")).toThrow("Copy it");
  expect(() => oneLine("REM Install\nnpm ci", dialectOf("cmd.exe"))).toThrow("Copy it");
});

test.skipIf(process.platform === "win32")("the one line does in bash what the script does", () => {
  const statement = fc.constantFrom(
    ...["echo a", "echo 'b # c' # d", "# it's", "", 'echo "${V} $(echo e)"', "V=1", "echo f;", "echo g\\;"],
    ...[
      "echo h \\\n  i",
      "echo j\\\nk",
      "false ||\necho l",
      "echo m |\n# n\ncat",
      "echo 'o\np!'",
      "echo q#r",
      "echo y;# z",
    ],
    ...["cat <<E\n\ts $V\nE", "for t in 1 2\ndo echo $t\ndone", "u() {\necho v\n}\nu", "echo w \\\n\necho x"],
  );
  const output = (script) => execFileSync("bash", ["--norc", "-c", script], { encoding: "utf8" });
  fc.assert(
    fc.property(fc.array(statement, { minLength: 1, maxLength: 4 }), (statements) => {
      const script = statements.join("\n");
      const line = oneLine(script, "bash");
      expect(line).not.toMatch(/\p{Cc}/u);
      expect(output(line)).toBe(output(script));
    }),
    cases(60),
  );
});
