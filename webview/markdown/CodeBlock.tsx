import { CopyButton } from "../controls/CopyButton";
import { IconButton } from "../controls/Icon";
import { act } from "../host";
import { Code } from "./Code";
import { shellCommand } from "./shellCommand";

interface Props {
  code: string;
  language: string;
  /** More of it may come, and half a command is not offered to run. */
  unfinished?: boolean;
}

export function CodeBlock({ code, language, unfinished }: Props) {
  const command = unfinished ? undefined : shellCommand(code, language);
  return (
    <div class="code-block">
      <div class="hover-actions">
        {command && (
          <IconButton
            icon="terminal"
            label="Run in Terminal"
            hint="Run in Terminal: types it, and leaves Enter to you"
            onClick={() => act("runInTerminal", { text: command })}
          />
        )}
        <CopyButton of={{ text: code }} />
        <IconButton
          icon="insert"
          label="Insert"
          hint="Insert at the cursor"
          onClick={() => act("insert", { text: code })}
        />
      </div>
      <Code code={code} language={language} />
    </div>
  );
}
