import { type FileId, isTestFile } from "../../language/location";
import { isInside } from "../../project/paths";
import { type Project, perProject } from "../../project/project";
import type { PathName, Workflow } from "../../project/workflows/workflow";
import { isError } from "../../protocol/diagnostics";
import type { Fix } from "../finding";
import type { Report, Rule } from "../rule";
import { reportFileProblems, reportTestFile, withMixUpAdvice } from "./file-problems";
import { reportMissingFile } from "./missing-file";

const MIX_UP = "If this is another product's workflow, add it to `exclude` in `boruna.json`.";
const MAIN = "fn main() -> Int {\n    0\n}\n";

export const invalidWorkflow: Rule = {
  name: "invalid-workflow",
  summary: "A workflow that cannot be run as written: bad JSON, a missing source, an unknown step or a cycle.",
  isFatal: true,

  file: (file, project) => [
    ...withMixUpAdvice(reportFileProblems(file, project, ["workflow"]), project.json(file), MIX_UP),
    ...reportFileProblems(file, project, ["calibration"]),
  ],

  *workflow(workflow, project) {
    for (const step of workflow.steps) {
      if (step.kind === "source" && step.source) {
        const concerns = [{ workflow: workflow.file, step: step.id }];
        for (const report of checkSource(project, step.source)) yield { ...report, concerns };
      }
      if (step.kind === "approval_gate" && step.confidenceGate) {
        yield* checkCalibration(project, workflow, step.confidenceGate.calibration);
      }
    }
  },
};

function checkSource(project: Project, source: PathName): Report[] {
  const { file, text, location } = source;
  const missing = reportMissingFile(project, { subject: "The source", written: source, file, template: MAIN });
  if (missing.length > 0) return missing;
  if (project.roleOf(file) !== "source") {
    return [{ severity: "error", location, fact: `\`${text}\` is no source file.`, wayOut: "Name an `.ax` file." }];
  }
  if (isTestFile(file)) return [reportTestFile(source, "be a step's source")];
  if (!lacksMain(project, file)) return [];
  return [
    {
      severity: "error",
      location,
      fact: `\`${text}\` has no \`main\` function for the step to run.`,
      wayOut: "Add one, or name another file.",
      fixes: () => [addMain(project, file)],
    },
  ];
}

/** Memoized, so that an edit to a source does not have its workflows checked again. */
const lacksMain = perProject((project, file: FileId): boolean => {
  const module = project.module(file);
  // A file that is unreadable or broken has its own finding, and the fault may hide its `main`.
  return !!module && !module.functionNamed("main") && module.tree.items.every(({ problems }) => problems.length === 0);
});

function addMain(project: Project, file: FileId): Fix {
  const { text, lineEnd } = project.text(file);
  const added = ((text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n") + MAIN).replaceAll("\n", lineEnd);
  return {
    title: "Add a `main` function",
    kind: "choice",
    edits: [{ file, start: text.length, end: text.length, text: added }],
  };
}

function checkCalibration(project: Project, workflow: Workflow, calibration: PathName): Report[] {
  const { file, text, location } = calibration;
  if (!isInside(file, workflow.folder)) return [];
  const missing = reportMissingFile(project, { subject: "The calibration file", written: calibration, file });
  // In its own role it has its own findings.
  if (missing.length > 0 || project.roleOf(file) === "calibration") return missing;
  const problems = project.calibration(file)?.problems;
  if (problems && !problems.some(isError)) return [];
  return [
    {
      severity: "error",
      location,
      fact: `\`${text}\` is no calibration file.`,
      wayOut: "Name one with `version` and `examples`.",
    },
  ];
}
