import path from "node:path";
import { canonical, type Variables } from "./terminal";

/** What an editor inherits when it is started from a shell in which the project's tools are activated. */
const FINDS_TOOLS = /PATH$|^VIRTUAL_ENV$|^CONDA_PREFIX$/;

/** Changes each absolute path in the variables, and in the inherited ones that say where tools and modules are. */
export function withOwnPaths(
  variables: Variables,
  env: NodeJS.ProcessEnv,
  own: (entry: string) => string,
): Variables {
  const inherited = Object.entries(env)
    .map(([name, value]) => [canonical(name), value] as const)
    .filter(([name]) => FINDS_TOOLS.test(name) && !(name in variables));
  const changed = [...inherited, ...Object.entries(variables)].flatMap(([name, value]) => {
    const entries = value?.split(path.delimiter).map((each) => (path.isAbsolute(each) ? own(each) : each));
    const mapped = entries?.join(path.delimiter);
    return mapped && mapped !== value ? [[name, mapped] as const] : [];
  });
  return { ...variables, ...Object.fromEntries(changed) };
}
