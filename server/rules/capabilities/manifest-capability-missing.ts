import { type CapabilitySet, namesIn } from "../../capabilities/capability-set";
import { capabilitiesOfPackage } from "../../project/analysis/package-capabilities";
import { appendToList } from "../../project/json/edits";
import type { Manifest } from "../../project/packages/manifest";
import type { Project } from "../../project/project";
import type { Fix } from "../finding";
import type { Report, Rule } from "../rule";
import { dependenciesBringing, routeInPackage, routeSentence } from "./origins";
import { itOrThem, misspeltIn, showSet } from "./wording";

export const manifestCapabilityMissing: Rule = {
  name: "manifest-capability-missing",
  summary: "A package's source or one of its dependencies needs a capability that its manifest does not list.",
  *manifest(manifest: Manifest, project: Project): Iterable<Report> {
    // A list that is no list of names has its `invalid-manifest`.
    if (!manifest.isListClear && manifest.capabilities.every(({ capability }) => capability)) return;
    const covered = manifest.listed | misspeltIn(manifest.capabilities);
    const missing = capabilitiesOfPackage(project, manifest).source & ~covered;
    if (missing) {
      const routes = namesIn(missing).map((name) => routeInPackage(project, manifest, name));
      yield {
        severity: "error",
        location: manifest.capabilitiesKey?.location ?? manifest.nameLocation,
        fact: `The source of package \`${manifest.name}\` needs ${showSet(missing)}, but the manifest does not list ${itOrThem(missing)}.`,
        wayOut: `Add ${itOrThem(missing)} to \`${listKey(manifest)}\`, so that its users can see what it does.`,
        cause: routeSentence(routes),
        related: routes.flat(),
        fixes: () => listFixes(manifest, missing),
      };
    }
    for (const { location, set, chains, related } of dependenciesBringing(project, manifest, ~(covered | missing))) {
      yield {
        severity: "warning",
        location,
        fact: `Package \`${manifest.name}\` inherits ${chains}, but its manifest does not list ${itOrThem(set)}.`,
        wayOut: `Add ${itOrThem(set)} to \`${listKey(manifest)}\`, or drop the dependency.`,
        related,
        fixes: () => listFixes(manifest, set),
      };
    }
  },
};

function listKey(manifest: Manifest): string {
  return manifest.capabilitiesKey?.text ?? "required_capabilities";
}

/** A manifest's list only describes the package. It grants nothing, so completing it is safe. */
function listFixes(manifest: Manifest, set: CapabilitySet): Fix[] {
  const { json } = manifest;
  const edits = json.root ? [appendToList(json, json.root, listKey(manifest), namesIn(set))] : [];
  return edits.length > 0 ? [{ title: `List ${showSet(set)} in the manifest`, kind: "safe", edits }] : [];
}
