export { type ExchangeOutcome, transferKey, type UpdateOptions } from "./exchange";
export { hasMoved } from "./move";
export { planWorktree, whyNoWorktree, worktreesDir } from "./plan";
export { isNothing, type Losses, placeOf, Records } from "./records";
export type { SetupCommand } from "./setup";
export { Site } from "./site";
export { claim } from "./users";
export { Worktree, type WorktreeNeeds } from "./worktree";
