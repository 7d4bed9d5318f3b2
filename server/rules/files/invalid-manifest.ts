import { relativePath } from "../../project/paths";
import type { Rule } from "../rule";
import { reportFileProblems } from "./file-problems";
import { reportMissingFile } from "./missing-file";

export const invalidManifest: Rule = {
  name: "invalid-manifest",
  summary: "A `package.ax.json` with bad JSON, a wrong value, or an exposed module that does not exist.",
  isFatal: true,
  file: (file, project) => reportFileProblems(file, project, ["manifest"]),
  *manifest(manifest, project) {
    for (const module of manifest.exposedModules ?? []) {
      const subject = "In `src/`, the module";
      yield* reportMissingFile(project, { subject, written: module, file: module.file, template: "" });
    }
    for (const { folder, reason } of project.closedSourceFoldersOf(manifest)) {
      const fact = `The folder \`${relativePath(manifest.folder, folder)}\` cannot be listed: ${reason}.`;
      yield {
        severity: "error",
        location: manifest.nameLocation,
        fact,
        cause: "What the package needs is therefore unknown.",
        wayOut: "Make the folder readable.",
      };
    }
  },
};
