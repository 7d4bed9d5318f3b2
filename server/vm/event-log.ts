import type { Location } from "../language/location";
import { toTaggedJson } from "./convert/tagged";
import type { CapabilitySite } from "./handlers";
import type { Fault } from "./run-error";
import { type FunctionValue, TypedValue, type Value } from "./values/value";

/** A call that has ended: it has either a result or a fault. */
export interface CallRecord {
  readonly site: CapabilitySite;
  readonly location: Location;
  readonly allowed: boolean;
  readonly values: readonly TypedValue[];
  readonly result: TypedValue | undefined;
  readonly fault: Fault | undefined;
}

interface EventLogOptions {
  /** Also gathers the events of the reference's log, for `takeEvents`. */
  readonly everyEvent?: boolean;
  /** After this many calls, only those that fail or are denied get a record. A long run then needs no more memory. */
  readonly maxCalls?: number;
  /** Takes each record as its call ends, in place of `calls`. */
  readonly onCall?: (call: CallRecord) => void;
}

type Fields = Readonly<Record<string, string | number | boolean | TypedValue | readonly TypedValue[]>>;

/** What passed the gateway in one execution, and what did not. */
export class EventLog {
  callCount = 0;
  readonly calls: CallRecord[] = [];
  readonly keepsEveryEvent: boolean;
  private readonly maxCalls: number;
  private readonly onCall: (call: CallRecord) => void;
  private readonly events: { readonly name: string; readonly fields: Fields }[] = [];
  private site!: CapabilitySite;
  private location!: Location;
  private values!: readonly Value[];

  constructor({ everyEvent = false, maxCalls = Number.POSITIVE_INFINITY, onCall }: EventLogOptions = {}) {
    this.keepsEveryEvent = everyEvent;
    this.maxCalls = everyEvent ? Number.POSITIVE_INFINITY : maxCalls;
    this.onCall = onCall ?? ((call) => this.calls.push(call));
  }

  /** Nothing else is logged until the call has ended. */
  beginCall(site: CapabilitySite, location: Location, values: readonly Value[]): void {
    this.callCount++;
    this.site = site;
    this.location = location;
    this.values = values;
    // The reference logs no call for a keyword, and could not replay a log that had one.
    if (this.keepsEveryEvent && site.origin !== "keyword")
      this.add("CapCall", { capability: site.capability, args: this.typedValues() });
  }

  endCall(value: Value): void {
    if (this.callCount > this.maxCalls) return;
    const { capability, origin, name, result: type } = this.site;
    const result = new TypedValue(value, type);
    const [operand] = this.keepsEveryEvent ? this.typedValues() : [];
    if (origin !== "keyword") this.add("CapResult", { capability, result });
    else if (operand && name === "emit") this.add("UiEmit", { tree: operand });
    else if (operand && name === "spawn")
      this.add("ActorSpawn", { actor_id: value as number, function: (operand.value as FunctionValue).name });
    this.report(result, undefined);
  }

  failCall(fault: Fault): void {
    // The reference's log has no event for a denied call.
    if (fault.denial && this.site.origin !== "keyword") this.events.pop();
    this.report(undefined, fault);
  }

  add(name: string, fields: Fields): void {
    if (this.keepsEveryEvent) this.events.push({ name, fields });
  }

  /** The JSON of each event since the last time that they were taken. */
  takeEvents(): string[] {
    return this.events.splice(0).map(({ name, fields }) => {
      const members = Object.entries(fields).map(([key, field]) => {
        if (Array.isArray(field)) return `"${key}":[${field.map(toTaggedJson).join(",")}]`;
        return `"${key}":${field instanceof TypedValue ? toTaggedJson(field) : JSON.stringify(field)}`;
      });
      return `{"${name}":{${members.join(",")}}}`;
    });
  }

  private report(result: TypedValue | undefined, fault: Fault | undefined): void {
    const { site, location } = this;
    this.onCall({ site, location, allowed: !fault?.denial, values: this.typedValues(), result, fault });
  }

  private typedValues(): TypedValue[] {
    return this.site.parameters.map((type, index) => new TypedValue(this.values[index] as Value, type));
  }
}
