import type { FileId } from "../../language/location";
import { nameOf } from "../../project/paths";
import type { Project } from "../../project/project";
import { UsageProblem } from "../../project/usage-problem";
import type { Checker } from "../../rules/checker";
import type { FilePlan } from "../plan";
import { prepare, programOf, requireReadable } from "./prepare";
import type { PreparedRun, RunRequest } from "./prepared-run";

export interface FileRunRequest extends RunRequest {
  readonly file: FileId;
  /** What `step_input` gives for a name, as a String. */
  readonly inputs?: ReadonlyMap<string, string>;
}

/** Throws a `UsageProblem` for a file or a chosen policy that cannot be read. */
export function planFileRun(project: Project, checker: Checker, request: FileRunRequest): PreparedRun<FilePlan> {
  const { file, inputs = new Map(), debug = false } = request;
  requireReadable(project, file);
  if (project.roleOf(file) !== "source") {
    throw new UsageProblem(`\`${nameOf(file)}\` is not an \`.ax\` file. A workflow runs with \`boruna workflow run\`.`);
  }
  return prepare<FilePlan>(project, checker, request, {
    file,
    isWholeWorkflow: false,
    plan(base) {
      const main = project.module(file)?.functionNamed("main");
      if (main?.signature.parameters.length === 0) {
        return { ...base, kind: "file", program: programOf(project, file, debug), inputs };
      }
      const { start, end } = main?.item.name ?? { start: 0, end: 0 };
      const message = main
        ? "`main` has parameters, and a run has nothing to pass. Read inputs with `step_input`."
        : `\`${nameOf(file)}\` has no \`main\` function, so there is nothing to run.`;
      return { refusal: { kind: "CheckFailed", message, location: main && { file, start, end } } };
    },
  });
}
