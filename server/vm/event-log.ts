import type { Call, CallRecord } from "./call";
import { toTaggedJson } from "./convert/tagged";
import type { Fault } from "./run-error";
import { type FunctionValue, TypedValue, type Value } from "./values/value";

interface EventLogOptions {
  /** Also gathers the events of the reference's log, for `takeEvents`. */
  readonly everyEvent?: boolean;
  /** After this many calls, only those that fail or are denied get a record. A long run then needs no more memory. */
  readonly maxCalls?: number;
  /** Takes each record as its call ends, in place of `calls`. */
  readonly onCall?: (call: Call) => void;
}

type Fields = Readonly<Record<string, string | number | boolean | TypedValue | readonly TypedValue[]>>;

/** What passed the gateway in one execution, and what did not. */
export class EventLog {
  callCount = 0;
  readonly calls: CallRecord[] = [];
  readonly keepsEveryEvent: boolean;
  private readonly maxCalls: number;
  private readonly onCall: (call: Call) => void;
  private readonly events: { readonly name: string; readonly fields: Fields }[] = [];

  constructor({ everyEvent = false, maxCalls = Number.POSITIVE_INFINITY, onCall }: EventLogOptions = {}) {
    this.keepsEveryEvent = everyEvent;
    this.maxCalls = everyEvent ? Number.POSITIVE_INFINITY : maxCalls;
    this.onCall = onCall ?? ((call) => this.calls.push(call));
  }

  /** Nothing else is logged until the call has ended. */
  beginCall(call: Call): void {
    this.callCount++;
    // The reference logs no call for a keyword, and could not replay a log that had one.
    if (this.keepsEveryEvent && call.site.origin !== "keyword")
      this.add("CapCall", { capability: call.site.capability, args: call.values });
  }

  endCall(call: Call, result: Value): void {
    if (this.callCount > this.maxCalls) return;
    call.end(result, undefined);
    if (this.keepsEveryEvent) this.addResult(call);
    this.onCall(call);
  }

  failCall(call: Call, fault: Fault): void {
    // The reference's log has no event for a denied call.
    if (fault.denial && call.site.origin !== "keyword") this.events.pop();
    call.end(undefined, fault);
    this.onCall(call);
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

  private addResult({ site: { capability, origin, name }, values: [operand], result }: Call): void {
    if (origin !== "keyword") this.add("CapResult", { capability, result: result as TypedValue });
    else if (operand && name === "emit") this.add("UiEmit", { tree: operand });
    else if (operand && name === "spawn")
      this.add("ActorSpawn", { actor_id: result?.value as number, function: (operand.value as FunctionValue).name });
  }
}
