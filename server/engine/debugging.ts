// A demo run, or a replayed step of a stored run, under a debugger.
// It is planned and executed as any other run, with hooks in its programs.

import { createOpenDocuments } from "../ide/open-documents";
import type { FileId, Location } from "../language/location";
import type { FileContent } from "../project/file-system";
import { isInside } from "../project/paths";
import { UsageProblem } from "../project/usage-problem";
import type { LocationJson } from "../protocol/diagnostics";
import { locationJson } from "../rules/diagnostics-json";
import { Breakpoints, lastLineOfFunctionAt } from "../run/debug/breakpoints";
import { Controller, type DebugClient } from "../run/debug/controller";
import { debuggeesOf } from "../run/debug/debuggee";
import type { LocalHooks } from "../run/hooks";
import type { TestRunReport } from "../run/testing/execute-test";
import { planTests, testsIn } from "../run/testing/plan-tests";
import type { Host } from "./host";
import { createRuns, type PreparedRun } from "./runs";
import { planStoredStep } from "./stored-runs";
import { type OpenOptions, openWorkspace, rootOfLoneFile, type Workspace } from "./workspace";

export type { BreakpointRequest, BreakpointState } from "../run/debug/breakpoints";
export { FAILURES, type Stepping } from "../run/debug/controller";
export type { Rows, Stop, Variable } from "../run/debug/stop";
export type { Frame, Thread } from "../vm/debug/debugger";
export type { TestRunReport };

/** It names a `program`, or a `step` of a `workflow` or of a stored `run`. */
export interface DebugRequest extends Pick<OpenOptions, "policy" | "portable" | "folders"> {
  readonly program?: string | undefined;
  readonly inputs?: Readonly<Record<string, string>> | undefined;
  /** The name of a test in `program`, which is then a test file or a scenario. */
  readonly test?: string | undefined;
  readonly seed?: number | undefined;
  readonly workflow?: string | undefined;
  readonly run?: string | undefined;
  readonly dataDir?: string | undefined;
  readonly step?: string | undefined;
  /** An editor's unsaved texts, by path. */
  readonly buffers?: Readonly<Record<string, string>> | undefined;
  readonly stopOnEntry?: boolean | undefined;
  /** Runs without stopping anywhere. */
  readonly noDebug?: boolean | undefined;
}

/** No later edit changes it. */
export interface DebugRun {
  /** The policy, the findings, and the refusal if there is one. */
  readonly prepared: PreparedRun;
  readonly breakpoints: Pick<Breakpoints, "set">;
  /** For a stored run: its sources that the editor now has otherwise, by real path. */
  readonly changedSources: ReadonlyMap<FileId, ChangedSource>;
  locate(location: Location): LocationJson;
  execute(): Promise<TestRunReport<unknown>>;
  /** Stops at the next statement. */
  pause(): void;
}

export interface ChangedSource {
  /** The text as it was stored. */
  readonly text: string;
  /** Where a line of today's text was, if it was there at all. Lines count from 0. */
  lineThen(lineNow: number): number | undefined;
}

/** Rejects with a `UsageProblem` for a request that cannot work. */
export async function openDebugRun(
  host: Host,
  request: DebugRequest,
  client: DebugClient & LocalHooks,
): Promise<DebugRun> {
  const { run, dataDir, step, noDebug } = request;
  const given = [request.program, request.workflow, run].filter((each) => each !== undefined);
  if (given.length !== 1 || (request.program === undefined) === (step === undefined)) {
    throw new UsageProblem("Give either `program`, or `workflow` and `step`, or `run` and `step`.");
  }
  const files = createOpenDocuments(host.files);
  for (const [path, text] of Object.entries(request.buffers ?? {})) files.setText(host.resolve(path), text);
  const { workspace, prepared } =
    run !== undefined && step !== undefined
      ? await planStoredStep(openWorkspace(host, []), { dataDir, run, step, debug: !noDebug })
      : planAsEditor({ ...host, files }, request);

  const { project, nameFile } = workspace;
  const debuggees = prepared.plan && !noDebug ? debuggeesOf(project, prepared.plan, client.interruption) : [];
  const controller = new Controller(debuggees, request.stopOnEntry === true, client);
  const executeProgram = noDebug ? undefined : controller.execute;
  const stored = run === undefined ? [] : [...prepared.basis.files];
  return {
    prepared,
    breakpoints: new Breakpoints(project, debuggees, host.files.realPath),
    changedSources: new Map(
      stored.flatMap(([file, { text }]) => {
        const changed = changedSource(text, files.read(file));
        return changed ? [[host.files.realPath(file), changed]] : [];
      }),
    ),
    locate: (location) => locationJson(project, location, nameFile),
    execute: () => createRuns(workspace).execute(prepared, { ...client, executeProgram }),
    pause: () => controller.pause(),
  };
}

/** A line is found again by its text. Among lines that read alike, that is safe only if their number is the same. */
function changedSource(text: string, content: FileContent): ChangedSource | undefined {
  const linesOf = (whole: string) => whole.split(/\r\n?|\n/);
  const [then, now] = [linesOf(text), content.kind === "text" ? linesOf(content.text) : []];
  if (then.join("\n") === now.join("\n")) return undefined;
  return {
    text,
    lineThen(line) {
      const alikeIn = (lines: readonly string[]) =>
        [...lines.keys()].filter((each) => lines[each]?.trim() === now[line]?.trim());
      const [before, after] = [alikeIn(then), alikeIn(now)];
      return before.length === after.length ? before[after.indexOf(line)] : undefined;
    },
  };
}

/** For a breakpoint that is set before anything is launched. The line counts from 0. */
export function functionLinesOf(host: Host, file: FileId): (line: number) => boolean {
  const { project } = openWorkspace(host, []);
  return (line) => lastLineOfFunctionAt(project, file, line) !== undefined;
}

/** With the roots that the language server has, so that the run is the one that a lens would make. */
function planAsEditor(host: Host, request: DebugRequest): { workspace: Workspace; prepared: PreparedRun } {
  const { program, workflow, step, inputs, noDebug } = request;
  const subject = host.resolve(program ?? workflow ?? "");
  const folders = request.folders?.map(host.resolve);
  const ownRoot = folders?.every((folder) => !isInside(subject, folder)) && rootOfLoneFile(host.files, subject);
  const workspace = openWorkspace(host, [subject], { ...request, folders: folders?.concat(ownRoot || []) });
  const runs = createRuns(workspace);
  const debug = !noDebug;
  if (request.test !== undefined) return { workspace, prepared: planTest(workspace, subject, request) };
  if (program) {
    return {
      workspace,
      prepared: runs.planFile({ file: subject, inputs: new Map(Object.entries(inputs ?? {})), debug }),
    };
  }
  if (inputs) throw new UsageProblem("`inputs` is for a `program`. A step gets those of its workflow.");
  const prepared = runs.planWorkflow({ workflow: runs.openedWorkflow(), step, debug });
  if (prepared.plan && prepared.plan.steps.at(-1)?.kind !== "source") {
    throw new UsageProblem(`The step \`${step}\` is a gate or a trigger, so it has no code to debug.`);
  }
  return { workspace, prepared };
}

function planTest(workspace: Workspace, file: FileId, { test: name, seed = 0, noDebug }: DebugRequest): PreparedRun {
  const test = testsIn(workspace.project, file).find((each) => each.name === name);
  if (!test) throw new UsageProblem(`\`${workspace.nameFile(file)}\` has no test \`${name}\`.`);
  const planned = planTests(workspace, file, { seed, debug: !noDebug });
  const run = planned.plan(test);
  if (!("basis" in run)) throw new UsageProblem((planned.errors[0] ?? run).message);
  return run;
}
