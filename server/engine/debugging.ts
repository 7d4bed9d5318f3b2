// A demo run under a debugger. It is planned and executed as any other run, with hooks in its programs.

import { createOpenDocuments } from "../ide/open-documents";
import type { FileId, Location } from "../language/location";
import { isInside } from "../project/paths";
import { UsageProblem } from "../project/usage-problem";
import type { LocationJson } from "../protocol/diagnostics";
import type { RunReport } from "../protocol/run-report";
import { locationJson } from "../rules/diagnostics-json";
import { Breakpoints, lastLineOfFunctionAt } from "../run/debug/breakpoints";
import { Controller, type DebugClient } from "../run/debug/controller";
import { debuggeesOf } from "../run/debug/debuggee";
import type { LocalHooks } from "../run/hooks";
import type { Host } from "./host";
import { createRuns, type PreparedRun, type Runs } from "./runs";
import { type OpenOptions, openWorkspace, rootOfLoneFile, type Workspace } from "./workspace";

export type { BreakpointRequest, BreakpointState } from "../run/debug/breakpoints";
export { FAILURES, type Stepping } from "../run/debug/controller";
export type { Rows, Stop, Variable } from "../run/debug/stop";
export type { Frame, Thread } from "../vm/debug/debugger";

/** It names a `program`, or a `workflow` and a `step`. */
export interface DebugRequest extends Pick<OpenOptions, "policy" | "portable" | "folders"> {
  readonly program?: string | undefined;
  readonly inputs?: Readonly<Record<string, string>> | undefined;
  readonly workflow?: string | undefined;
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
  locate(location: Location): LocationJson;
  execute(): Promise<RunReport>;
  /** Stops at the next statement. */
  pause(): void;
}

/** Throws a `UsageProblem` for a request that cannot work. */
export function openDebugRun(host: Host, request: DebugRequest, client: DebugClient & LocalHooks): DebugRun {
  const workspace = openAsEditor(host, request);
  const { project, nameFile } = workspace;
  const runs = createRuns(workspace);
  const prepared = plan(workspace, runs, request);
  const debuggees = prepared.plan && !request.noDebug ? debuggeesOf(project, prepared.plan, client.interruption) : [];
  const controller = new Controller(debuggees, request.stopOnEntry === true, client);
  const executeProgram = request.noDebug ? undefined : controller.execute;
  return {
    prepared,
    breakpoints: new Breakpoints(project, debuggees),
    locate: (location) => locationJson(project, location, nameFile),
    execute: () => runs.execute(prepared, { ...client, executeProgram }),
    pause: () => controller.pause(),
  };
}

/** For a breakpoint that is set before anything is launched. The line counts from 0. */
export function functionLinesOf(host: Host, file: FileId): (line: number) => boolean {
  const { project } = openWorkspace(host, []);
  return (line) => lastLineOfFunctionAt(project, file, line) !== undefined;
}

/** With the texts and the roots that the language server has, so that the run is the one that a lens would make. */
function openAsEditor(host: Host, request: DebugRequest): Workspace {
  const { program, workflow, step, buffers = {} } = request;
  if (program ? workflow || step : !workflow || !step) {
    throw new UsageProblem("Give either `program`, or `workflow` and `step`.");
  }
  const files = createOpenDocuments(host.files);
  for (const [path, text] of Object.entries(buffers)) files.setText(host.resolve(path), text);
  const subject = host.resolve(program || workflow || "");
  const folders = request.folders?.map(host.resolve);
  const ownRoot = folders?.every((folder) => !isInside(subject, folder)) && rootOfLoneFile(files, subject);
  return openWorkspace({ ...host, files }, [subject], {
    ...request,
    folders: folders?.concat(ownRoot || []),
  });
}

function plan({ paths }: Workspace, runs: Runs, { program, inputs, step, noDebug }: DebugRequest): PreparedRun {
  const debug = !noDebug;
  if (program) return runs.planFile({ file: paths[0] as FileId, inputs: new Map(Object.entries(inputs ?? {})), debug });
  if (inputs) throw new UsageProblem("`inputs` is for a `program`. A step gets those of its workflow.");
  const prepared = runs.planWorkflow({ workflow: runs.openedWorkflow(), step, debug });
  if (prepared.plan && prepared.plan.steps.at(-1)?.kind !== "source") {
    throw new UsageProblem(`The step \`${step}\` is a gate or a trigger, so it has no code to debug.`);
  }
  return prepared;
}
