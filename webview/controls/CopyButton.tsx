import { useState } from "preact/hooks";
import { attempt } from "../host";
import { IconButton } from "./Icon";

interface Props {
  /** A text, or a turn for its answer. The panel may hold only part of that. */
  of: { text: string } | { turnId: string };
  label?: string;
  disabled?: boolean;
}

/** Shows a tick once the text is on the clipboard, until the pointer or the focus moves on. */
export function CopyButton({ of, label = "Copy", disabled }: Props) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    const { failed } = await ("text" in of ? attempt("copy", of) : attempt("copyAnswer", of));
    setCopied(!failed);
  };
  return (
    <IconButton
      icon={copied ? "check" : "copy"}
      label={label}
      disabled={disabled}
      onClick={() => void copy()}
      onMouseLeave={() => setCopied(false)}
      onBlur={() => setCopied(false)}
    />
  );
}
