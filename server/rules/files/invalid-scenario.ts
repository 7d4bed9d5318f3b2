import { didYouMean } from "../../../grammar/explanation";
import { BUILT_IN_POLICIES } from "../../capabilities/policy";
import type { FileId } from "../../language/location";
import { closestName } from "../../language/suggest";
import type { JsonName } from "../../project/json/document";
import { changeName } from "../../project/json/edits";
import { folderOf, isInside, resolvePath } from "../../project/paths";
import type { Project } from "../../project/project";
import { isRefusalExpected, type Scenario } from "../../project/scenario";
import type { Step, Workflow } from "../../project/workflows/workflow";
import { isError } from "../../protocol/diagnostics";
import type { Report, Rule } from "../rule";
import { reportFileProblems } from "./file-problems";
import { checkPolicy } from "./invalid-files";

const NOUNS = { source: "step that runs code", approval_gate: "gate", external_trigger: "trigger" };

export const invalidScenario: Rule = {
  name: "invalid-scenario",
  summary: "A `NAME.test.json` with bad JSON, an unknown key, or a step or a policy that does not exist.",
  isFatal: true,

  *file(file, project) {
    const scenario = project.roleOf(file) === "scenario" ? project.scenario(file) : undefined;
    yield* reportFileProblems(file, project, ["scenario"]);
    if (!scenario) return;
    yield* contradictions(scenario);
    yield* checkScenarioPolicy(project, scenario);
    const tested = project.workflowTestedBy(file);
    if (!tested) yield misplaced(file);
    const workflow = tested && project.workflow(tested);
    // In a broken workflow a step may only seem to be missing.
    if (!workflow || workflow.problems.some(isError)) return;
    for (const gate of [...scenario.approve, ...scenario.reject]) yield* checkStep(workflow, gate, "approval_gate");
    for (const { step } of scenario.triggers) yield* checkStep(workflow, step, "external_trigger");
    for (const { step } of scenario.expect.steps) yield* checkStep(workflow, step, "source");
  },
};

/** A built-in name, or a path from the scenario's folder or else from its workflow's. */
export function policyOfScenario(project: Project, { file, policy }: Scenario): string | undefined {
  if (!policy || BUILT_IN_POLICIES.has(policy.text)) return policy?.text;
  const paths = [file, project.workflowTestedBy(file) ?? file].map((each) => resolvePath(folderOf(each), policy.text));
  return paths.find((path) => project.files.kindOf(path) === "file") ?? paths[0];
}

function checkScenarioPolicy(project: Project, scenario: Scenario): Report[] {
  const { policy, file } = scenario;
  if (!policy?.text || BUILT_IN_POLICIES.has(policy.text)) return [];
  const choice = policyOfScenario(project, scenario) as FileId;
  const { realPath } = project.files;
  if (isInside(realPath(choice), realPath(project.rootOf(file)))) return checkPolicy(project, { ...policy, choice });
  const fact = `\`${policy.text}\` lies outside the project.`;
  return [{ severity: "error", location: policy.location, fact, wayOut: "Keep the policy with the test." }];
}

function misplaced(file: FileId): Report {
  return {
    severity: "error",
    location: { file, start: 0, end: 1 },
    fact: "This scenario has no workflow to run.",
    wayOut: "Move it beside its `workflow.json`, or directly into the `tests/` there.",
  };
}

function* contradictions({ answers, approve, reject, expect }: Scenario): Generator<Report> {
  const { status, error, steps, calls } = expect;
  const unmet = isRefusalExpected(expect) ? [...answers, ...steps, ...calls.filter(({ value }) => value > 0)] : [];
  for (const { location } of unmet) {
    yield {
      severity: "error",
      location,
      fact: "A run that is refused with `CheckFailed` makes no call and gives no result.",
      wayOut: "Remove this, or expect `CapabilityDenied` to run until the gateway refuses a call.",
    };
  }
  for (const { text, location } of reject) {
    if (!approve.some((gate) => gate.text === text)) continue;
    yield {
      severity: "error",
      location,
      fact: `The gate \`${text}\` is both approved and rejected.`,
      wayOut: "Keep one.",
    };
  }
  if (error && (status.value === "completed" || status.value === "paused")) {
    const fact = `A run that is ${status.value} has no error.`;
    yield { severity: "error", location: error.location, fact, wayOut: "Expect the status `failed`, or no error." };
  }
}

function checkStep(workflow: Workflow, name: JsonName, kind: Step["kind"]): Report[] {
  if (workflow.stepNamed(name.text)?.kind === kind) return [];
  const ids = workflow.steps.filter((step) => step.kind === kind).map(({ id }) => id);
  const meant = closestName(name.text, ids);
  return [
    {
      severity: "error",
      location: name.location,
      fact: `\`${name.text}\` is no ${NOUNS[kind]} in this workflow.`,
      wayOut: meant ? didYouMean(meant) : "Name one that it has, or leave this out.",
      ...(meant && { fixes: () => [{ ...changeName(name, meant), kind: "choice" }] }),
    },
  ];
}
