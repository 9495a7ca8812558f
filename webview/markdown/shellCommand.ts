const SCRIPTS = new Set(["sh", "bash", "zsh", "fish", "shell", "powershell", "pwsh", "ps1", "cmd", "bat"]);
const SESSIONS = new Set(["console", "terminal", "shell-session", "shellsession", "sh-session"]);
const PROMPT = /^(?:\$|PS(?: [^>]*)?>) /;
const CONTINUED = /(?:\\|\||&&)\s*$/;
const QUOTED_OR_COMMENT = /\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(?:^| )#.*/g;
/** A here-document, or an open quote, bracket or loop. In a session, the rest of one cannot be told from output. */
const OPEN = /(?<!<)<<(?!<)|['"]|[({`]\s*$|\b(?:if|for|while|until|case) (?!.*\b(?:fi|done|esac)\b)/;

/** What there is to run in a code block. In the record of a session, that is only what follows a prompt. */
export function shellCommand(code: string, language: string): string | undefined {
  if (!SCRIPTS.has(language) && !SESSIONS.has(language)) return undefined;
  const lines = code.trim().split("\n");
  const isSession = SESSIONS.has(language) || PROMPT.test(lines.find((line) => !/^(#|$)/.test(line)) ?? "");
  const commands: string[] = [];
  let continued = false;
  for (const line of lines) {
    if (isSession && !continued && !PROMPT.test(line)) continue;
    const command = isSession ? line.replace(continued ? /^>+ / : PROMPT, "") : line;
    if (isSession && OPEN.test(command.replace(QUOTED_OR_COMMENT, ""))) return undefined;
    commands.push(command);
    continued = CONTINUED.test(line);
  }
  return commands.some((line) => /^\s*[^\s#]/.test(line)) ? commands.join("\n") : undefined;
}
