import type { Location } from "../../language/location";
import { forEachInstruction, type Program } from "../bytecode";
import { link } from "../link";

/** Every place at which `Debugger.statement` can be called. */
export function statementSites(program: Program): { readonly site: number; readonly location: Location }[] {
  const { locations } = link(program);
  const sites: number[] = [];
  for (const { body } of program.functions) {
    forEachInstruction(body, (instruction) => {
      if (instruction.op === "statement") sites.push(instruction.site);
    });
  }
  return sites.map((site) => ({ site, location: locations[site] as Location }));
}
