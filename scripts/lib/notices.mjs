import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { projectRoot, readJson } from "./project.mjs";

/** The licences of the packages that put at least a byte into the bundles that esbuild describes. */
export function thirdPartyNotices(metafiles) {
  const packageDirs = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.entries(inputs))
    .filter(([, { bytesInOutput }]) => bytesInOutput > 0)
    .flatMap(([file]) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const notices = new Set([...new Set(packageDirs)].map(notice).sort());
  return ["Codex Threads includes the following software.", ...notices].join(`\n\n${"-".repeat(80)}\n\n`);
}

function notice(packageDir) {
  const dir = path.resolve(projectRoot, packageDir);
  const { name, version, license, author } = readJson(dir, "package.json");
  const texts = readdirSync(dir)
    .filter((file) => /^(licen[sc]e|copying|notice|third.party.notice)/i.test(file))
    .map((file) => readFileSync(path.join(dir, file), "utf8").trim());
  const holder = author?.name ?? author;
  if (texts.length === 0) {
    if (license !== "MIT" || !holder) throw new Error(`${name} is bundled, but comes without its licence.`);
    texts.push(
      readFileSync(path.join(projectRoot, "LICENSE"), "utf8")
        .replace(/^Copyright.*/m, `Copyright (c) ${holder}`)
        .trim(),
    );
  }
  const heading = [`${name} ${version}`, license, holder].filter(Boolean).join("\n");
  return [heading, ...texts].join("\n\n");
}
