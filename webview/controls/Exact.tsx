// Controls, format and bidirectional characters, fillers, and every space but the plain one.
const UNSEEN = /((?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

/**
 * Shows invisible characters as code points, for text that the user must be able to trust, such as a command.
 */
export function Exact({ text }: { text: string }) {
  return (
    <>
      {text
        .split(UNSEEN)
        .map((part, index) =>
          index % 2 ? (
            <mark class="unseen-character">
              U+{part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}
            </mark>
          ) : (
            part
          ),
        )}
    </>
  );
}
