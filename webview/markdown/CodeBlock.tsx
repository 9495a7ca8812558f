import { useState } from "preact/hooks";
import { IconButton } from "../controls/Icon";
import { act } from "../host";
import { Code } from "./Code";

export function CodeBlock({ code, language }: { code: string; language: string }) {
  const [copied, setCopied] = useState(false);
  const copy = () => {
    act("copy", { text: code });
    setCopied(true);
  };
  return (
    <div class="code-block" onMouseLeave={() => setCopied(false)}>
      <div class="hover-actions">
        <IconButton icon={copied ? "check" : "copy"} label="Copy" onClick={copy} />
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
