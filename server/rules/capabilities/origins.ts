import type { CapabilityName } from "../../capabilities/capabilities";
import { setOf } from "../../capabilities/capability-set";
import type { PlacedFunction } from "../../language/call-graph";
import { isFunctionUse, locateIn, mainOf, nameOfUse } from "../../language/call-graph";
import type { FileId } from "../../language/location";
import { programOfMain } from "../../project/analysis/programs";
import { parametersNeeding } from "../../project/analysis/why";
import type { Project } from "../../project/project";
import type { Related } from "../finding";

const MAX_CALLS = 3;

/** The first calls in the program that reach the gateway with the capability, else the declaration that asks for it. */
export function callsNeeding(project: Project, source: FileId | undefined, name: CapabilityName): Related[] {
  const main = source && mainOf(project.module(source));
  if (!main) return [];
  const parameters = parametersNeeding(main, name).map(({ label, location }) => ({
    location,
    message: `the step ${label}`,
  }));
  return [...parameters, ...originsAmong(programOfMain(project, source).functions, name)].slice(0, MAX_CALLS);
}

export function originsAmong(functions: readonly PlacedFunction[], name: CapabilityName): Related[] {
  const wanted = setOf(name);
  const calls: Related[] = [];
  for (const owner of functions) {
    for (const use of owner.checked.uses) {
      if (!(use.needs & wanted) || (isFunctionUse(use) && !use.callee.isHost)) continue;
      const message = `\`${owner.checked.signature.name}\` needs \`${name}\` for \`${nameOfUse(use)}\``;
      if (calls.push({ location: locateIn(owner, use), message }) === MAX_CALLS) return calls;
    }
  }
  const declarer = calls.length === 0 && functions.find(({ checked }) => checked.signature.declared & wanted);
  if (!declarer) return calls;
  const { item, signature } = declarer.checked;
  return [
    { location: locateIn(declarer, item.annotation ?? item), message: `\`${signature.name}\` declares \`${name}\`` },
  ];
}
