import type { Location } from "../../language/location";
import { type FunctionCode, forEachInstruction, type Program } from "../bytecode";
import { link } from "../link";

interface StatementSite {
  readonly site: number;
  readonly location: Location;
  /** Those of its function. */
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
