import type { CapabilitySet } from "../capabilities/capability-set";
import type { Policy } from "../capabilities/policy";
import type { FileId, Location } from "../language/location";
import type { StepParameter } from "../project/analysis/step-parameters";
import type { DemoAnswer } from "../project/demo";
import type { Retry } from "../project/workflows/workflow";
import type { RunSummary, WorkflowRunReport } from "../protocol/run-report";
import type { Program } from "../vm/bytecode";
import type { PlannedTest } from "./testing/plan-tests";

/** All that a run needs, as plain data: it can be sent to the run process, and no later edit changes it. */
export type RunPlan = FilePlan | WorkflowPlan;

export type RunMode = RunSummary["mode"];

export interface PlanBase {
  readonly mode: RunMode;
  readonly policy: Policy;
  /** Only a demo run has one. */
  readonly demo: PlannedDemo | undefined;
  /** For each program. */
  readonly maxSteps: number | undefined;
  readonly basis: ReportBasis;
  /** Makes the run a test, whose report has a verdict, or has it write down what a scenario needs. */
  readonly test?: PlannedTest | "record" | undefined;
}

/** One program holds all of an app's functions, so that a state may hold function values. */
export interface PlannedApp {
  readonly entries: { readonly update: number; readonly view: number; readonly policies: number | undefined };
  readonly messages: readonly string[];
  /** Only if effects are performed: a program that makes the call for each kind of effect, and one for a view. */
  readonly calls: { readonly byKind: ReadonlyMap<string, Program>; readonly render: Program } | undefined;
  readonly hasTrees: boolean | undefined;
}

/** A `demo.json`. */
export interface PlannedDemo {
  readonly name: string;
  readonly text: string;
  readonly answers: readonly DemoAnswer[];
}

/** The part of a report that is known before the run. */
export interface ReportBasis {
  /** Every file that a finding or a program can point into, with its name in the report. */
  readonly files: ReadonlyMap<FileId, { readonly name: string; readonly text: string }>;
  readonly summary: Omit<RunSummary, "notes">;
  readonly workflow: Pick<WorkflowRunReport, "run_id" | "workflow_name" | "step"> | undefined;
}

export interface FilePlan extends PlanBase {
  readonly kind: "file";
  readonly program: Program;
  readonly inputs: ReadonlyMap<string, string>;
  /** For the parameters of the program's entry, as plain values. */
  readonly arguments: readonly unknown[] | undefined;
  /** For a framework app, whose program starts at `init`. */
  readonly app?: PlannedApp;
}

export interface WorkflowPlan extends PlanBase {
  readonly kind: "workflow";
  readonly file: FileId;
  /** The reference's `workflow_hash`. */
  readonly hash: string;
  /** In the order of the run. */
  readonly steps: readonly PlannedStep[];
  /** For a run of one step and nothing else: its inputs, by name. */
  readonly given: ReadonlyMap<string, GivenInput> | undefined;
  /** For a replay of a stored run: the steps to run again. The results of the others are in the state. */
  readonly replayed?: ReadonlySet<string>;
}

export interface GivenInput {
  /** For the parameter of that name, if there is one: a plain value of its type. */
  readonly plain: unknown;
  readonly tagged: string;
}

export type PlannedStep = PlannedSourceStep | PlannedGate | PlannedTrigger;

interface PlannedStepBase {
  readonly id: string;
  readonly location: Location;
  readonly dependencies: readonly string[];
  /** From each key of `inputs` to the step that it reads. */
  readonly inputs: ReadonlyMap<string, string>;
  /** The steps whose results it needs. Undefined if that may be any step before it. */
  readonly reads: readonly string[] | undefined;
}

export interface PlannedSourceStep extends PlannedStepBase {
  readonly kind: "source";
  readonly program: Program;
  /** The parameters of its `main`, by name. */
  readonly parameters: ReadonlyMap<string, PlannedParameter>;
  /** Whether a later step takes its whole result, so that an `Err` is for that step to deal with. */
  readonly isErrTaken: boolean;
  readonly listed: CapabilitySet;
  /** The list as it is written. */
  readonly capabilities: readonly string[];
  readonly timeoutMs: number | undefined;
  readonly retry: Retry | undefined;
  readonly maxCalls: number | undefined;
  readonly maxTokens: number | undefined;
}

export interface PlannedParameter extends Pick<StepParameter, "takes"> {
  /** The id of the step whose result it reads. */
  readonly source: string;
  readonly location: Location;
}

export interface PlannedGate extends PlannedStepBase {
  readonly kind: "approval_gate";
  readonly role: string | undefined;
  readonly condition: string | undefined;
  readonly confidence: PlannedConfidence | undefined;
  /** A gate before the one step of a demo run needs no approval. */
  readonly isPassed: boolean;
}

export interface PlannedConfidence {
  readonly sourceStep: string;
  readonly alphaPermille: number;
  readonly thresholdPermille: number;
  readonly exampleCount: number;
  readonly file: FileId;
  /** The file as it is saved, for its hash. */
  readonly calibrationText: string;
}

export interface PlannedTrigger extends PlannedStepBase {
  readonly kind: "external_trigger";
  readonly description: string | undefined;
  /** Without a payload, a trigger before the one step of a demo run gives an empty object. */
  readonly isPassed: boolean;
}

export function programsOf(plan: RunPlan): Program[] {
  if (plan.kind === "file") return [plan.program];
  return plan.steps.flatMap((step) => (step.kind === "source" ? step.program : []));
}
