// Finds the tests of a file, and plans each as a demo run that has a verdict.
import type { FileSpan } from "../../../grammar/ast";
import { type FileId, inFile, isTestFile, type Location, subjectOf } from "../../language/location";
import type { CheckedFunction, Module } from "../../language/module";
import type { DemoAnswer } from "../../project/demo";
import { SCENARIO_ENDING } from "../../project/file-names";
import { nameOf } from "../../project/paths";
import type { Project } from "../../project/project";
import { type Expectations, isRefusalExpected, type Scenario } from "../../project/scenario";
import { UsageProblem } from "../../project/usage-problem";
import { isError } from "../../protocol/diagnostics";
import type { TestListing } from "../../protocol/test-report";
import { policyOfScenario } from "../../rules/files/invalid-scenario";
import type { Finding } from "../../rules/finding";
import { RULES } from "../../rules/registry";
import type { FilePlan, PlanBase, RunPlan } from "../plan";
import { planWorkflow } from "../planning/plan-workflow";
import { type Planner, type PreparedRun, prepareRun, programOf } from "../planning/prepare-run";
import type { Failure } from "../reporter";
import type { Entry } from "../state";
import { flawOf, isMeantAsTest } from "./flaws";

export interface Test {
  readonly name: string;
  readonly kind: TestListing["kind"];
  /** Where the function's name is, or the start of the scenario. */
  readonly location: Location;
  /** The conditions of the function's `requires` clauses. */
  readonly conditions: readonly FileSpan[];
}

/** Plain data, as all of a plan is. */
export interface PlannedTest extends Test {
  readonly seed: number;
  readonly countsStatements: boolean;
  readonly answers: readonly DemoAnswer[];
  /** For a scenario. */
  readonly expect: Expectations | undefined;
}

export interface TestSettings {
  readonly seed: number;
  readonly coverage?: boolean | undefined;
  /** Compiles every program with the debugger's hooks. */
  readonly debug?: boolean | undefined;
}

export interface PlannedTests {
  /** The errors in what the tests rest on. */
  readonly errors: readonly Finding[];
  /** Whether the file is a scenario that passes if the policy refuses the run before it starts. */
  readonly expectsRefusal?: boolean;
  /** The run of one of the file's tests, or why there can be none. */
  plan(test: Test): PreparedRun | Failure;
}

export function testsIn(project: Project, file: FileId): Test[] {
  if (project.roleOf(file) === "scenario") {
    const name = nameOf(file).slice(0, -SCENARIO_ENDING.length);
    return [{ name, kind: "scenario", location: { file, start: 0, end: 1 }, conditions: [] }];
  }
  const module = isTestFile(file) ? project.module(file) : undefined;
  return (module?.functions ?? []).flatMap((checked): Test | [] => {
    const { item, signature } = checked;
    const { name, parameters } = signature;
    if (module?.functionNamed(name) !== checked || !isMeantAsTest(module, checked)) return [];
    const offset = module.tree.offsetOf(item);
    return {
      name,
      kind: parameters.length > 0 ? "property" : "test",
      location: { file, ...inFile(item.name ?? item, offset) },
      conditions: item.clauses.flatMap((clause) =>
        clause.kind === "requires" ? inFile(clause.condition, offset) : [],
      ),
    };
  });
}

/** Checks once what the file rests on. Each test is compiled only when it is planned. */
export function planTests(planner: Planner, file: FileId, settings: TestSettings): PlannedTests {
  const { seed, coverage = false } = settings;
  const debug = coverage || settings.debug === true;
  const planned = (test: Test, scenario?: Scenario): PlannedTest => {
    return { ...test, seed, countsStatements: coverage, answers: scenario?.answers ?? [], expect: scenario?.expect };
  };
  const plan = isTestFile(file) ? planFunctions : planScenario;
  return plan(planner, file, debug, planned);
}

type Planned = (test: Test, scenario?: Scenario) => PlannedTest;

function planFunctions(planner: Planner, file: FileId, debug: boolean, planned: Planned): PlannedTests {
  const { project } = planner;
  const subject = { file, demoFile: demoFileOfSubject(project, file), plan: (base: PlanBase) => base };
  const prepared = prepareRun<PlanBase>(planner, { policy: "allow-all" }, subject);
  return {
    errors: prepared.findings,
    plan(test) {
      if (prepared.refusal) return prepared;
      const module = project.module(file) as Module;
      const flaw = flawOf(module, module.functionNamed(test.name) as CheckedFunction);
      if (flaw) return flaw;
      const program = programOf(project, file, debug, test.name);
      const plan: FilePlan = { ...prepared.plan, kind: "file", program, inputs: new Map(), arguments: undefined };
      return { ...prepared, plan: { ...plan, test: planned(test) } };
    },
  };
}

/** A step's answers lie beside its workflow, which is seldom where its source and its tests are. */
function demoFileOfSubject(project: Project, file: FileId): FileId | undefined {
  if (project.demoFileFor(file)) return undefined;
  return project
    .stepsUsing(subjectOf(file) ?? file)
    .flatMap(({ workflow }) => project.demoFileFor(workflow.file) ?? [])[0];
}

function planScenario(planner: Planner, file: FileId, debug: boolean, planned: Planned): PlannedTests {
  const { project, checker, nameFile } = planner;
  const own = checker.findingsIn(file).filter(isError);
  const scenario = project.scenario(file);
  if (own[0] || !scenario)
    return { errors: own, plan: () => ({ kind: "CheckFailed", message: "The scenario cannot be read." }) };
  const expectsDenial = isAboutDenial(scenario);
  const expectsRefusal = isRefusalExpected(scenario.expect);
  let prepared: PreparedRun<RunPlan>;
  try {
    prepared = planWorkflow(planner, {
      workflow: project.workflowTestedBy(file) as FileId,
      policy: policyOfScenario(project, scenario),
      approved: scenario.approve.map(({ text }) => text),
      triggers: new Map(scenario.triggers.map(({ step, payload }) => [step.text, payload])),
      expectsDenial: expectsDenial && !expectsRefusal,
      debug,
    });
  } catch (error) {
    if (!(error instanceof UsageProblem)) throw error;
    return { errors: [], plan: () => ({ kind: "CheckFailed", message: error.message }) };
  }
  const rejections = scenario.reject.map(
    ({ text }): Entry => ({ kind: "decision", step: text, approval: { granted: false, approver: "the test" } }),
  );
  const files = new Map(prepared.basis.files).set(file, { name: nameFile(file), text: scenario.json.text });
  const basis = { ...prepared.basis, files };
  const decisions = [...prepared.decisions, ...rejections];
  const isDenial = ({ rule }: Finding): boolean => RULES.some(({ name, underPolicy }) => name === rule && underPolicy);
  return {
    // A denial is no mistake where it is what the scenario is about.
    errors: prepared.findings.filter((finding) => !expectsDenial || !isDenial(finding)),
    expectsRefusal,
    plan: (test) =>
      prepared.plan
        ? { ...prepared, basis, decisions, plan: { ...prepared.plan, basis, test: planned(test, scenario) } }
        : prepared,
  };
}

const DENIAL_KINDS = ["CapabilityDenied", "CapabilityBudgetExceeded", "CheckFailed"];

/** Any other scenario must not pass on a workflow that its policy would keep from starting. */
function isAboutDenial({ policy, expect: { status, error } }: Scenario): boolean {
  return error ? DENIAL_KINDS.includes(error.value) : status.value === "failed" && policy !== undefined;
}
