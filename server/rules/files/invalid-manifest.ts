import type { Rule } from "../rule";
import { reportFileProblems } from "./file-problems";
import { reportMissingFile } from "./missing-file";

export const invalidManifest: Rule = {
  name: "invalid-manifest",
  summary: "A `package.ax.json` with bad JSON, a wrong value, or an exposed module that does not exist.",
  isFatal: true,
  file: (file, project) => reportFileProblems(file, project, ["manifest"]),
  manifest: ({ exposedModules = [] }, project) =>
    exposedModules.flatMap((module) =>
      reportMissingFile(project, {
        subject: "In `src/`, the module",
        written: module,
        file: module.file,
        template: "",
      }),
    ),
};
