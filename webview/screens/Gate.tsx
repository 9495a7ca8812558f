import type { Screen, SignIn } from "../../src/messages/view";
import { Button } from "../controls/toolkit";
import { act, run } from "../host";
import { Message } from "./Message";

function SignInSteps({ signIn }: { signIn: SignIn }) {
  const cancel = <Button onClick={() => act("signIn", { method: "cancel" })}>Cancel</Button>;
  if (signIn.step === "choose") {
    return (
      <Message icon="account" title="Sign in to Codex">
        <p>Codex keeps your credentials. This extension never stores them.</p>
        {signIn.error && (
          <p role="alert" class="error">
            {signIn.error}
          </p>
        )}
        <Button primary onClick={() => act("signIn", { method: "browser" })}>
          Sign in with ChatGPT
        </Button>
        <Button onClick={() => act("signIn", { method: "deviceCode" })}>Use a device code</Button>
        <Button onClick={() => act("signIn", { method: "apiKey" })}>Use an API key</Button>
        {signIn.optional ? (
          cancel
        ) : (
          <p>
            Signed in elsewhere?{" "}
            <button class="link" onClick={() => run("restartServer")}>
              Look again
            </button>
          </p>
        )}
      </Message>
    );
  }
  return (
    <Message icon="loading" title="Finish signing in in your browser">
      {signIn.step === "deviceCode" ? (
        <p>
          Enter this code: <code class="device-code">{signIn.code}</code>
        </p>
      ) : (
        <p>If the browser cannot get back here, as over SSH, cancel and use a device code.</p>
      )}
      <Button primary onClick={() => act("openLink", { href: signIn.url })}>
        Open the page
      </Button>
      {cancel}
    </Message>
  );
}

/**
 * The screen shown instead of the chat until Codex is ready: no folder, no trust, not installed or signed
 * out.
 */
export function Gate({ screen }: { screen: Exclude<Screen, { kind: "chat" | "offline" | "crashed" }> }) {
  switch (screen.kind) {
    case "noFolder":
      return (
        <Message icon="folder-opened" title="Open a folder to begin">
          <p>Each thread belongs to a folder, where Codex reads and changes files.</p>
          <Button primary onClick={() => run("openFolder")}>
            Open Folder
          </Button>
        </Message>
      );
    case "untrusted":
      return (
        <Message icon="workspace-untrusted" title="This workspace is not trusted">
          <p>
            Codex loads a folder's own configuration and runs commands in it, so nothing starts until you
            trust it.
          </p>
          <Button primary onClick={() => run("manageTrust")}>
            Manage Workspace Trust
          </Button>
        </Message>
      );
    case "starting":
      return <Message icon="loading" title="Starting" />;
    case "missing":
      return (
        <Message icon="cloud-download" title={screen.title}>
          <p>{screen.reason}</p>
          <Button primary onClick={() => run("installCodex")}>
            Install Codex
          </Button>
          <Button onClick={() => run("restartServer")}>Look Again</Button>
          <Button onClick={() => run("openSettings")}>Open Settings</Button>
        </Message>
      );
    case "installing":
      return (
        <Message icon="cloud-download" title="Installing Codex">
          <progress aria-label="Download" value={screen.fraction} />
        </Message>
      );
    case "signedOut":
      return <SignInSteps signIn={screen.signIn} />;
  }
}
