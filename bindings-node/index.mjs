export { Decision, Guard } from "./index.cjs";
