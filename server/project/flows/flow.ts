import type { CapabilityName } from "../../capabilities/capabilities";
import type { KnownText } from "../../capabilities/target";
import type { Field } from "../../language/flow/fields";
import type { Location } from "../../language/location";
import { inBackticks } from "../../protocol/text";
import { showTarget } from "../analysis/reach";
import type { Route } from "../analysis/why";
import type { Step } from "../workflows/workflow";

/** Another answer from the source could change what the sink gets. */
export interface Flow {
  readonly from: Source;
  readonly to: Sink;
  /** `control` if the answer only steers branches and loops. */
  readonly kind: "data" | "control";
  /** From the source to the sink, less the middle of a long one. */
  route(): Route;
}

export interface Sink {
  readonly capability: CapabilityName;
  /** The host, the model or the path, or as much of its start as is known. Its text is empty if there is none. */
  readonly target: KnownText;
  /** Undefined outside a workflow. */
  readonly step: Step | undefined;
  /** The builtin, the host function or the keyword, with its place at the call. */
  readonly name: string;
  readonly location: Location;
}

/** A trigger has its step's id as its target and its name. */
export interface Source extends Omit<Sink, "capability"> {
  readonly capability: CapabilityName | "trigger";
  readonly field: Field;
}

/** As in a rule of `deny_flows`: `llm.call:box/small`, or `db.query` alone. */
export function showEnd({ capability, target }: Source | Sink): string {
  return target.text === "" ? capability : `${capability}:${showTarget(target)}`;
}

/** As in "`email` from `db.query`". */
export function describeSource(source: Source): string {
  const { name } = source.field;
  const part = name === null ? "the shape of the answer" : name === "*" ? "the answer" : inBackticks(name);
  return `${part} from ${inBackticks(showEnd(source))}`;
}

/** As in "`email` from `db.query` reaches `llm.call:box/small`". */
export function describeFlow({ from, to, kind }: Flow): string {
  return `${describeSource(from)} ${kind === "data" ? "reaches" : "steers"} ${inBackticks(showEnd(to))}`;
}
