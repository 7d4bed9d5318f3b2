import type { FileId } from "../../language/location";
import type { Project } from "../../project/project";
import type { Report } from "../rule";

/** The part of `limit-exceeded` that concerns JSON nested too deeply. */
export function jsonLimits(file: FileId, project: Project): Report[] {
  return project
    .problemsIn(file)
    .flatMap(({ cause, severity, location, message }) => (cause === "too-deep" ? { severity, location, message } : []));
}
