export { newSkill } from "./newSkill";
export { editorQueries } from "./queries";
export { readContextSettings } from "./settings";
export { SkillDiagnostics } from "./skillDiagnostics";
