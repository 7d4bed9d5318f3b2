import type { CapabilityName } from "../capabilities/capabilities";
import { hasCapability } from "../capabilities/capability-set";
import type { FileId } from "../language/location";
import { needsOfStep } from "../project/analysis/needs";
import { abridged, type Route, type Routes, whyFunction, whyPackage, whyStep } from "../project/analysis/why";
import { MANIFEST_FILE } from "../project/file-names";
import { childOf, folderOf } from "../project/paths";
import type { Project } from "../project/project";
import { splitAtNames } from "../protocol/text";
import { type CapabilityMention, stepAround } from "./capability-names";
import { type Inline, joined, link, list, type Markup, paragraph, strong } from "./markup";
import { filesAround } from "./search";

const MAX_ROUTES = 5;
const MAX_ROUTES_SEARCHED = 50;
const MAX_HOPS = 8;

/** The routes from the function, the step or the package around the mention to the calls, as links. */
export function explainNeed(project: Project, mention: CapabilityMention): Markup {
  const found = routesOfMention(project, mention, MAX_ROUTES_SEARCHED);
  if (!found) return [];
  // Several calls of one function in one place read alike.
  const all = found.flatMap((each) => each.routes).reverse();
  const routes = [
    ...new Map(all.map((route) => [route.map(({ label }) => label).join("\n"), route])).values(),
  ].reverse();
  if (routes.length === 0) return [paragraph("Nothing here needs it.")];
  const hasMore = routes.length > MAX_ROUTES || found.some(({ isComplete }) => !isComplete);
  return [
    paragraph(strong("Why it is needed")),
    list(routes.slice(0, MAX_ROUTES).map(showRoute)),
    ...(hasMore ? [paragraph("There are more routes than these.")] : []),
  ];
}

/** The routes from the function, the step, the package or the policy at the place. Undefined where there is none. */
export function routesOfMention(
  project: Project,
  place: Pick<CapabilityMention, "file" | "start" | "capability" | "owner">,
  limit?: number,
): Routes[] | undefined {
  const { file, capability, owner } = place;
  if (owner) return [whyFunction(project, owner, capability, limit)];
  switch (project.roleOf(file)) {
    case "workflow": {
      const step = stepAround(project, place)?.step;
      return step && [whyStep(project, step, capability, limit)];
    }
    case "manifest":
    case "package-policy": {
      const manifest = project.manifest(childOf(folderOf(file), MANIFEST_FILE));
      return manifest && [whyPackage(project, manifest, capability, limit)];
    }
    case "policy":
      return routesUnderPolicy(project, file, capability, limit);
    default:
      return undefined;
  }
}

function routesUnderPolicy(
  project: Project,
  policy: FileId,
  name: CapabilityName,
  limit?: number,
): Routes[] | undefined {
  const workflows = filesAround(project, policy).filter(
    (file) => project.roleOf(file) === "workflow" && project.policyFor(file).file === policy,
  );
  if (workflows.length === 0) return undefined;
  const found: Routes[] = [];
  for (const file of workflows) {
    for (const step of project.workflow(file)?.steps ?? []) {
      if (limit && found.length > limit) return found;
      if (hasCapability(step.listed | needsOfStep(project, step), name))
        found.push(whyStep(project, step, name, limit));
    }
  }
  return found;
}

export function showRoute(route: Route): Inline[] {
  const hops = abridged(route, MAX_HOPS).map(({ label, location }) => link(splitAtNames(label).join(""), location));
  return joined(hops, " → ");
}
