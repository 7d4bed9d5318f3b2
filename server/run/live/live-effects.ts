import type { CapabilityName } from "../../capabilities/capabilities";
import { setOf } from "../../capabilities/capability-set";
import { type Policy, ruleFor } from "../../capabilities/policy";
import { judgeTarget } from "../../capabilities/verdict";
import { UsageProblem } from "../../project/usage-problem";
import type { CapabilitySite } from "../../vm/handlers";
import { capabilitySitesOf } from "../../vm/link";
import { catchesFailures, errOf, okOf, refusal } from "../failures";
import type { Effects, StepEffects } from "../hooks";
import { programsOf, type RunPlan } from "../plan";
import { BUILT_IN_HANDLERS, type Handler, type StepResources } from "./built-in-handlers";
import type { Connections } from "./net/connections";
import { loadOwnHandlers, type OwnHandlers } from "./own-handlers";
import type { Environment } from "./settings-file";
import { signatureProblem } from "./signatures";

/** The first five are the flags of the same names. */
export interface LiveOptions {
  readonly services?: string | undefined;
  readonly providers?: string | undefined;
  readonly model?: string | undefined;
  readonly db?: string | undefined;
  /** A module's path, or what it would export. */
  readonly handlers?: string | OwnHandlers | undefined;
  /** No file call reaches these or anything below them, whatever the roots are. */
  readonly hiddenPaths?: readonly string[];
  /** No file call changes these, nor the files that the flags name. */
  readonly protectedPaths?: readonly string[];
  readonly environment?: Environment;
  /** The folder that holds `sqlite.cjs`. */
  readonly bundles?: string;
}

/** Sets up the real handlers. Throws a `UsageProblem` if the plan could reach a call that none of them serves. */
export async function liveEffects(plan: RunPlan, options: LiveOptions): Promise<Effects> {
  const own = options.handlers === undefined ? undefined : await loadOwnHandlers(options.handlers);
  const handlers = new Map(own?.byCapability);
  const waiting = setOf("net.fetch", "llm.call", "db.query", ...handlers.keys());
  const steps = new Set<StepResources>();
  const closers: (() => unknown)[] = own?.close ? [own.close] : [];
  const close = async (): Promise<void> => {
    for (const step of steps) await step.session?.end();
    for (const closer of closers.toReversed()) await closer();
  };
  try {
    await addBuiltIns(handlers, plan, options, (closer) => closers.push(closer));
  } catch (error) {
    await close();
    throw error;
  }
  holdUsualModel(handlers, plan.policy, own?.byCapability.has("llm.call") ? undefined : options.model);
  const openStep = (): StepEffects => {
    const state = {};
    steps.add(state);
    return stepEffects(handlers, state);
  };
  return { waiting, own: setOf(...(own?.byCapability.keys() ?? [])), openStep, close };
}

async function addBuiltIns(
  handlers: Map<CapabilityName, Handler>,
  plan: RunPlan,
  options: LiveOptions,
  onClose: (close: () => Promise<void>) => void,
): Promise<void> {
  const { policy } = plan;
  // What the policy denies never gets as far as a handler.
  const reached = [...new Set(programsOf(plan))]
    .flatMap((program) => capabilitySitesOf(program))
    .filter(({ capability }) => !handlers.has(capability) && ruleFor(policy, capability).allow);
  for (const site of reached) {
    const problem = signatureProblem(site);
    if (problem) throw unserved(problem, site);
  }

  let shared: Connections | undefined;
  const connections = async (): Promise<Connections> => {
    shared ??= new (await import("./net/connections")).Connections(options.environment ?? process.env);
    return shared;
  };
  onClose(async () => shared?.close());
  for (const first of reached) {
    const setUp = BUILT_IN_HANDLERS[first.capability];
    if (!setUp || handlers.has(first.capability)) continue;
    const sites = reached.filter(({ capability }) => capability === first.capability);
    const refuse = (problem: string, site = first): UsageProblem => unserved(problem, site);
    handlers.set(first.capability, await setUp({ policy, options, sites, connections, onClose, unserved: refuse }));
  }
}

/** The gateway cannot judge a call that names no model, since only the live options say which one it gets. */
function holdUsualModel(handlers: Map<CapabilityName, Handler>, policy: Policy, model: string | undefined): void {
  const handler = handlers.get("llm.call");
  const verdict = judgeTarget(policy, "model", model === undefined ? undefined : { text: model, isWhole: true });
  if (!handler || verdict.kind !== "denied") return;
  handlers.set("llm.call", {
    ...handler,
    handle(call, ...rest) {
      if (call.site.parameters.length === 1) throw refusal(verdict.reason);
      return handler.handle(call, ...rest);
    },
  });
}

function unserved(problem: string, { capability, location }: CapabilitySite): UsageProblem {
  const other = `A \`--handlers\` module can also serve \`${capability}\`.`;
  return new UsageProblem(`The live run was not started, as ${problem}. ${other}`, location);
}

function stepEffects(handlers: ReadonlyMap<CapabilityName, Handler>, state: StepResources): StepEffects {
  return {
    describe: (call) => handlers.get(call.site.capability)?.describe?.(call) ?? {},
    handle(call, context = {}) {
      const { site } = call;
      const handler = handlers.get(site.capability);
      if (!handler) throw new Error(`\`${site.capability}\` has no live handler`);
      if (!catchesFailures(site)) return handler.handle(call, context, state);
      const caught = (error: unknown): unknown => {
        const err = errOf(error);
        context.onCaught?.(error);
        return err;
      };
      try {
        const answer = handler.handle(call, context, state);
        if (!(answer instanceof Promise)) return okOf(answer);
        // A timeout of the step or a Ctrl-C is no failure of the call, and ends the run.
        const { signal } = call;
        return answer.then(okOf, (error: unknown) => (signal.aborted ? Promise.reject(error) : caught(error)));
      } catch (error) {
        return caught(error);
      }
    },
    get inTransaction() {
      return state.session?.inTransaction ?? false;
    },
    async settle() {
      const location = await state.session?.end();
      return (
        location && { message: "the transaction that begins here was never committed, so it was rolled back", location }
      );
    },
  };
}
