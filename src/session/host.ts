import type { Clock } from "../base/clock";
import type { Store } from "../base/store";
import type { Buffers } from "../changes";
import type { TerminalSettings } from "../checkout/environment/terminal";
import type { SetupCommand } from "../checkout/worktree";
import type { ContextSettings, TextCodec, UnsavedTexts } from "../context";
import type { Access } from "../messages/access";
import type { Profile } from "../messages/options";
import type { ServerOptions } from "../server/server";
import type { Editor } from "../threads";

/** All that a session needs from the editor around it. */
export interface Host extends Editor {
  store: Store;
  home: string;
  server: Omit<ServerOptions, "folder" | "answer">;
  settings(folder: string): { access: Access; profile: Profile; autoTitle: boolean };
  contextSettings: (folder: string) => ContextSettings;
  terminalSettings(folder: string): TerminalSettings;
  worktreeSetup(folder: string): SetupCommand | undefined;
  unsavedTexts: UnsavedTexts;
  textCodec: TextCodec;
  editedBuffers?: Buffers;
  clock: Clock;
}
