import type { FileId } from "../../language/location";
import type { Project } from "../../project/project";
import type { Report } from "../rule";
import { plainReport } from "./file-problems";

/** The part of `limit-exceeded` that concerns JSON nested too deeply. */
export function jsonLimits(file: FileId, project: Project): Report[] {
  return project.problemsIn(file).flatMap((problem) => (problem.kind === "too-deep" ? plainReport(problem) : []));
}
