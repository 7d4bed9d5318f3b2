import type { Location } from "../language/location";
import type { CallReport } from "../protocol/run-report";
import type { Call, CallRecord } from "../vm/call";
import { TypedValue, type Value } from "../vm/values/value";

export interface EndedCall extends Pick<CallReport, "attempt" | "answered_by" | "destination" | "tokens"> {
  readonly record: CallRecord;
  /** Of a failed call: its number in the journal, if the step has its calls there, and the wait that it asks for. */
  readonly number?: number | undefined;
  readonly retryAfterMs?: number | undefined;
}

/** What many calls have in common. */
type Heading = Pick<CallRecord, "site" | "location"> & Pick<EndedCall, "attempt" | "answered_by">;
type Slot = EndedCall | Heading | Value;

const CHUNK_LENGTH = 1 << 12;

/**
 * The calls that a report will list. An ordinary one is taken apart into slots: were its objects kept, V8 would learn
 * to make those of every later call in old memory, which makes a loop of calls several times slower.
 */
export class CallList {
  length = 0;
  private readonly full: Slot[][] = [];
  private chunk: Slot[] = [];
  private readonly headings = new Map<Location, Heading>();

  add(call: EndedCall & { readonly record: Call }): void {
    const { bareValues, bareResult } = call.record;
    if (this.chunk.length > CHUNK_LENGTH) {
      this.full.push(this.chunk);
      this.chunk = [];
    }
    const { chunk } = this;
    this.length += 1;
    if (bareResult === undefined || call.destination !== undefined || call.tokens !== undefined) {
      chunk.push(call);
      return;
    }
    chunk.push(this.headingOf(call), bareResult);
    for (let index = 0; index < bareValues.length; index++) chunk.push(bareValues[index] as Value);
  }

  *[Symbol.iterator](): Generator<EndedCall> {
    for (const chunk of [...this.full, this.chunk]) {
      for (let at = 0; at < chunk.length; ) {
        const first = chunk[at++] as EndedCall | Heading;
        if ("record" in first) {
          yield first;
          continue;
        }
        const { site, location, attempt, answered_by } = first;
        const result = new TypedValue(chunk[at++] as Value, site.result);
        const values = site.parameters.map((type) => new TypedValue(chunk[at++] as Value, type));
        yield { record: { site, location, allowed: true, values, result, fault: undefined }, attempt, answered_by };
      }
    }
  }

  private headingOf({ record: { site, location }, attempt, answered_by }: EndedCall): Heading {
    const known = this.headings.get(location);
    if (known?.site === site && known.attempt === attempt && known.answered_by === answered_by) return known;
    const heading = { site, location, attempt, answered_by };
    this.headings.set(location, heading);
    return heading;
  }
}
