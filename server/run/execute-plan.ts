import type { CapabilityName } from "../capabilities/capabilities";
import { folderOf, relativePath } from "../project/paths";
import type { RunReport } from "../protocol/run-report";
import { fromPlain } from "../vm/convert/plain";
import { CapabilityGateway } from "../vm/gateway";
import { entryTypeOf } from "../vm/link";
import { encode } from "../vm/values/text";
import { DemoAnswers } from "./demo-answers";
import type { EngineHooks, Machine } from "./hooks";
import type { Journal } from "./journal";
import type { FilePlan, ReportBasis, RunPlan } from "./plan";
import { ProgramRun, type RunContext } from "./program-run";
import { type Ending, Reporter } from "./reporter";
import { argumentFromText } from "./step-arguments";
import { executeTest } from "./testing/execute-test";
import { recordRun } from "./testing/record-scenario";
import { executeSteps } from "./workflow/execute-steps";

/** Runs a plan in this process, from where its state has come. */
export async function executePlan(
  machine: Machine,
  plan: RunPlan,
  journal: Journal,
  hooks: EngineHooks = {},
): Promise<RunReport<string>> {
  if (plan.test) {
    const execute = (added: EngineHooks) => executePlan(machine, { ...plan, test: undefined }, journal, added);
    return plan.test === "record" ? recordRun(plan, execute, hooks) : executeTest(plan, plan.test, execute, hooks);
  }
  const reporter = new Reporter(plan.basis, hooks.detail);
  const demo =
    plan.mode === "demo" ? (hooks.testAnswers?.(plan, reporter) ?? new DemoAnswers(plan, reporter)) : undefined;
  const spent = new Map<CapabilityName, number>();
  for (const step of journal.state.steps.values())
    for (const [name, count] of step.spent) spent.set(name, (spent.get(name) ?? 0) + count);
  const context: RunContext = {
    plan,
    journal,
    machine,
    hooks,
    reporter,
    storedReporter: new Reporter(journal.isKept ? storedBasis(plan) : plan.basis, { json: "none" }),
    nameStored: hooks.nameStored ?? ((path) => path),
    demo,
    gateway: new CapabilityGateway(plan.policy, spent),
  };
  const ending = await (plan.kind === "file" ? executeFile(context, plan) : executeSteps(context, plan));
  const answers = demo?.finish(ending.status === "completed" && plan.basis.workflow?.step === null);
  return { ...reporter.report(ending), ...answers };
}

async function executeFile(context: RunContext, plan: FilePlan): Promise<Ending> {
  if (plan.app) return (await import("./apps/execute-app")).executeApp(context, plan, plan.app);
  const { reporter, gateway } = context;
  const { program, inputs } = plan;
  const input = (name: string): string | undefined =>
    inputs.has(name) ? JSON.stringify({ String: inputs.get(name) }) : undefined;
  const run = new ProgramRun(context, {
    program,
    gateway,
    arguments:
      plan.arguments && entryTypeOf(program).parameters.map((type, at) => fromPlain(plan.arguments?.[at], type)),
    argument: (name, type) =>
      inputs.has(name) ? argumentFromText(encode(inputs.get(name) as string), type) : undefined,
    input: inputs.size > 0 ? input : undefined,
  });
  const outcome = await run.attempt();
  const unrecorded = run.record();
  const failure = outcome.status === "failed" ? run.explain(outcome.error) : undefined;
  if (failure && unrecorded)
    reporter.notes.add("The event log is not whole: it ends with the last event that could be written.");
  const error = failure ?? (unrecorded ? { kind: "RecordFailed", message: unrecorded } : undefined);
  return {
    status: error ? "failed" : "completed",
    error: error && reporter.error(error),
    program: run.finish(outcome.status === "completed" ? outcome.value : outcome.error),
    durationMs: run.durationMs,
  };
}

/** A journal names files by their paths from the workflow, which stay true wherever it is read from. */
function storedBasis(plan: RunPlan): ReportBasis {
  if (plan.kind === "file") return plan.basis;
  const files = [...plan.basis.files].map(
    ([file, { text }]) => [file, { name: relativePath(folderOf(plan.file), file), text }] as const,
  );
  return { ...plan.basis, files: new Map(files) };
}
