import type { Location } from "../language/location";
import { toTaggedJson } from "./convert/tagged";
import type { CapabilitySite } from "./handlers";
import { type FunctionValue, TypedValue, type Value } from "./values/value";

export interface CallRecord {
  readonly site: CapabilitySite;
  readonly location: Location;
  readonly allowed: boolean;
  readonly values: readonly TypedValue[];
  /** Undefined for a call that was denied, failed or is still under way. */
  readonly result: TypedValue | undefined;
}

interface EventLogOptions {
  /** Also keeps contract checks and the scheduler's events, which only `eventsFrom` shows. */
  readonly everyEvent?: boolean;
  /** Told of each call once it is denied, answered or has failed. */
  readonly onCall?: (call: CallRecord) => void;
}

/** An event that is not a call, with the reference's name and fields. */
class OtherEvent {
  readonly name: string;
  readonly fields: Readonly<Record<string, string | number | boolean | TypedValue | readonly TypedValue[]>>;

  constructor(name: string, fields: OtherEvent["fields"]) {
    this.name = name;
    this.fields = fields;
  }
}

const DENIED = Symbol("denied");
const MAX_CHUNK_LENGTH = 1 << 16;

type Entry = OtherEvent | CapabilitySite | Location | Value | typeof DENIED | undefined;

/** The start of an entry, and how many of the reference's events lie before it. */
interface Position {
  readonly chunk: number;
  readonly offset: number;
  readonly eventCount: number;
}

const START: Position = { chunk: 0, offset: 0, eventCount: 0 };

/** What passed the gateway, and what did not. */
export class EventLog {
  callCount = 0;
  readonly keepsEveryEvent: boolean;
  private readonly onCall: EventLogOptions["onCall"];
  /** A call takes a run of entries (site, location, arguments, result), so that it leaves no object to collect. */
  private readonly chunks: Entry[][] = [];
  private chunk: Entry[] = [];
  private used = 0;
  private lastCall = 0;
  private lastRead = START;

  constructor({ everyEvent = false, onCall }: EventLogOptions = {}) {
    this.keepsEveryEvent = everyEvent;
    this.onCall = onCall;
  }

  /** Nothing else is logged until the call has ended. */
  beginCall(site: CapabilitySite, location: Location, values: readonly Value[]): void {
    const start = this.reserve(values.length + 3);
    const { chunk } = this;
    this.callCount++;
    this.lastCall = start;
    chunk[start] = site;
    chunk[start + 1] = location;
    for (let index = 0; index < values.length; index++) chunk[start + 2 + index] = values[index];
  }

  /** With no result, the call failed. */
  endCall(result: Value | undefined): void {
    this.settle(result);
  }

  denyCall(): void {
    this.settle(DENIED);
  }

  add(name: string, fields: OtherEvent["fields"]): void {
    if (!this.keepsEveryEvent) return;
    const start = this.reserve(1);
    this.chunk[start] = new OtherEvent(name, fields);
  }

  *calls(): Generator<CallRecord> {
    for (const { event } of this.entriesFrom(START)) if (!(event instanceof OtherEvent)) yield event;
  }

  /**
   * The events of the reference's log from the index on, each as JSON. Asking again for the events that are new costs only
   * those. Denied calls have none.
   */
  eventsFrom(index: number): string[] {
    const texts: string[] = [];
    const from = index >= this.lastRead.eventCount ? this.lastRead : START;
    let { eventCount } = from;
    for (const { event, chunk, offset } of this.entriesFrom(from)) {
      this.lastRead = { chunk, offset, eventCount };
      for (const part of event instanceof OtherEvent ? [event] : eventsOf(event)) {
        if (eventCount++ >= index) texts.push(eventToJson(part));
      }
    }
    return texts;
  }

  /** Chunks are made at their full length, so that no entry is ever copied. */
  private reserve(count: number): number {
    if (this.used + count > this.chunk.length) {
      this.chunk = new Array(count + Math.min(this.chunk.length * 128, MAX_CHUNK_LENGTH));
      this.chunks.push(this.chunk);
      this.used = 0;
    }
    this.used += count;
    return this.used - count;
  }

  private settle(result: Entry): void {
    this.chunk[this.used - 1] = result;
    this.onCall?.(callAt(this.chunk, this.lastCall));
  }

  private *entriesFrom(from: Position): Generator<{ event: CallRecord | OtherEvent; chunk: number; offset: number }> {
    for (let { chunk, offset } = from; chunk < this.chunks.length; chunk++, offset = 0) {
      const entries = this.chunks[chunk] as Entry[];
      while (entries[offset] !== undefined) {
        const entry = entries[offset];
        const event = entry instanceof OtherEvent ? entry : callAt(entries, offset);
        yield { event, chunk, offset };
        offset += event instanceof OtherEvent ? 1 : event.values.length + 3;
      }
    }
  }
}

function callAt(chunk: readonly Entry[], start: number): CallRecord {
  const site = chunk[start] as CapabilitySite;
  const values = site.parameters.map((type, index) => new TypedValue(chunk[start + 2 + index] as Value, type));
  const result = chunk[start + 2 + values.length];
  return {
    site,
    location: chunk[start + 1] as Location,
    allowed: result !== DENIED,
    values,
    result: result === DENIED || result === undefined ? undefined : new TypedValue(result as Value, site.result),
  };
}

/** The reference logs no call for a keyword, and could not replay a log that had one. */
function eventsOf({ site: { capability, origin, name }, allowed, values, result }: CallRecord): OtherEvent[] {
  if (!allowed) return [];
  if (origin !== "keyword") {
    const call = new OtherEvent("CapCall", { capability, args: values });
    return result ? [call, new OtherEvent("CapResult", { capability, result })] : [call];
  }
  const operand = values[0] as TypedValue;
  if (name === "emit") return [new OtherEvent("UiEmit", { tree: operand })];
  if (name === "send" || !result) return [];
  const spawned = { actor_id: result?.value as number, function: (operand.value as FunctionValue).name };
  return [new OtherEvent("ActorSpawn", spawned)];
}

function eventToJson({ name, fields }: OtherEvent): string {
  const members = Object.entries(fields).map(([key, field]) => {
    if (Array.isArray(field)) return `"${key}":[${field.map(toTaggedJson).join(",")}]`;
    return `"${key}":${field instanceof TypedValue ? toTaggedJson(field) : JSON.stringify(field)}`;
  });
  return `{"${name}":{${members.join(",")}}}`;
}
