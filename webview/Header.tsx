import { Icon, IconButton } from "./controls/Icon";
import { Menu } from "./controls/Menu";
import { folderName } from "./folderNames";
import { run } from "./host";
import { command } from "./menuCommand";
import { show, view } from "./state";
import { WorktreeLine } from "./worktree/WorktreeLine";

/** Only for a thread that works in more folders than its own. */
function Folders() {
  const others = view.otherFolders.value.map(folderName);
  if (!others.length) return null;
  const text = `Works in ${new Intl.ListFormat("en").format([view.folder.value.name, ...others])}`;
  return (
    <div class="spans">
      <Icon name="root-folder" />
      <span class="clip" title={text}>
        {text}
      </span>
      <button class="link" aria-label="Change the folders" onClick={() => run("addFolderToThread")}>
        Change
      </button>
    </div>
  );
}

function TitleBar() {
  const started = view.started.value;
  const writable = started && !view.unavailable.value;
  const folder = view.folder.value;
  const elsewhere = Object.entries(view.activity.value).filter(([key]) => key !== view.key.value);
  const calling = elsewhere.filter(([, activity]) => activity !== "running").length;
  const title = view.title.value || "New thread";

  return (
    <header class="header">
      {folder.showName && (
        <button class="pill folder" title="Choose the folder" onClick={() => run("pickFolder")}>
          {folder.name}
        </button>
      )}
      <h1 title={title}>{title}</h1>
      <IconButton
        icon="history"
        label={calling ? `History, ${calling} for you` : "History"}
        marked={calling > 0}
        onClick={() => show("history")}
      />
      <IconButton icon="add" label="New thread" onClick={() => run("newThread")} />
      <Menu
        label="More actions"
        groups={[
          [
            { label: "Find in Thread", enabled: started, run: () => show("find") },
            command("Open in Editor Tab", "openInTab"),
            command("Rename…", "renameThread", started),
            command("Fork", "forkThread", started),
            command("Export to Markdown", "exportThread", started),
          ],
          [
            command("Compact", "compact", writable),
            command("Continue in a Fresh Thread", "continueInFreshThread", started),
            ...(folder.showName ? [command("Add or Remove Folders…", "addFolderToThread")] : []),
          ],
          [
            command("New Thread in Worktree", "newThreadInWorktree"),
            ...(view.worktree.value
              ? []
              : [
                  command(
                    "Move Thread to Worktree",
                    "moveToWorktree",
                    !view.unavailable.value && !view.turn.value,
                  ),
                ]),
          ],
          [command("Archive", "archiveThread", writable), command("Delete…", "deleteThread", started)],
          [command("Settings", "openSettings")],
        ]}
      />
    </header>
  );
}

export function Header() {
  const worktree = view.worktree.value;
  return (
    <>
      <TitleBar />
      {worktree && <WorktreeLine worktree={worktree} />}
      <Folders />
    </>
  );
}
