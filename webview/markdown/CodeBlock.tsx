import { useState } from "preact/hooks";
import { IconButton } from "../controls/Icon";
import { act } from "../host";
import { Code } from "./Code";
import { shellCommand } from "./shellCommand";

export function CopyButton({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  const copy = () => {
    act("copy", { text });
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  };
  return <IconButton icon={copied ? "check" : "copy"} label="Copy" onClick={copy} />;
}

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
        <CopyButton text={code} />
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
