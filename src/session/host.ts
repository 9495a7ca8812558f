import type { Store } from "../base/store";
import type { Buffers } from "../changes";
import type { ContextSettings, EditorQueries, LinkQuestion, TextCodec, UnsavedTexts } from "../context";
import type { Access } from "../messages/access";
import type { Profile } from "../messages/view";
import type { ServerOptions } from "../server/server";

/** All that a session needs from the editor around it. */
export interface Host {
  store: Store;
  home: string;
  server: Omit<ServerOptions, "folder" | "answer">;
  settings(folder: string): { access: Access; profile: Profile };
  contextSettings: (folder: string) => ContextSettings;
  unsavedTexts: UnsavedTexts;
  textCodec: TextCodec;
  editedBuffers?: Buffers;
  queries: EditorQueries;
  /** The real paths of the window's folders. */
  workspaceFolders(): string[];
  saveBeforeTurn(folders: string[]): Promise<void>;
  /** Undefined leaves the question open. */
  allowLink(question: LinkQuestion): Promise<boolean | undefined>;
  /** How long a thread, and then the server, stays loaded while nobody needs it. */
  idleMs: { thread: number; server: number };
}
