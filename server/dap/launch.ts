import { resolve } from "node:path";
import * as z from "zod/mini";
import { BUILT_IN_POLICIES } from "../capabilities/policy";
import { createRuns, type PreparedRun, type Runs } from "../engine/runs";
import { decodeText } from "../host/decode-text";
import { DISK, defaultRoot, toFileId } from "../host/disk";
import { nodeHost } from "../host/index";
import { workflowFileAt } from "../host/workflow-file";
import type { FileId } from "../language/location";
import type { Module } from "../language/module";
import { createProject } from "../project/create-project";
import type { FileSystem } from "../project/file-system";
import { relativePath } from "../project/paths";
import type { Project } from "../project/project";
import { createChecker } from "../rules/checker";
import type { PlannedSourceStep, RunPlan, WorkflowPlan } from "../run/plan";
import type { FunctionCode, Program } from "../vm/bytecode";
import { compile } from "../vm/compile/compile";
import { nativePathOf } from "./dialect";
import { RequestProblem } from "./request-problem";
import { type Statement, statementsOf } from "./statements";

const TEXTS = z.record(z.string(), z.string());

/** Editors add keys of their own, which are left alone. */
const ARGUMENTS = z.object({
  program: z.nullish(z.string()),
  workflow: z.nullish(z.string()),
  step: z.nullish(z.string()),
  policy: z.nullish(z.string()),
  inputs: z.nullish(TEXTS),
  stopOnEntry: z.nullish(z.boolean()),
  noDebug: z.nullish(z.boolean()),
  portable: z.nullish(z.boolean()),
  cwd: z.nullish(z.string()),
  folders: z.nullish(z.array(z.string())),
  buffers: z.nullish(TEXTS),
});

type LaunchArguments = z.infer<typeof ARGUMENTS>;

export interface Launch {
  /** It is never told of a change, so it keeps the text that the program was compiled from. */
  readonly project: Project;
  readonly runs: Runs;
  readonly run: PreparedRun;
  readonly stopOnEntry: boolean;
  /** Undefined for a run that was refused, and for one without debugging. */
  readonly debuggee: Debuggee | undefined;
  /** That one, and those of the steps that run before it. */
  readonly debuggees: readonly Debuggee[];
}

/** A program of a plan, with the debugger's hooks. */
export interface Debuggee {
  readonly plan: RunPlan;
  readonly program: Program;
  readonly root: Module;
  readonly step: PlannedSourceStep | undefined;
  readonly statements: ReadonlyMap<number, Statement>;
}

/** Plans the very run that a lens or the command line would. Throws a `RequestProblem` or a `UsageProblem`. */
export function prepareLaunch(given: unknown): Launch {
  const launch = readArguments(given);
  const { program, workflow, step } = launch;
  const debug = !launch.noDebug;
  const stopOnEntry = launch.stopOnEntry === true;

  if (program && !workflow && !step) {
    const file = pathIn(launch, program);
    const project = openProject(launch, file);
    const inputs = new Map(Object.entries(launch.inputs ?? {}));
    const runs = runsOf(project);
    const run = runs.planFile({ file, inputs, debug });
    const { plan } = run;
    const debuggee = debug && plan ? debuggeeOf(project, plan, plan.program) : undefined;
    return { project, runs, run, stopOnEntry, debuggee, debuggees: debuggee ? [debuggee] : [] };
  }

  if (program || !workflow || !step) throw new RequestProblem("Give either `program`, or `workflow` and `step`.");
  if (launch.inputs) throw new RequestProblem("`inputs` is for a `program`. A step gets those of its workflow.");
  const file = workflowFileAt(DISK, pathIn(launch, workflow));
  const project = openProject(launch, file);
  const runs = runsOf(project);
  const run = runs.planWorkflow({ workflow: file, step, debug });
  const { plan } = run;
  if (!plan) return { project, runs, run, stopOnEntry, debuggee: undefined, debuggees: [] };
  const planned = plan.steps.find(({ id }) => id === step);
  if (planned?.kind !== "source") {
    throw new RequestProblem(`The step \`${step}\` is a gate or a trigger, so it has no code to debug.`);
  }
  const debuggees = plan.steps.flatMap((each) =>
    debug && each.kind === "source" ? stepDebuggee(project, plan, each) : [],
  );
  return { project, runs, run, stopOnEntry, debuggee: debuggees.find((each) => each.step === planned), debuggees };
}

function runsOf(project: Project): Runs {
  const nameFile = (file: FileId): string => relativePath(project.rootOf(file), file);
  return createRuns({ host: nodeHost(), paths: [], project, checker: createChecker(project), nameFile });
}

function stepDebuggee(project: Project, plan: WorkflowPlan, step: PlannedSourceStep): Debuggee {
  return debuggeeOf(project, plan, compile(rootOf(project, step.program), { debug: true }), step);
}

function debuggeeOf(project: Project, plan: RunPlan, program: Program, step?: PlannedSourceStep): Debuggee {
  return { plan, program, root: rootOf(project, program), step, statements: statementsOf(project, program) };
}

function rootOf(project: Project, { functions, entry }: Program): Module {
  return project.module((functions[entry] as FunctionCode).file) as Module;
}

function readArguments(given: unknown): LaunchArguments {
  const result = ARGUMENTS.safeParse(given ?? {});
  // The checked copy would lose an input named `__proto__`.
  if (result.success) return (given ?? {}) as LaunchArguments;
  const [issue] = result.error.issues;
  const expected = issue && "expected" in issue ? issue.expected.replace("record", "object") : "value";
  throw new RequestProblem(`The launch argument \`${issue?.path.join(".")}\` must be a JSON ${expected}.`);
}

function openProject(launch: LaunchArguments, file: FileId): Project {
  const { policy, portable, folders, buffers } = launch;
  const unsaved = new Map(
    Object.entries(buffers ?? {}).map(([path, text]) => [DISK.realPath(pathIn(launch, path)), text]),
  );
  const files: FileSystem = {
    ...DISK,
    read(path) {
      const text = unsaved.size > 0 ? unsaved.get(DISK.realPath(path)) : undefined;
      return text === undefined ? DISK.read(path) : decodeText(Buffer.from(text));
    },
  };
  return createProject(files, {
    folders: folders?.map((folder) => pathIn(launch, folder)) ?? [defaultRoot(file, pathIn(launch, "."))],
    policy: policy ? (BUILT_IN_POLICIES.has(policy) ? policy : pathIn(launch, policy)) : undefined,
    portable: portable ?? undefined,
    named: [file],
  });
}

function pathIn({ cwd }: LaunchArguments, path: string): FileId {
  return toFileId(resolve(nativePathOf(cwd ?? "."), nativePathOf(path)));
}
