import type { Location } from "../language/location";
import type { AnsweredBy, CallReport } from "../protocol/run-report";
import type { CallRecord } from "../vm/event-log";
import type { CapabilitySite } from "../vm/handlers";
import { TypedValue, type Value } from "../vm/values/value";

export interface EndedCall extends Pick<CallReport, "attempt" | "answered_by" | "destination" | "tokens"> {
  readonly record: CallRecord;
  /** Of a failed call: its number in the journal, if the step has its calls there, and the wait that it asks for. */
  readonly number?: number | undefined;
  readonly retryAfterMs?: number | undefined;
}

type Slot = EndedCall | CapabilitySite | Location | Value | AnsweredBy | undefined;

const CHUNK_LENGTH = 1 << 13;

/**
 * The calls that a report will list. An ordinary one is taken apart into slots: were its objects kept, V8 would learn
 * to make those of every later call in old memory, which makes a loop of calls several times slower.
 */
export class CallList {
  length = 0;
  private readonly chunks: Slot[][] = [[]];

  add(call: EndedCall): void {
    const { site, location, values, result } = call.record;
    let chunk = this.chunks.at(-1) as Slot[];
    if (chunk.length > CHUNK_LENGTH) {
      chunk = [];
      this.chunks.push(chunk);
    }
    this.length += 1;
    if (!result || call.destination !== undefined || call.tokens !== undefined) {
      chunk.push(call);
      return;
    }
    chunk.push(site, location, call.attempt, call.answered_by, result.value);
    for (const { value } of values) chunk.push(value);
  }

  *[Symbol.iterator](): Generator<EndedCall> {
    for (const chunk of this.chunks) {
      for (let at = 0; at < chunk.length; ) {
        const first = chunk[at++] as EndedCall | CapabilitySite;
        if ("record" in first) {
          yield first;
          continue;
        }
        const [location, attempt, by] = [chunk[at++] as Location, chunk[at++] as number, chunk[at++] as AnsweredBy];
        const result = new TypedValue(chunk[at++] as Value, first.result);
        const values = first.parameters.map((type) => new TypedValue(chunk[at++] as Value, type));
        yield {
          record: { site: first, location, allowed: true, values, result, fault: undefined },
          attempt,
          answered_by: by,
        };
      }
    }
  }
}
