import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { expandHome } from "../../base/paths";
import type { FilePlace } from "../../messages/links";
import { uriOf } from "../shared/paths";

export interface Place extends FilePlace {
  real: string;
}

const MAX_MATCHES = 200;
/** Other people's code, which is searched only if the project has no such file of its own. */
const DEPENDENCIES = "**/{.git,node_modules,bower_components,.venv,site-packages,vendor,Pods}/**";

async function existing(reading: FilePlace, file: string): Promise<Place[]> {
  const real = await realpath(file).catch(() => undefined);
  return real ? [{ ...reading, path: file, real }] : [];
}

/** Where a path may lead. If it is not in the thread's own folder, it may start with the name of one. */
export function literally(cited: string, folders: readonly string[]): string[] {
  const [first, ...rest] = cited.split(/[\\/]/);
  const named = folders
    .filter((folder) =>
      [path.basename(folder), vscode.workspace.getWorkspaceFolder(uriOf(folder))?.name].includes(first),
    )
    .map((folder) => path.join(folder, ...rest));
  const direct = folders.map((folder) => path.resolve(folder, expandHome(cited, homedir())));
  return direct.toSpliced(1, 0, ...named);
}

/** The files whose paths end in these whole segments, nearest the top first. */
async function endingIn(cited: string, folders: readonly string[], exclude: string): Promise<string[]> {
  const segments = cited.replace(/^(\.|\.\.\.|…)[\\/]/, "").split(/[\\/]/);
  if (path.isAbsolute(cited) || segments.some((segment) => ["", "..", "~"].includes(segment))) return [];
  // The editor's globs have no escapes, so a special character matches any, and the results are checked.
  const glob = `**/${segments.join("/").replace(/[*[\]{}(),! ]/g, "?")}`;
  const found = await Promise.all(
    folders.map((folder) =>
      vscode.workspace.findFiles(new vscode.RelativePattern(folder, glob), exclude, MAX_MATCHES),
    ),
  );
  const depth = (file: string) => file.split(path.sep).length;
  return [...new Set(found.flat().map(({ fsPath }) => fsPath))]
    .filter((file) => file.endsWith(path.sep + segments.join(path.sep)))
    .sort((a, b) => depth(a) - depth(b) || a.localeCompare(b));
}

/** The file at the cited path, or else those deeper in the folders that a model could have meant by it. */
export async function citedFiles(readings: FilePlace[], folders: readonly string[]): Promise<Place[]> {
  for (const reading of readings) {
    for (const file of literally(reading.path, folders)) {
      const places = await existing(reading, file);
      if (places.length) return places;
    }
  }
  // Each search walks the tree, and a name that really ends in `:12` is too rare to be worth one.
  const searched = readings.filter(({ line }) => line === readings[0]?.line);
  for (const exclude of [DEPENDENCIES, "**/.git/**"]) {
    for (const reading of searched) {
      const files = await endingIn(reading.path, folders, exclude);
      const places = (await Promise.all(files.map((file) => existing(reading, file)))).flat();
      if (places.length) return places;
    }
  }
  return [];
}
