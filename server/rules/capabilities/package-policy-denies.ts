import { type CapabilitySet, hasCapability, namesIn, setOf } from "../../capabilities/capability-set";
import { capabilitiesOfPackage } from "../../project/analysis/package-capabilities";
import type { Manifest, PackagePolicy } from "../../project/packages/manifest";
import type { Project } from "../../project/project";
import type { Related } from "../finding";
import type { Report, Rule } from "../rule";
import { dependenciesBringing } from "./origins";
import { itOrThem } from "./wording";

export const packagePolicyDenies: Rule = {
  name: "package-policy-denies",
  summary: "A package, or one of its dependencies, needs a capability that its `policy.ax.json` denies.",
  *manifest(manifest: Manifest, project: Project): Iterable<Report> {
    const policy = project.packagePolicyOf(manifest);
    if (policy?.allowed === undefined) return;
    let unexplained = capabilitiesOfPackage(project, manifest).own & ~policy.allowed;
    for (const { location, set, chains, related } of dependenciesBringing(project, manifest, ~policy.allowed)) {
      unexplained &= ~set;
      yield {
        severity: "error",
        location,
        fact: `Package \`${manifest.name}\` inherits ${chains}, and \`policy.ax.json\` denies ${itOrThem(set)}.`,
        wayOut: "Drop the dependency, or change that policy.",
        related: [...denyingEntries(policy, set), ...related],
      };
    }
    for (const name of namesIn(unexplained)) {
      const entry = manifest.capabilities.find(({ capability }) => capability === name);
      yield {
        severity: "error",
        location: entry?.location ?? manifest.capabilitiesKey?.location ?? manifest.nameLocation,
        fact: `Package \`${manifest.name}\` needs \`${name}\`, and \`policy.ax.json\` denies it.`,
        wayOut: "Take it out of the package, or change that policy.",
        related: denyingEntries(policy, setOf(name)),
      };
    }
  },
};

function denyingEntries({ list }: PackagePolicy, set: CapabilitySet): Related[] {
  if (list?.kind === "allowed") return [{ location: list.key, message: "only these are allowed" }];
  return (list?.entries ?? [])
    .filter(({ capability }) => capability && hasCapability(set, capability))
    .map(({ location, capability }) => ({ location, message: `\`${capability}\` is denied here` }));
}
