import type { CapabilityName } from "../capabilities/capabilities";
import { hasCapability } from "../capabilities/capability-set";
import { type FileId, touches } from "../language/location";
import { needsOfStep } from "../project/analysis/needs";
import { type Route, type Routes, whyFunction, whyPackage, whyStep } from "../project/analysis/why";
import { MANIFEST_FILE } from "../project/file-names";
import { locationOf } from "../project/json/nodes";
import { childOf, folderOf } from "../project/paths";
import type { Project } from "../project/project";
import type { CapabilityMention } from "./capability-names";
import { type Inline, joined, link, list, type Markup, paragraph, strong } from "./markup";
import { filesAround } from "./search";

const MAX_ROUTES = 5;
const MAX_HOPS = 8;

/** The routes from the function, the step or the package around the mention to the calls, as links. */
export function explainNeed(project: Project, mention: CapabilityMention): Markup {
  const found = routesFor(project, mention);
  if (!found) return [];
  const routes = found.flatMap((each) => each.routes);
  if (routes.length === 0) return [paragraph("Nothing here needs it.")];
  const hasMore = routes.length > MAX_ROUTES || found.some(({ isComplete }) => !isComplete);
  return [
    paragraph(strong("Why it is needed")),
    list(routes.slice(0, MAX_ROUTES).map(showRoute)),
    ...(hasMore ? [paragraph("There are more routes than these.")] : []),
  ];
}

/** Undefined where the question makes no sense. */
function routesFor(project: Project, { file, start, capability, owner }: CapabilityMention): Routes[] | undefined {
  if (owner) return [whyFunction(project, owner, capability, MAX_ROUTES)];
  switch (project.roleOf(file)) {
    case "workflow": {
      const workflow = project.workflow(file);
      const step = workflow?.steps.find(({ node }) => touches(locationOf(workflow.json, node), start));
      return step && [whyStep(project, step, capability, MAX_ROUTES)];
    }
    case "manifest":
    case "package-policy": {
      const manifest = project.manifest(childOf(folderOf(file), MANIFEST_FILE));
      return manifest && [whyPackage(project, manifest, capability, MAX_ROUTES)];
    }
    case "policy":
      return routesUnderPolicy(project, file, capability);
    default:
      return undefined;
  }
}

function routesUnderPolicy(project: Project, policy: FileId, name: CapabilityName): Routes[] | undefined {
  const workflows = filesAround(project, policy).filter(
    (file) => project.roleOf(file) === "workflow" && project.policyFor(file).file === policy,
  );
  if (workflows.length === 0) return undefined;
  const found: Routes[] = [];
  for (const file of workflows) {
    for (const step of project.workflow(file)?.steps ?? []) {
      if (found.length > MAX_ROUTES) return found;
      if (hasCapability(step.listed | needsOfStep(project, step), name))
        found.push(whyStep(project, step, name, MAX_ROUTES));
    }
  }
  return found;
}

function showRoute(route: Route): Inline[] {
  const hops = route.map(({ label, location }) => link(label.replaceAll("`", ""), location));
  const omitted = hops.length - MAX_HOPS;
  if (omitted > 1) hops.splice(MAX_HOPS / 2, omitted, `(${omitted} more)`);
  return joined(hops, " → ");
}
