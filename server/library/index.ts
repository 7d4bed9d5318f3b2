// The package's export: the engine on a Node host, with the command line's defaults and its JSON as values.

import { stringify } from "lossless-json";
import * as engine from "../engine/index";
import { liveEffects, nodeHost, records, watchHeap } from "../host/index";
import type { GateAnswer } from "../protocol/run-report";
import { noTestsMessage } from "../protocol/test-report";
import type { Handlers, Project, RunOptions, StoredRuns, WorkflowOptions } from "./api";
import {
  CHECK_OPTIONS,
  DECISION_OPTIONS,
  FILE_OPTIONS,
  LIVE_OPTIONS,
  RESUME_OPTIONS,
  STEP_OPTIONS,
  TEST_OPTIONS,
  validate,
  WORKFLOW_OPTIONS,
} from "./options";

export type * from "../protocol/diagnostics";
export type * from "../protocol/run-report";
export type * from "../protocol/test-report";
export type * from "./api";

/** What a call rejects with when it was asked for in a way that cannot work. Its message is for people. */
export const UsageProblem: new (message: string) => Error = engine.UsageProblem;

/** Rejects with a `UsageProblem` if there is no such folder. */
export async function openProject(folder: string): Promise<Project> {
  const host = { ...nodeHost(), liveEffects, records };
  if (typeof folder !== "string" || host.files.kindOf(host.resolve(folder)) !== "folder") {
    throw new UsageProblem(`\`${folder}\` is not a folder.`);
  }

  async function open(path: string, { policy }: RunOptions): Promise<{ file: engine.FileId; runs: engine.Runs }> {
    if (typeof path !== "string") throw new UsageProblem("The path must be a string.");
    const options = { within: folder, policy: typeof policy === "string" ? policy : undefined };
    return { file: host.resolve(path), runs: await engine.openProject(host, [path], options).runs() };
  }

  return {
    async check(options = {}) {
      validate(options, CHECK_OPTIONS);
      const opened = engine.openProject(host, [folder], options);
      return { version: 1, file: folder, diagnostics: opened.diagnostics(opened.check().findings) };
    },
    async runFile(path, options = {}) {
      validate(options, FILE_OPTIONS);
      const { file, runs } = await open(path, options);
      const inputs = new Map(Object.entries(options.inputs ?? {}));
      const odd = [...inputs.keys()].find((name) => typeof inputs.get(name) !== "string");
      if (odd !== undefined) throw new UsageProblem(`The input \`${odd}\` of a file must be a string.`);
      return runs.runFile({ ...requestOf(options), file, inputs }, runOptionsOf(options));
    },
    async runWorkflow(path, options = {}) {
      validate(options, WORKFLOW_OPTIONS);
      const { runs } = await open(path, options);
      return runs.runWorkflow(workflowRequestOf(runs, options), runOptionsOf(options));
    },
    async runStep(path, step, options = {}) {
      if (typeof step !== "string")
        throw new UsageProblem("`runStep` takes a workflow, a step's id, and then options.");
      validate(options, STEP_OPTIONS);
      const { runs } = await open(path, options);
      const inputs = options.inputs && new Map(Object.entries(options.inputs));
      return runs.runStep({ ...workflowRequestOf(runs, options), step, inputs }, runOptionsOf(options));
    },
    async test(options = {}) {
      validate(options, TEST_OPTIONS);
      const { paths = [folder], ...rest } = options;
      const tests = await engine.openProject(host, paths, { within: folder }).tests();
      const { report } = await tests.run({ ...rest, interruption: watchHeap() });
      if (report.tests.length === 0 && report.status === "passed") throw new UsageProblem(noTestsMessage(rest.filter));
      return report;
    },
    storedRuns: (dataDir) => storedRuns(host, folder, dataDir),
  };
}

function storedRuns(host: engine.Host, within: string, dataDir: string | undefined): StoredRuns {
  validate({ dataDir }, WORKFLOW_OPTIONS);
  const open = (policy?: string): Promise<engine.StoredRuns> =>
    engine.openProject(host, [], { policy }).storedRuns(dataDir);
  const decide =
    (granted: boolean): StoredRuns["approve"] =>
    async (run, gate, options = {}) => {
      validate(options, DECISION_OPTIONS);
      return (await open()).decide(run, gate, { ...options, granted });
    };
  return {
    list: async () => (await open()).list(),
    show: async (run) => (await open()).show(run, runOptionsOf({})),
    approve: decide(true),
    reject: decide(false),
    trigger: async (run, trigger, payload) => (await open()).trigger(run, trigger, payloadText(trigger, payload)),
    async resume(run, options = {}) {
      validate(options, RESUME_OPTIONS);
      const { policy, live, workflowDir, acceptChanges, repeatCall, maxSteps } = options;

      const assumeResult =
        options.assumeResult === undefined ? undefined : jsonOf(options.assumeResult, "`assumeResult`");
      const request = {
        policy: givenPolicy(policy),
        workflowDir,
        acceptChanges,
        repeatCall,
        assumeResult,
        maxSteps,
      };
      return (await open(typeof policy === "string" ? policy : undefined)).resume(
        run,
        { ...request, within, mode: live ? "live" : "demo" },
        runOptionsOf(options),
      );
    },
    replay: async (run) => (await open()).replay(run, runOptionsOf({})),
    async prune(days) {
      if (typeof days !== "number" || !(days >= 0)) throw new UsageProblem("`prune` takes a number of days.");
      return (await open()).prune(days);
    },
  };
}

function requestOf({ policy, live, maxSteps }: RunOptions): Omit<engine.WorkflowRunRequest, "workflow" | "inputs"> {
  return { policy: givenPolicy(policy), mode: live ? "live" : "demo", maxSteps };
}

/** A policy that is given as an object, as a policy file would hold it. */
function givenPolicy(policy: RunOptions["policy"]): object | undefined {
  return typeof policy === "object" ? JSON.parse(jsonOf(policy, "`policy`")) : undefined;
}

function workflowRequestOf(runs: engine.Runs, options: WorkflowOptions): engine.WorkflowRunRequest {
  const payloads = Object.entries(options.triggers ?? {}).map(
    ([id, payload]) => [id, payloadText(id, payload)] as const,
  );
  const { approved } = options;
  return { ...requestOf(options), workflow: runs.openedWorkflow(), approved, triggers: new Map(payloads) };
}

function payloadText(id: string, payload: unknown): string {
  return typeof payload === "string" ? payload : jsonOf(payload, `The payload of the trigger \`${id}\``);
}

function jsonOf(value: unknown, subject: string): string {
  try {
    const text = stringify(value);
    if (text !== undefined) return text;
  } catch {
    // A value that holds itself is refused below, like any other that JSON cannot hold.
  }
  throw new UsageProblem(`${subject} has no JSON form.`);
}

function runOptionsOf(options: WorkflowOptions): engine.RunOptions {
  const { live, handlers, services, providers, model, db, signal, askGate, concurrency, dataDir, ephemeral } = options;
  const stray = live ? undefined : LIVE_OPTIONS.find((name) => options[name] !== undefined);
  if (stray)
    throw new UsageProblem(`\`${stray}\` is for live runs. Add \`live: true\`, or leave it out for a demo run.`);
  return {
    live: { handlers: handlers && functionsOf(handlers), services, providers, model, db },
    signal,
    askGate: askGate && ((gate) => pauseOnAbort(() => askGate(gate), signal)),
    concurrency,
    dataDir,
    ephemeral,
    evidence: options.record,
    interruption: watchHeap(),
    readJson: parseTagged,
    detail: { hasPlainResult: true },
  };
}

/** A person may never answer. The run must still end when it is told to, with the gate undecided. */
function pauseOnAbort(ask: () => Promise<GateAnswer>, signal?: AbortSignal): Promise<GateAnswer> {
  let pause = (): void => undefined;
  return new Promise<GateAnswer>((resolve, reject) => {
    pause = () => resolve("pause");
    if (signal?.aborted) return pause();
    signal?.addEventListener("abort", pause);
    Promise.resolve(ask()).then(resolve, reject);
  }).finally(() => signal?.removeEventListener("abort", pause));
}

/** A class keeps its methods on its prototype. Were they missed, their calls would go to the built-in handlers. */
function functionsOf(handlers: Handlers): Handlers {
  const all = handlers as Record<string, unknown>;
  const names = engine.CAPABILITIES.flatMap(({ name }) => [name, name.replace(".", "_")]);
  const given = [...Object.keys(all), ...names].filter((key) => key !== "close" && all[key] !== undefined);
  return Object.fromEntries(
    given.map((key) => [key, typeof all[key] === "function" ? all[key].bind(handlers) : all[key]]),
  );
}

/** An Int that a number would round is a `bigint`, as in plain values. Quotes inside a String are escaped, so none matches. */
function parseTagged(text: string): unknown {
  const quoted = text.replace(/\{"Int":(-?\d{16,})\}/g, (whole, digits) =>
    Number.isSafeInteger(Number(digits)) ? whole : `{"Int":"${digits}"}`,
  );
  if (quoted.length === text.length) return JSON.parse(text);
  return JSON.parse(quoted, (key, value) => (key === "Int" && typeof value === "string" ? BigInt(value) : value));
}
