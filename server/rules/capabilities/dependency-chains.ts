import { type CapabilitySet, namesIn } from "../../capabilities/capability-set";
import type { Location } from "../../language/location";
import { capabilitiesOfPackage, chainTo, showChain } from "../../project/analysis/package-capabilities";
import type { Manifest } from "../../project/packages/manifest";
import type { Project } from "../../project/project";
import type { Related } from "../finding";

export interface Bringer {
  /** The direct dependency's name. */
  readonly location: Location;
  readonly set: CapabilitySet;
  /** As in "`net.fetch` through `mailer → transport`". */
  readonly chains: string;
  readonly related: readonly Related[];
}

/** Each direct dependency that brings any of the capabilities. */
export function dependenciesBringing(project: Project, manifest: Manifest, wanted: CapabilitySet): Bringer[] {
  return project.dependenciesOf(manifest).flatMap(({ name: { location }, manifest: dependency }) => {
    const set = dependency ? capabilitiesOfPackage(project, dependency).transitive & wanted : 0;
    if (!dependency || !set) return [];
    const phrases: string[] = [];
    const related: Related[] = [];
    for (const name of namesIn(set)) {
      const chain = chainTo(project, dependency, name);
      const origin = chain?.packages.at(-1);
      if (!chain || !origin) continue;
      phrases.push(`\`${name}\` through \`${showChain(chain)}\``);
      const entry = origin.capabilities.find(({ capability }) => capability === name);
      related.push({
        location: entry?.location ?? origin.nameLocation,
        message: `\`${origin.name}\` needs \`${name}\``,
      });
    }
    return { location, set, chains: phrases.join(" and "), related };
  });
}
