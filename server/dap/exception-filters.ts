import type { DebugProtocol } from "@vscode/debugprotocol";
import { CAPABILITIES } from "../capabilities/capabilities";

export const FAILURES = "failures";

/** A capability's filter has the capability's name as its id. */
export const EXCEPTION_FILTERS: readonly DebugProtocol.ExceptionBreakpointsFilter[] = [
  {
    filter: FAILURES,
    label: "Denials, broken contracts and errors",
    description: "Stop where the run or an actor fails, before any frame is left.",
    default: true,
  },
  ...CAPABILITIES.map(({ name, permits }) => ({
    filter: name,
    label: name,
    description: `Stop before each call that needs ${name} (${permits}).`,
    default: false,
  })),
];
