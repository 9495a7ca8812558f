import { test } from "vitest";
import { screenLines } from "../../src/messages/screenLines";
import { wordsOf } from "../../src/messages/words";
import { redact } from "../../src/server/redact";
import { readVerdict } from "../../src/threads/review/findingText";
import { unwrapCommand } from "../../src/threads/transcript/commandLine";
import { shellCommand } from "../../webview/markdown/shellCommand";
import { userParts } from "../../webview/markdown/userParts";
import { expectToCope } from "../support/fuzz";

test.for([
  ["a program's output", screenLines, [..."\x1b[]1AG\r\n a", "\x1b[", "\x1b]"]],
  [
    "Codex's log",
    (text) => redact(text, []),
    [...'a:=?@ "\\\x1b;', "://", "key", "bearer ", "sk-", "\x1b[", "\x1b]"],
  ],
  [
    "a review",
    (text) => readVerdict("id", `Review comment:\n${text}`, "/"),
    [..."\n a1:", "- ", "\n- a", " — ", "/a:1-2"],
  ],
  ["a command line", (text) => unwrapCommand(`/bin/bash -lc ${text}`), [..."'\"\\$ a\n"]],
  ["a shell session", (text) => shellCommand(text, "console"), [..."'\"\\ a\n#(|", "$ ", "PS ", "if ", "&&"]],
  ["a reply's words", wordsOf, [..."`[]()|#* a\n", "```mermaid\n", "```"]],
  ["a user's message", userParts, [..."` a\n\r", "``", "```"]],
])("nothing stalls the reading of %s", ([, parse, pieces]) => expectToCope(parse, pieces));
