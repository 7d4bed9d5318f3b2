import type { CapabilityName } from "../../capabilities/capabilities";
import { hasCapability, setOf } from "../../capabilities/capability-set";
import { outermostIn } from "../../language/flow/call-graph";
import { type CallRoute, firstRouteFrom, type PlacedUse, routesFrom } from "../../language/flow/routes";
import { type FileId, isTestFile, type Location } from "../../language/location";
import { isFunctionUse, locateIn, locateName, mainOf, nameOfUse, type PlacedFunction } from "../../language/module";
import { inBackticks } from "../../protocol/text";
import type { Manifest } from "../packages/manifest";
import type { Project } from "../project";
import type { Step } from "../workflows/workflow";
import { needsOfFunction, needsOfUse, sourceOf } from "./needs";
import { chainTo, importedRequirements, showChain } from "./package-capabilities";
import { usersAmong } from "./source-users";

/** One stop on the way from a step, a function or a package to where a need begins. */
export interface Hop {
  /** A short phrase, with names in backticks: "step `digest`", "calls `ask` of package `models`". */
  readonly label: string;
  readonly location: Location;
  /** How many hops it stands for, if it marks the middle of a long route. */
  readonly omitted?: number;
}

export type Route = readonly Hop[];

export interface Routes {
  readonly routes: readonly Route[];
  /** False when there are more than the limit. Those given are then the shortest ones. */
  readonly isComplete: boolean;
}

const MAX_ROUTES = 200;
const MAX_HOPS = 40;

export function whyFunction(project: Project, start: PlacedFunction, name: CapabilityName, limit = MAX_ROUTES): Routes {
  if (!hasCapability(needsOfFunction(project, start.checked.signature), name)) return join([]);
  const { routes, isComplete } = routesFrom(start, setOf(name), (file) => project.module(file), limit);
  const head = { label: `function \`${start.checked.signature.name}\``, location: locateName(start) };
  return { routes: routes.map((route) => abridged([head, ...hopsOf(project, route, name)])), isComplete };
}

/** Through its code if that needs the capability, else through the manifests that it imports, else its list alone. */
export function whyStep(project: Project, step: Step, name: CapabilityName, limit = MAX_ROUTES): Routes {
  const source = sourceOf(step);
  const main = source && mainOf(project.module(source));
  let found = main ? whyMain(project, main, name, limit) : join([]);
  if (found.routes.length === 0 && source) {
    const imports = importedRequirements(project, source).filter(({ required }) => hasCapability(required, name));
    found = join(imports.map(({ manifest }) => importedOnly(project, manifest, name)));
  }
  if (found.routes.length === 0 && hasCapability(step.listed, name)) {
    const location = listingOf(step, name);
    found = only({ label: `lists \`${name}\`, though its code does not need it`, location });
  }
  return after([{ label: `step ${inBackticks(step.id)}`, location: step.idLocation }], found);
}

/** Through its own source or list, and through each dependency that brings the capability. */
export function whyPackage(project: Project, manifest: Manifest, name: CapabilityName, limit = MAX_ROUTES): Routes {
  const inherited = project
    .dependenciesOf(manifest)
    .flatMap(({ manifest: other, name: { location } }) =>
      other ? throughDependency(project, other, name, limit, location) : [],
    );
  const head = { label: `package \`${manifest.name}\``, location: manifest.nameLocation };
  return after([head], join([ownRoutes(project, manifest, name, limit), ...inherited]));
}

/** Through its parameters and its code. */
export function whyMain(project: Project, main: PlacedFunction, name: CapabilityName, limit = MAX_ROUTES): Routes {
  return join([...parametersNeeding(main, name).map(only), whyFunction(project, main, name, limit)]);
}

/** Each parameter of `main` is one `step.input` call. */
export function parametersNeeding(main: PlacedFunction, name: CapabilityName): Hop[] {
  return (name === "step.input" ? main.checked.item.parameters : []).map((parameter) => ({
    label: `reads the parameter \`${parameter.name.text}\` of \`main\``,
    location: locateIn(main, parameter.name),
  }));
}

/** Where a step lists the capability: by name, else through its `inputs`. */
export function listingOf(step: Step, name: CapabilityName): Location {
  return step.capabilities.find((entry) => entry.capability === name)?.location ?? step.inputsKey ?? step.idLocation;
}

/** One way from a use to where the need begins, with each hop as a clause about the function that it lies in. */
export function routeFromUse(project: Project, start: PlacedUse, name: CapabilityName): Route {
  const route = firstRouteFrom(
    start,
    setOf(name),
    (file) => project.module(file),
    (use) => needsOfUse(project, use),
  );
  const owners = [...route.uses.map(({ owner }) => owner), route.declaredBy];
  return hopsOf(project, route, name).map(({ label, location }, index) => ({
    label: `\`${owners[index]?.checked.signature.name}\` ${label}`,
    location,
  }));
}

/** The same from the first of the functions that needs the capability. */
export function routeFromAny(project: Project, functions: readonly PlacedFunction[], name: CapabilityName): Route {
  for (const owner of functions) {
    const use = owner.checked.uses.find((each) => hasCapability(needsOfUse(project, each), name));
    if (use) return routeFromUse(project, { owner, use }, name);
  }
  const declaredBy = functions.find(({ checked }) => hasCapability(checked.signature.declared, name));
  const [hop] = declaredBy ? hopsOf(project, { uses: [], declaredBy }, name) : [];
  return hop ? [{ ...hop, label: `\`${declaredBy?.checked.signature.name}\` ${hop.label}` }] : [];
}

/** The functions of a package's source from which all its others are reached. */
export function outermostOfPackage(project: Project, manifest: Manifest): PlacedFunction[] {
  return project.sourcesOf(manifest).flatMap((file) => {
    const module = project.module(file);
    return module ? outermostIn(module) : [];
  });
}

/** The routes of each step, each package and each program that is neither, among the files. Those with none are left out. */
export function whyWithin(project: Project, files: readonly FileId[], name: CapabilityName): Routes[] {
  const given = new Set(files);
  const users = usersAmong(project, files);
  const isCovered = (source: FileId): boolean =>
    !users.runsAlone(source) || given.has(project.packageOf(source)?.file as FileId);

  function routesOf(file: FileId): Routes[] {
    const role = project.roleOf(file);
    if (role === "workflow") return project.workflow(file)?.steps.map((step) => whyStep(project, step, name)) ?? [];
    const manifest = role === "manifest" ? project.manifest(file) : undefined;
    if (manifest) return [whyPackage(project, manifest, name)];
    const module = role === "source" && !isCovered(file) && !isTestFile(file) ? project.module(file) : undefined;
    if (!module) return [];
    const main = mainOf(module);
    return main
      ? [whyMain(project, main, name)]
      : outermostIn(module).map((start) => whyFunction(project, start, name));
  }

  return files.flatMap(routesOf).filter(({ routes }) => routes.length > 0);
}

function describeUse(project: Project, { owner, use }: PlacedUse): Hop {
  const verb = { call: "calls", builtin: "calls", value: "names", spawned: "spawns", keyword: "uses" }[use.kind];
  const isElsewhere = isFunctionUse(use) && use.callee.file !== owner.module.file;
  const home = isElsewhere ? project.packageOf(use.callee.file) : undefined;
  const label = `${verb} \`${nameOfUse(use)}\`${home ? ` of package \`${home.name}\`` : ""}`;
  return { label, location: locateIn(owner, use) };
}

/** The route, less the middle of a long one. */
export function abridged(route: Route, limit = MAX_HOPS): Route {
  const middle = route.slice(limit / 2, -limit / 2);
  const [first, second] = middle;
  if (!first || !second) return route;
  const omitted = middle.reduce((sum, hop) => sum + (hop.omitted ?? 1), 0);
  return route.toSpliced(limit / 2, middle.length, gap(omitted, first.location));
}

export function gap(omitted: number, location: Location): Hop {
  return { label: `(${omitted} more)`, location, omitted };
}

function hopsOf(project: Project, { uses, declaredBy }: CallRoute, name: CapabilityName): Route {
  const hops = uses.map((use) => describeUse(project, use));
  if (!declaredBy) return hops;
  const { signature, item } = declaredBy.checked;
  const label = signature.isHost ? `is a host function for \`${name}\`` : `declares \`${name}\``;
  return [...hops, { label, location: locateIn(declaredBy, item.annotation ?? item) }];
}

function importedOnly(project: Project, manifest: Manifest, name: CapabilityName): Routes {
  const chain = chainTo(project, manifest, name);
  const imported = chain ? showChain(chain) : manifest.name;
  const label = `imports \`${imported}\`, which needs \`${name}\` for code that the step does not reach`;
  return only({ label, location: (chain?.packages.at(-1) ?? manifest).nameLocation });
}

function throughDependency(
  project: Project,
  manifest: Manifest,
  name: CapabilityName,
  limit: number,
  location: Location,
): Routes {
  const chain = chainTo(project, manifest, name);
  const origin = chain?.packages.at(-1);
  if (!chain || !origin) return join([]);
  const hops = [{ label: `depends on \`${manifest.name}\``, location }];
  if (origin !== manifest) {
    const rest = showChain({ ...chain, packages: chain.packages.slice(1) });
    hops.push({ label: `depends on \`${rest}\``, location: origin.nameLocation });
  }
  return after(hops, ownRoutes(project, origin, name, limit));
}

function ownRoutes(project: Project, manifest: Manifest, name: CapabilityName, limit: number): Routes {
  const starts = outermostOfPackage(project, manifest).filter(({ checked }) =>
    hasCapability(needsOfFunction(project, checked.signature), name),
  );
  const found: Routes[] = [];
  let room = limit;
  for (const start of starts) {
    if (room <= 0) return { ...join(found), isComplete: false };
    const routes = whyFunction(project, start, name, room);
    found.push(routes);
    room -= routes.routes.length;
  }
  const entry = manifest.capabilities.find(({ capability }) => capability === name);
  return found.length === 0 && entry ? only({ label: `lists \`${name}\``, location: entry.location }) : join(found);
}

function only(hop: Hop): Routes {
  return { routes: [[hop]], isComplete: true };
}

function after(hops: readonly Hop[], { routes, isComplete }: Routes): Routes {
  return { routes: routes.map((route) => [...hops, ...route]), isComplete };
}

function join(parts: readonly Routes[]): Routes {
  return { routes: parts.flatMap(({ routes }) => routes), isComplete: parts.every(({ isComplete }) => isComplete) };
}
