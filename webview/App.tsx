import { Announcer } from "./Announcer";
import { Composer } from "./composer/Composer";
import { Inspector } from "./context/Inspector";
import { Header } from "./Header";
import { History } from "./history/History";
import { Requests } from "./requests/Requests";
import { Banners, UnavailableBanner } from "./screens/Banners";
import { Gate } from "./screens/Gate";
import { covered, pane, view } from "./state";
import { CurrentStep } from "./transcript/Checklist";
import { Find } from "./transcript/Find";
import { Transcript } from "./transcript/Transcript";
import { WorktreeStatus } from "./worktree/WorktreeStatus";

export function App() {
  const screen = view.screen.value;
  if (screen.kind !== "chat" && screen.kind !== "offline" && screen.kind !== "crashed") {
    return (
      <main class="panel">
        <Banners />
        <Gate screen={screen} />
      </main>
    );
  }

  const { name } = pane.value;
  return (
    <main class="panel">
      {name === "history" && <History />}
      {name === "inspector" && <Inspector />}
      <div class="chat" hidden={covered.value}>
        <Header />
        {name === "find" && <Find />}
        <Transcript key={view.key.value} />
        <Requests />
        <div class="dock">
          {!covered.value && <Banners />}
          <UnavailableBanner />
          <CurrentStep key={view.key.value} />
          <WorktreeStatus />
          <Composer />
        </div>
      </div>
      {covered.value && <Banners />}
      <Announcer />
    </main>
  );
}
