import type { Location } from "../language/location";
import { toPlain } from "./convert/plain";
import type { CapabilityCall, CapabilitySite } from "./handlers";
import type { Fault } from "./run-error";
import type { ValueType } from "./value-type";
import { TypedValue, type Value } from "./values/value";

/** A call that has ended: it has either a result or a fault. */
export interface CallRecord {
  readonly site: CapabilitySite;
  readonly location: Location;
  readonly allowed: boolean;
  readonly values: readonly TypedValue[];
  readonly result: TypedValue | undefined;
  readonly fault: Fault | undefined;
}

/** One object serves a call's handler and then its record. Values get their types only if somebody looks at them. */
export class Call implements CapabilityCall, CallRecord {
  declare readonly site: CapabilitySite;
  declare readonly location: Location;
  declare readonly actor: number;
  declare readonly bareValues: readonly Value[];
  declare bareResult: Value | undefined;
  declare fault: Fault | undefined;
  declare private readonly stopping: { readonly signal: AbortSignal };
  declare private plain: unknown[] | undefined;

  constructor(
    site: CapabilitySite,
    location: Location,
    actor: number,
    bareValues: readonly Value[],
    stopping: { readonly signal: AbortSignal },
  ) {
    this.site = site;
    this.location = location;
    this.actor = actor;
    this.bareValues = bareValues;
    this.bareResult = undefined;
    this.fault = undefined;
    this.stopping = stopping;
    this.plain = undefined;
  }

  get values(): TypedValue[] {
    return this.site.parameters.map((type, index) => new TypedValue(this.bareValues[index] as Value, type));
  }

  get arguments(): unknown[] {
    if (this.plain) return this.plain;
    const { bareValues, site } = this;
    this.plain = new Array(bareValues.length);
    for (let index = 0; index < bareValues.length; index++) {
      this.plain[index] = toPlain(new TypedValue(bareValues[index] as Value, site.parameters[index] as ValueType));
    }
    return this.plain;
  }

  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  get allowed(): boolean {
    return !this.fault?.denial;
  }

  get result(): TypedValue | undefined {
    return this.bareResult === undefined ? undefined : new TypedValue(this.bareResult, this.site.result);
  }

  /** The record may be kept for long, so it lets go of the handler's copy of the arguments. */
  end(result: Value | undefined, fault: Fault | undefined): void {
    this.bareResult = result;
    this.fault = fault;
    this.plain = undefined;
  }
}
