/** How Git passes the settings of `git -c` to the programs that it starts. */
const VARIABLE = "GIT_CONFIG_PARAMETERS";

/**
 * What to add to Codex's command line and environment, so that its own Git uses one thread. Codex runs `git status`
 * beside the start of every turn, and in a large repository Git's 20 threads keep it from the processor for longer
 * than the start itself takes. The model's commands get the variable empty, and so run Git as the user does.
 */
export function oneGitThread(env: NodeJS.ProcessEnv): { args: string[]; env: NodeJS.ProcessEnv } {
  if (env[VARIABLE]) return { args: [], env: {} };
  return {
    args: ["-c", `shell_environment_policy.set.${VARIABLE}=""`],
    env: { [VARIABLE]: "'core.preloadindex=false'" },
  };
}
