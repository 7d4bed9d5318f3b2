import type { CapabilitySet } from "../../capabilities/capability-set";
import type { Location } from "../../language/location";
import { type FunctionCode, forEachInstruction, type Program } from "../bytecode";
import type { Budget } from "../gateway";
import type { CapabilityCall } from "../handlers";
import { link } from "../link";
import type { RunError } from "../run-error";
import type { TypedValue } from "../values/value";

/** A hook gives undefined to go on, or a promise that holds the whole run until it settles. */
export interface Debugger {
  /** Before each statement, match arm, contract clause and loop turn. See `statementSites`. */
  statement(site: number, run: LiveState): Promise<void> | undefined;
  /** In the caller's frame, when a function has returned. */
  returned?(value: TypedValue, run: LiveState): Promise<void> | undefined;
  /** Before the gateway judges the call. */
  capabilityCall(call: CapabilityCall, run: LiveState): Promise<void> | undefined;
  /** Before any frame is left, also in a spawned actor. Not for an interruption. */
  failure(error: RunError, run: LiveState): Promise<void> | undefined;
}

/** The run as it is now. Valid inside a hook, and while a hook holds the run. */
export interface LiveState {
  /** The running actor; the root is 0. */
  readonly actor: number;
  /** The number of that actor's frames. */
  readonly depth: number;
  /** The id of its innermost frame. */
  readonly frameId: number;
  /** The running actor's innermost frame. */
  topFrame(): Frame;
  /** The actors that have not ended. One that has not started has no frames. */
  threads(): Thread[];
  hasEnded(actor: number): boolean;
  budgets(): Budget[];
}

export interface Thread {
  readonly id: number;
  readonly function: string;
  readonly isBlocked: boolean;
  /** Innermost first. */
  readonly frames: readonly Frame[];
}

export interface Frame {
  /** No two calls of a run share one. */
  readonly id: number;
  readonly function: string;
  readonly location: Location;
  /** What this function and all its callers declare. */
  readonly held: CapabilitySet;
  /** Those in scope and not shadowed, in order of declaration: all, or those with one of the names. */
  locals(names?: ReadonlySet<string>): Local[];
}

export interface Local {
  readonly name: string;
  readonly value: TypedValue;
}

interface StatementSite {
  readonly site: number;
  readonly location: Location;
  /** The variables of the function that it is in. */
  readonly variables: FunctionCode["variables"];
}

/** Every place at which `Debugger.statement` can be called. */
export function statementSites(program: Program): StatementSite[] {
  const { locations } = link(program);
  const sites: StatementSite[] = [];
  for (const { body, variables } of program.functions) {
    forEachInstruction(body, (instruction) => {
      if (instruction.op !== "statement") return;
      sites.push({ site: instruction.site, location: locations[instruction.site] as Location, variables });
    });
  }
  return sites;
}
