import type { Rule } from "../rule";
import { reportFileProblems } from "./file-problems";

export const invalidDemo: Rule = {
  name: "invalid-demo",
  summary: "A `demo.json` with bad JSON, or an answer that has no clear result.",
  isFatal: true,
  file: (file, project) => reportFileProblems(file, project, ["demo"]),
};
