// The loop of a framework app: a message goes to `update`, the new state to `view`, and effects to the gateway.

import { CAPABILITIES } from "../../capabilities/capabilities";
import { showType } from "../../language/show";
import type { AppMessage } from "../../protocol/app-report";
import type { CallReport } from "../../protocol/run-report";
import { shorten } from "../../protocol/text";
import type { FunctionCode, Program } from "../../vm/bytecode";
import { emptyValue } from "../../vm/convert/empty-value";
import { Parts } from "../../vm/convert/parts";
import { toPlain } from "../../vm/convert/plain";
import { showValue } from "../../vm/convert/show";
import { repeatedExecute } from "../../vm/execute";
import { capabilitySitesOf, declarationOf, entryTypeOf } from "../../vm/link";
import type { RunError } from "../../vm/run-error";
import type { RecordValueType, ValueType } from "../../vm/value-type";
import { recordFrom } from "../../vm/values/record";
import { encode } from "../../vm/values/text";
import { TypedValue, ValueError } from "../../vm/values/value";
import type { FilePlan, PlannedApp } from "../plan";
import { ProgramRun, type RunContext } from "../program-run";
import { cancellationOf, type Ending, type Failure, NOTHING_RAN } from "../reporter";
import { argumentFromText } from "../step-arguments";
import { type AppEffect, type Cycle, MAX_SHOWN_PAYLOAD, reportHistory, type Screen } from "./report-app";

/** An app that answers each effect with another would never rest. */
const MAX_CYCLES_WITH_EFFECTS = 1000;

const CAPABILITY_OF_KIND = new Map(
  CAPABILITIES.flatMap(({ effectKind, name }) => (effectKind ? [[effectKind, name]] : [])),
);

export async function executeApp(context: RunContext, plan: FilePlan, app: PlannedApp): Promise<Ending> {
  const hooks = { ...context.hooks, executeProgram: repeatedExecute() };
  if (plan.policy.denyFlows?.length)
    context.reporter.notes.add(
      "The policy's `deny_flows` were not applied, since flows are not followed through an app.",
    );
  const run = new AppRun({ ...context, hooks }, plan.program, app);
  const failure = await run.sendAll().catch((error) => {
    if (!(error instanceof Stop)) throw error;
    return error.failure;
  });
  return {
    status: failure ? "failed" : "completed",
    error: failure ? context.reporter.error(failure) : undefined,
    program: { ...run.totals, ...reportHistory(context, run, app.hasTrees === true) },
    durationMs: run.durationMs,
  };
}

class Stop extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

interface Delivery {
  readonly message: AppMessage;
  readonly tag: string;
  readonly payload: TypedValue;
}

/** What `policies()` gives. */
interface Permissions {
  readonly capabilities: readonly unknown[];
  /** Zero is unlimited. */
  readonly maxEffects: number;
}

class AppRun {
  initial: Screen | undefined;
  readonly cycles: Cycle[] = [];
  /** The message whose cycle has begun and not ended. */
  pending: AppMessage | undefined;
  durationMs = 0;
  readonly totals = {
    ...NOTHING_RAN,
    calls: [] as CallReport<string>[],
    debug_output: [] as string[],
    ui_output: [] as string[],
  };
  private readonly update: Program;
  private readonly messageType: RecordValueType;
  private permissions: Permissions | undefined;

  constructor(
    private readonly context: RunContext,
    private readonly init: Program,
    private readonly app: PlannedApp,
  ) {
    this.update = { ...init, entry: app.entries.update };
    this.messageType = entryTypeOf(this.update).parameters[1] as RecordValueType;
  }

  /** The answers to a message's effects, and to theirs, all arrive before the next message. */
  async sendAll(): Promise<void> {
    const { policies } = this.app.entries;
    const state = await this.call(this.init, []);
    if (policies !== undefined)
      this.permissions = permissionsIn(await this.call({ ...this.init, entry: policies }, []));
    this.initial = await this.show(state);
    for (const [sent, text] of this.app.messages.entries()) {
      this.pending = { text, sent, is_answer: false };
      const queue = [this.read(this.pending)];
      for (const delivery of queue) await this.cycle(delivery, queue);
    }
  }

  private async cycle({ message, tag, payload }: Delivery, queue: Delivery[]): Promise<void> {
    const { calls } = this.app;
    this.pending = message;
    if (calls && this.cycles.length >= MAX_CYCLES_WITH_EFFECTS)
      this.fail("ExecutionLimitExceeded", `a run with effects ends after ${MAX_CYCLES_WITH_EFFECTS} cycles`);
    const { state } = this.cycles.at(-1) ?? (this.initial as Screen);
    const record = recordFrom([encode(tag), payload.value], this.messageType.fields.length);
    const result = new Parts(await this.call(this.update, [state, new TypedValue(record, this.messageType)]));
    const effects = this.effectsIn(result.at(1));
    this.requirePermitted(effects);
    const screen = await this.show(result.at(0));
    for (const effect of effects) {
      const program = calls?.byKind.get(effect.kind);
      const answer = program && (await this.perform(program, effect));
      if (!answer || effect.kind === "emit_ui") continue;
      const text = `${effect.callbackTag}:${showValue(answer, MAX_SHOWN_PAYLOAD)}`;
      queue.push({ message: { text, sent: message.sent, is_answer: true }, tag: effect.callbackTag, payload: answer });
    }
    this.cycles.push({ ...screen, message, effects });
    this.pending = undefined;
  }

  private async show(state: TypedValue): Promise<Screen> {
    const { entries, calls } = this.app;
    const view = await this.call({ ...this.init, entry: entries.view }, [state]);
    if (calls) await this.call(calls.render, [view]);
    return { state, view };
  }

  /** A String takes the payload as it is, unless that is in quotes. Any other type takes it as JSON. */
  private read(message: AppMessage): Delivery {
    const [, tag = "", written = ""] = /^([^:]*):?(.*)$/s.exec(message.text.trim()) ?? [];
    const type = this.payloadType;
    const text = written.trim();
    try {
      const isEmpty = text === "" || type.kind === "unit";
      return {
        message,
        tag,
        payload: isEmpty ? emptyValue(type) : argumentFromText(encode(spelled(text, type)), type),
      };
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      return this.fail("TypeError", `the message does not fit, as ${this.expectation}: ${error.message}`);
    }
  }

  private effectsIn(list: TypedValue): AppEffect[] {
    const { notes } = this.context.reporter;
    const items = new Parts(list);
    const effects: AppEffect[] = [];
    let dropped: string | undefined;
    for (let index = 0; index < items.count; index++) {
      const record = items.at(index);
      const fields = new Parts(record);
      const kind = record.type.kind === "record" && fields.count >= 3 ? textOf(fields.at(0)) : undefined;
      if (kind !== undefined && CAPABILITY_OF_KIND.has(kind))
        effects.push({ record, kind, payload: fields.at(1), callbackTag: textOf(fields.at(2)) ?? "" });
      else if (kind === undefined) dropped ??= "it is no record of a String kind, a payload and a callback tag";
      else dropped ??= `no capability serves the kind \`${shorten(kind, MAX_SHOWN_PAYLOAD)}\``;
    }
    if (dropped) notes.add(`An effect was dropped, as ${dropped}.`);
    return effects;
  }

  private requirePermitted(effects: readonly AppEffect[]): void {
    if (!this.permissions) return;
    const { capabilities, maxEffects } = this.permissions;
    const refuse = (message: string): never => this.fail("AppPolicyViolation", message, this.app.entries.policies);
    if (maxEffects > 0 && effects.length > maxEffects)
      refuse(`too many effects: \`update\` returned ${effects.length}, and \`policies()\` allows ${maxEffects}`);
    for (const { kind } of effects) {
      const needed = CAPABILITY_OF_KIND.get(kind);
      if (!capabilities.includes(needed))
        refuse(`capability denied: ${needed} (an effect of kind \`${kind}\` needs it, and \`policies()\` omits it)`);
    }
  }

  private async call(program: Program, values: readonly TypedValue[]): Promise<TypedValue> {
    const { gateway, hooks } = this.context;
    // The VM looks at these only while it computes for a while, and an app makes many short calls.
    const interruption = hooks.interruption?.();
    if (interruption !== undefined) throw new Stop({ kind: "Interrupted", message: interruption });
    if (hooks.signal?.aborted) throw new Stop(cancellationOf(hooks.signal));
    const run = new ProgramRun(this.context, { program, gateway, arguments: values, input: undefined });
    const outcome = await run.attempt();
    this.count(run, outcome.status === "failed" ? outcome.error : undefined);
    if (outcome.status === "failed") throw new Stop(run.explain(outcome.error));
    return outcome.value;
  }

  /** A host function would get an empty value for an answer of another type. A message must get the answer itself. */
  private async perform(program: Program, { kind, payload }: AppEffect): Promise<TypedValue> {
    const answer = await this.call(program, [payload]);
    const [site] = answer.type.kind === "unit" ? [] : capabilitySitesOf(program);
    const given = site && this.context.demo?.misfitOfStock(site, [toPlain(payload)]);
    if (!given) return answer;
    return this.fail(
      "TypeError",
      `the answer to \`${kind}\` does not fit, as it is \`${given}\` and ${this.expectation}`,
    );
  }

  private get expectation(): string {
    return `the payload of \`${this.messageType.name}\` is \`${showType(this.payloadType)}\``;
  }

  private get payloadType(): ValueType {
    return this.messageType.fields[1]?.type ?? { kind: "unit" };
  }

  /** Adds one program's calls and output to those of the run. */
  private count(run: ProgramRun, error: RunError | undefined): void {
    const { totals } = this;
    const { maxCalls, maxOutputLines } = this.context.reporter.detail;
    const report = run.finish(error);
    for (const call of report.calls) {
      if (totals.calls.length < maxCalls || call.error !== undefined) totals.calls.push(call);
      else totals.calls_omitted += 1;
    }
    for (const output of ["debug_output", "ui_output"] as const)
      for (const line of report[output]) if (totals[output].length < maxOutputLines) totals[output].push(line);
    totals.calls_omitted += report.calls_omitted;
    totals.steps += report.steps;
    this.durationMs += run.durationMs;
  }

  private fail(kind: string, message: string, at = this.app.entries.update): never {
    throw new Stop({ kind, message, location: declarationOf(this.init.functions[at] as FunctionCode) });
  }
}

/** A result of another shape permits nothing, as in the reference. */
function permissionsIn(result: TypedValue): Permissions {
  const fields = new Parts(result);
  const field = (index: number, kind: ValueType["kind"]): unknown =>
    result.type.kind === "record" && result.type.fields[index]?.type.kind === kind
      ? toPlain(fields.at(index))
      : undefined;
  return { capabilities: (field(0, "list") ?? []) as unknown[], maxEffects: Number(field(1, "int") ?? 0) };
}

function textOf(value: TypedValue): string | undefined {
  return value.type.kind === "string" ? (toPlain(value) as string) : undefined;
}

/** Takes the quotes off a String, and the `+` and leading zeros that the reference accepts off an Int. */
function spelled(text: string, { kind }: ValueType): string {
  if (kind === "int" && /^[+-]?\d{1,30}$/.test(text)) return String(BigInt(text));
  if (kind !== "string" || !text.startsWith('"')) return text;
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
