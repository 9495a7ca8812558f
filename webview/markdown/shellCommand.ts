const SCRIPTS = new Set(["sh", "bash", "zsh", "fish", "shell", "powershell", "pwsh", "ps1", "cmd", "bat"]);
const SESSIONS = new Set(["console", "terminal", "shell-session", "shellsession", "sh-session"]);
const PROMPT = /^(?:\$|PS(?: [^>]*)?>) /;

/** What there is to run in a code block. In the record of a session, that is only what follows a prompt. */
export function shellCommand(code: string, language: string): string | undefined {
  if (!SCRIPTS.has(language) && !SESSIONS.has(language)) return undefined;
  const lines = code.trim().split("\n");
  const isSession = SESSIONS.has(language) || PROMPT.test(lines.find((line) => !/^(#|$)/.test(line)) ?? "");
  const commands: string[] = [];
  let continued = false;
  for (const line of lines) {
    if (isSession && !continued && !PROMPT.test(line)) continue;
    commands.push(isSession ? line.replace(continued ? /^> / : PROMPT, "") : line);
    continued = line.endsWith("\\");
  }
  return commands.some((line) => /^\s*[^\s#]/.test(line)) ? commands.join("\n") : undefined;
}
