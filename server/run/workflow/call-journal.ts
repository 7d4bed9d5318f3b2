import { addTo } from "../../language/lists";
import type { Location } from "../../language/location";
import type { AnsweredBy } from "../../protocol/run-report";
import type { CallRecord } from "../../vm/call";
import { type CapabilityCall, type CapabilitySite, HandlerFailure } from "../../vm/handlers";
import { Fault, type RunError } from "../../vm/run-error";
import { type TypedValue, ValueError } from "../../vm/values/value";
import type { CallFacts } from "../call-facts";
import { errorAt } from "../failures";
import type { Journal } from "../journal";
import type { RunContext } from "../program-run";
import { type AnswerEntry, type CallEntry, type CallState, type SiteEntry, type StepState, stepState } from "../state";
import { fromStored, restoreFault, storeFault, storeType, toStoredJson } from "../stored-values";
import { isOpenAfter, isWritten } from "./going-on";

/** One call of the program, from the gateway's first look at it to its end. */
interface Underway {
  readonly call: CapabilityCall;
  readonly args: string;
  /** The same call in an earlier attempt. */
  readonly earlier: CallState | undefined;
  entry?: CallEntry;
}

/** What is known of a call once it has ended. */
export interface CallEnding {
  readonly by: AnsweredBy | undefined;
  tokens?: number | null;
  /** The failure that the program got as an `Err`. */
  caught?: { readonly error: unknown };
  /** The origins that replied to a request. */
  origins?: readonly string[];
  /** Whether the handler has a transaction open, as far as the run keeps the connection itself. */
  readonly inTransaction: boolean | undefined;
}

/**
 * Puts one attempt's calls in the journal, and answers from it those that an earlier attempt finished. A program is
 * deterministic, so each actor makes them again in the same order.
 */
export class CallJournal {
  private readonly journal: Journal;
  private readonly step: StepState;
  /** For each actor, the earlier calls that it has not made yet, with the next one last. */
  private readonly pending = new Map<number, CallState[]>();
  /** How many calls each actor has made. */
  private readonly made = new Map<number, number>();
  private readonly sites = new Map<CapabilitySite, Map<Location, number>>();
  private underway!: Underway;
  private isInTransaction = false;

  constructor(
    private readonly context: RunContext,
    private readonly id: string,
  ) {
    this.journal = context.journal;
    this.step = stepState(this.journal.state, id);
    for (const each of [...this.step.calls.values()].reverse()) addTo(this.pending, each.call.actor, each);
  }

  /** What tells the call under way from all others of its step. It is the same whenever that call is repeated. */
  get identity(): string {
    const { call, args } = this.underway;
    return `${call.actor} ${this.made.get(call.actor)} ${args}`;
  }

  /** The number of the entry for the call under way. */
  get number(): number | undefined {
    return (this.underway.entry ?? this.underway.earlier?.call)?.number;
  }

  /** The answer that the call under way got before, unless it is to be made anew. */
  get earlierAnswer(): AnswerEntry | undefined {
    const { earlier } = this.underway;
    return earlier?.isDue && !this.isReplay ? undefined : earlier?.answer;
  }

  /** Finds the call among the earlier ones. Answers whether it was finished, and so is paid for. */
  match(call: CapabilityCall): boolean {
    const args = this.written(() => `[${call.values.map(toStoredJson).join(",")}]`);
    const waiting = this.pending.get(call.actor);
    const next = waiting?.at(-1);
    const earlier = next && this.isSame(next, call, args) ? next : undefined;
    const isPastTheEnd = earlier ? !earlier.answer : this.pending.size === 0 && !this.step.end?.result;
    if (this.isReplay && isPastTheEnd) throw new Fault("Interrupted", "the stored run went no further than this call");
    if (this.isReplay && !earlier) throw this.difference(`calls \`${call.site.name}\``, next);
    if (next && !earlier) this.dropPending(`calls \`${call.site.name}\``, next);
    if (earlier) waiting?.pop();
    if (waiting?.length === 0) this.pending.delete(call.actor);
    this.made.set(call.actor, (this.made.get(call.actor) ?? 0) + 1);
    this.underway = { call, args, earlier };
    return this.earlierAnswer !== undefined;
  }

  /** Gives the earlier answer, or throws the earlier failure. */
  recall({ result, fault }: AnswerEntry): TypedValue {
    if (fault) throw restoreFault(fault);
    const { site } = this.underway.call;
    try {
      return fromStored(JSON.parse(this.journal.fetch(result ?? "null")), site.result);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      throw mismatch(`the stored answer of \`${site.name}\` does not fit the type that it now returns`);
    }
  }

  /** Puts the call on record. It must not be made if this throws. */
  start({ isWrite, destination }: Partial<CallFacts>, isDenied = false): void {
    const { call, args, earlier } = this.underway;
    if (isWrite && !earlier && this.pending.size > 0) {
      // An actor whose call failed may go further than before while others are behind. But where the code has changed,
      // this may be a write of theirs that has moved here.
      const made = [...this.pending.values()]
        .flat()
        .find((each) => isWritten(each) && each.sources < this.step.sources);
      if (made) throw this.difference(`calls \`${call.site.name}\` in another actor`, made);
    }
    this.requireSound();
    this.underway.entry = {
      kind: "call",
      step: this.id,
      number: this.step.callCount,
      repeats: earlier?.call.number,
      site: this.siteOf(call),
      actor: call.actor,
      args: this.journal.keep(args),
      destination,
      isWrite: isWrite || undefined,
      isDenied: isDenied || undefined,
    };
    this.journal.add(this.underway.entry);
    this.requireSound();
  }

  /** Puts the call's end on record before the program goes on. */
  end({ site, result, fault }: CallRecord, { by, tokens, caught, origins = [], inTransaction }: CallEnding): void {
    const hasSucceeded = !fault && !caught && !this.earlierAnswer?.caught;
    const transaction = site.capability === "db.query" ? this.transactionAfter(hasSucceeded, inTransaction) : undefined;
    if (this.earlierAnswer || (fault && !fault.denial && !this.underway.entry)) return;
    // The gateway denied it, or the VM answered it, so no handler was asked.
    if (!this.underway.entry) this.start({}, fault !== undefined);
    const json = result && by !== "run" ? this.journal.keep(this.written(() => toStoredJson(result))) : undefined;
    // Nobody is said to have answered a call that was denied, though a redirect is denied only after a reply.
    const wasMade = by === "handler" || origins.length > 0;
    const isInDoubt = wasMade && fault !== undefined && mayHaveHadEffect(fault.cause);
    const wasRedirected = origins.length > (fault?.denial ? 0 : 1);
    this.journal.add({
      kind: "answer",
      step: this.id,
      call: (this.underway.entry as CallEntry).number,
      by,
      result: json,
      fault: fault && storeFault(fault, isInDoubt),
      caught: caught && (mayHaveHadEffect(caught.error) ? "in-doubt" : "failed"),
      origins: wasRedirected ? [...new Set(origins)] : undefined,
      transaction,
      tokens,
    });
    if (!fault) this.requireSound();
  }

  /** Called when the program has completed. Answers with a difference, if it left out a call that it must not. */
  finish(location: Location): RunError | undefined {
    const calls = [...this.pending.values()].flat();
    const missed = this.isReplay ? calls.at(-1) : calls.findLast(isWritten);
    if (!missed) {
      if (calls[0]) this.dropPending("has ended", calls[0]);
      return undefined;
    }
    return errorAt(location, this.difference("has ended", missed));
  }

  private get isReplay(): boolean {
    return this.context.plan.mode === "replay";
  }

  private isSame({ call: earlier }: CallState, { site }: CapabilityCall, args: string): boolean {
    return this.step.sites[earlier.site]?.capability === site.capability && this.journal.fetch(earlier.args) === args;
  }

  /** The step has taken another way than before. Reads can be forgotten, and a write cannot. */
  private dropPending(what: string, next: CallState): void {
    const calls = [...this.pending.values()].flat();
    const made = calls.findLast(isWritten);
    if (made) throw this.difference(what, next, made);
    this.journal.add({ kind: "drop", step: this.id, calls: calls.map(({ call }) => call.number) });
    this.pending.clear();
  }

  private difference(what: string, next: CallState | undefined, made = next): Fault {
    const describe = ({ call }: CallState): string => {
      const { name, place } = this.step.sites[call.site] as SiteEntry;
      return `\`${name}\` (${place.file}:${place.line})`;
    };
    const isSameName = next && what.includes(`\`${this.step.sites[next.call.site]?.name}\``) && !what.includes("actor");
    const before = next ? `called ${describe(next)}${isSameName ? " with other arguments" : ""}` : "made no more calls";
    const fact = `the step \`${this.id}\` now ${what}, where the stored run ${before}`;
    const harm = made && !this.isReplay ? `. It cannot go on, as the write of ${describe(made)} has been made` : "";
    return mismatch(fact + harm);
  }

  /** The run keeps track of its own connection. Of a demo and of the user's handler, only the statements tell. */
  private transactionAfter(hasSucceeded: boolean, isOpen: boolean | undefined): AnswerEntry["transaction"] {
    const { call, entry, earlier } = this.underway;
    const [sql] = call.arguments;
    const isLive = this.context.plan.mode === "live";
    const mayWrite = !isLive || (entry ?? earlier?.call)?.isWrite;
    if (hasSucceeded && mayWrite && !isOpen && typeof sql === "string")
      this.isInTransaction = isOpenAfter(sql, this.isInTransaction);
    if (isOpen) return "open";
    return this.isInTransaction ? (isLive ? "unknown" : "open") : undefined;
  }

  private siteOf({ site, location }: CapabilityCall): number {
    const places = this.sites.get(site) ?? new Map<Location, number>();
    if (!places.has(location)) {
      const { capability, name, origin, parameters, result } = site;
      const type = storeType({ kind: "function", parameters, result });
      this.sites.set(site, places.set(location, this.step.sites.length));
      const place = this.context.storedReporter.location(location);
      this.journal.add({ kind: "site", step: this.id, capability, name, origin, place, type });
    }
    return places.get(location) as number;
  }

  private written(write: () => string): string {
    try {
      return write();
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      throw new Fault("Interrupted", `the run was stopped, as a call cannot be put on record: ${error.message}`);
    }
  }

  private requireSound(): void {
    if (this.journal.trouble) throw new Fault("Interrupted", `the run was stopped: ${this.journal.trouble}`);
  }
}

function mismatch(message: string): Fault {
  return Object.assign(new Fault("ReplayMismatch", message), { summary: message });
}

/** Only a handler can say that a failed call did nothing. A timeout, Ctrl-C or an error that it did not expect leaves that open. */
function mayHaveHadEffect(error: unknown): boolean {
  return !(error instanceof HandlerFailure) || error.details.isInDoubt === true;
}
