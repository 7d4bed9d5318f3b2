import type { Location } from "../../language/location";
import type { FunctionCode } from "../bytecode";
import type { Fault } from "../fault";
import { declarationOf, functionAt, type LinkedProgram } from "../link";
import { type RunError, retryClassOf } from "../run-error";

/** `sites` are those of the frames, innermost first. An actor that fails as it starts has none, but has its function. */
export function describeFault(
  { kind, message, denial, location }: Fault,
  sites: readonly number[],
  actorFunction: number,
  { program, locations }: LinkedProgram,
): RunError {
  const stack = sites.map((site) => ({
    function: functionAt(program, site).name,
    location: locations[site] as Location,
  }));
  return {
    kind,
    message,
    location: location ?? stack[0]?.location ?? declarationOf(program.functions[actorFunction] as FunctionCode),
    stack,
    retryClass: retryClassOf(kind),
    denial,
  };
}
