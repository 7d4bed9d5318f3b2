import type { CapabilityName } from "../../capabilities/capabilities";
import { type CapabilitySet, namesIn } from "../../capabilities/capability-set";
import type { FileId, Location } from "../../language/location";
import { mainOf } from "../../language/module";
import { capabilitiesOfPackage, chainTo, showChain } from "../../project/analysis/package-capabilities";
import { abridged, outermostOfPackage, parametersNeeding, type Route, routeFromAny } from "../../project/analysis/why";
import type { Manifest } from "../../project/packages/manifest";
import type { Project } from "../../project/project";
import type { Related } from "../finding";

// Where a need comes from, with each hop as a related location.

export function asRelated(route: Route): Related[] {
  return route.map(({ label, location }) => ({ location, message: label }));
}

export function routeFromMain(project: Project, source: FileId | undefined, name: CapabilityName): Related[] {
  const main = source && mainOf(project.module(source));
  const [parameter] = main ? parametersNeeding(main, name) : [];
  if (parameter) return [{ location: parameter.location, message: `the step ${parameter.label}` }];
  return main ? asRelated(routeFromAny(project, [main], name)) : [];
}

export function routeInPackage(project: Project, manifest: Manifest, name: CapabilityName): Related[] {
  return asRelated(routeFromAny(project, outermostOfPackage(project, manifest), name));
}

const MAX_HOPS_IN_A_SENTENCE = 4;

/** The first of the routes, for those who see the message without its related locations. */
export function routeSentence([route = []]: readonly (readonly Related[])[]): string | undefined {
  const hops = abridged(
    route.map(({ message, location }) => ({ label: message, location })),
    MAX_HOPS_IN_A_SENTENCE,
  );
  const text = hops.map(({ label }) => label).join(", ");
  return text ? `${text.replace(/^the/, "The")}.` : undefined;
}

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
      for (const [index, each] of chain.packages.entries()) {
        const next = project
          .dependenciesOf(each)
          .find((other) => other.manifest && other.manifest === chain.packages[index + 1]);
        if (next)
          related.push({ location: next.name.location, message: `\`${each.name}\` depends on \`${next.name.text}\`` });
      }
      const entry = origin.capabilities.find(({ capability }) => capability === name);
      related.push({
        location: entry?.location ?? origin.nameLocation,
        message: `\`${origin.name}\` needs \`${name}\``,
      });
      related.push(...routeInPackage(project, origin, name));
    }
    return { location, set, chains: phrases.join(" and "), related };
  });
}
