import type { CapabilityName } from "../../capabilities/capabilities";
import {
  ALL_CAPABILITIES,
  type CapabilitySet,
  hasCapability,
  NO_CAPABILITIES,
  namesIn,
} from "../../capabilities/capability-set";
import { DENY_ALL } from "../../capabilities/policy";
import { mainOf } from "../../language/call-graph";
import type { FileId } from "../../language/location";
import { relativePath } from "../paths";
import type { Project } from "../project";
import { needsOfMain, needsOfStep } from "./needs";
import { capabilitiesOfPackage } from "./package-capabilities";
import { newlyAllowed } from "./policy-widening";
import { type SourceUsers, usersAmong } from "./source-users";
import { hiddenFile, loosenedSteps, loweredRules, type WeakenedCheck } from "./weakened-checks";
import { type Routes, whyFunction, whyPackage, whyStep } from "./why";

export interface CapabilityDiff {
  readonly changes: readonly Change[];
  readonly policies: readonly PolicyChange[];
  readonly weakened: readonly WeakenedCheck[];
}

export interface Change {
  /** A `program` is a file with a `main` that is neither a step nor part of a package. */
  readonly kind: "step" | "package" | "program";
  /** The step's id or the package's name; a program has only its file. */
  readonly name: string | undefined;
  readonly file: FileId;
  readonly gained: readonly (Aspects & { readonly routes: Routes })[];
  readonly lost: readonly Aspects[];
}

/** Listing and needing are told apart: code that starts to use a listed capability is a gain too. */
export interface Aspects {
  readonly capability: CapabilityName;
  readonly listed: boolean;
  readonly needed: boolean;
}

export interface PolicyChange {
  readonly name: string;
  /** The policy that was in force for the same files, if that was another one. */
  readonly replaces: string | undefined;
  /** Phrases that follow "allows". */
  readonly allows: readonly string[];
}

/** The working tree's files to compare. */
export interface ComparedFiles {
  /** The hidden ones included. */
  readonly all: readonly FileId[];
  /** Those that a search has newly come to leave out. */
  readonly hidden: readonly FileId[];
}

const MAX_ROUTES_FOR_A_GAIN = 5;

/** Whatever could not be read at the older revision counts as having had nothing, so that no gain hides behind it. */
export function capabilityDiff(
  before: Project,
  filesBefore: readonly FileId[],
  after: Project,
  { all: filesAfter, hidden }: ComparedFiles,
): CapabilityDiff {
  // A package that only one side leads to, as by a new import, is still compared with its other self.
  const manifests = [...manifestsAmong(before, filesBefore), ...manifestsAmong(after, filesAfter)];
  const withManifests = (files: readonly FileId[]): FileId[] => [...new Set([...files, ...manifests])];
  const old = holdersAmong(before, withManifests(filesBefore));
  const changes: Change[] = [];
  const current = holdersAmong(after, withManifests(filesAfter));
  for (const [key, holder] of current) {
    const previous = old.get(key) ?? NOTHING;
    old.delete(key);
    const gained = beyond(holder, previous).map((each) => ({ ...each, routes: holder.why(each.capability) }));
    changes.push({ ...holder.identity, gained, lost: beyond(previous, holder) });
  }
  for (const holder of old.values()) changes.push({ ...holder.identity, gained: [], lost: beyond(holder, NOTHING) });
  const holding = new Set([...current.values()].map(({ identity }) => identity.file));
  return {
    changes: changes.filter(({ gained, lost }) => gained.length + lost.length > 0),
    policies: policyChanges(before, after, filesAfter),
    weakened: [
      ...hidden.filter((file) => holding.has(file)).map(hiddenFile),
      ...loweredRules(before, after, filesAfter),
      ...loosenedSteps(before, after, filesAfter),
    ],
  };
}

export function hasGains({ changes, policies, weakened }: CapabilityDiff): boolean {
  return policies.length + weakened.length > 0 || changes.some(({ gained }) => gained.length > 0);
}

interface Holdings {
  readonly listed: CapabilitySet;
  readonly needed: CapabilitySet;
}

interface Holder extends Holdings {
  readonly identity: Pick<Change, "kind" | "name" | "file">;
  why(name: CapabilityName): Routes;
}

const NOTHING: Holdings = { listed: NO_CAPABILITIES, needed: NO_CAPABILITIES };

function beyond(more: Holdings, less: Holdings): Aspects[] {
  const listed = more.listed & ~less.listed;
  const needed = more.needed & ~less.needed;
  return namesIn(listed | needed).map((capability) => ({
    capability,
    listed: hasCapability(listed, capability),
    needed: hasCapability(needed, capability),
  }));
}

/** A package's source stands for the package. */
function manifestsAmong(project: Project, files: readonly FileId[]): FileId[] {
  return files.flatMap((file) => {
    const role = project.roleOf(file);
    return role === "manifest" ? file : (role === "source" && project.packageOf(file)?.file) || [];
  });
}

function holdersAmong(project: Project, files: readonly FileId[]): Map<string, Holder> {
  const users = usersAmong(project, files);
  const holders = files.flatMap((file) => holdersIn(project, users, file));
  return new Map(holders.map((each) => [JSON.stringify([each.identity.file, each.identity.name]), each]));
}

function holdersIn(project: Project, users: SourceUsers, file: FileId): Holder[] {
  const role = project.roleOf(file);
  if (role === "workflow") {
    return (project.workflow(file)?.steps ?? []).map((step) => ({
      identity: { kind: "step", name: step.id, file },
      listed: step.listed,
      needed: needsOfStep(project, step),
      why: (name) => whyStep(project, step, name, MAX_ROUTES_FOR_A_GAIN),
    }));
  }
  const manifest = role === "manifest" ? project.manifest(file) : undefined;
  if (manifest) {
    const { source, inherited } = capabilitiesOfPackage(project, manifest);
    const why = (name: CapabilityName): Routes => whyPackage(project, manifest, name, MAX_ROUTES_FOR_A_GAIN);
    const identity = { kind: "package", name: manifest.name, file } as const;
    return [{ identity, listed: manifest.listed, needed: source | inherited, why }];
  }
  const main =
    role === "source" && users.runsAlone(file) && !project.packageOf(file) ? mainOf(project.module(file)) : undefined;
  if (!main) return [];
  const why = (name: CapabilityName): Routes => whyFunction(project, main, name, MAX_ROUTES_FOR_A_GAIN);
  const identity = { kind: "program", name: undefined, file } as const;
  return [{ identity, listed: NO_CAPABILITIES, needed: needsOfMain(project, file), why }];
}

/** By the policy in force, so that deleting a strict `policy.json` or choosing another policy shows too. */
function policyChanges(before: Project, after: Project, files: readonly FileId[]): PolicyChange[] {
  const changes = new Map<string, PolicyChange>();
  const note = (change: PolicyChange): void => {
    if (change.allows.length > 0) changes.set(JSON.stringify([change.name, change.replaces]), change);
  };
  const users = usersAmong(after, files);
  const ruling = new Set<FileId | undefined>();
  for (const file of files) {
    const role = after.roleOf(file);
    if (role === "workflow" || (role === "source" && users.runsAlone(file) && mainOf(after.module(file)))) {
      const was = before.policyFor(file);
      const is = after.policyFor(file);
      ruling.add(is.file);
      const allows = newlyAllowed(was.policy ?? DENY_ALL, is.policy ?? DENY_ALL);
      note({ name: is.name, replaces: was.name === is.name ? undefined : was.name, allows });
    } else if (role === "manifest") {
      const names = namesIn(packageAllowance(after, file) & ~packageAllowance(before, file));
      const name = `policy.ax.json of ${after.manifest(file)?.name}`;
      note({ name, replaces: undefined, allows: names.map((each) => `\`${each}\``) });
    }
  }
  // One that is in force for none of the files may still be the one that a live run names.
  for (const file of files.filter((each) => after.roleOf(each) === "policy" && !ruling.has(each))) {
    const allows = newlyAllowed(
      before.policyFile(file)?.policy ?? DENY_ALL,
      after.policyFile(file)?.policy ?? DENY_ALL,
    );
    note({ name: relativePath(after.rootOf(file), file), replaces: undefined, allows });
  }
  return [...changes.values()];
}

function packageAllowance(project: Project, file: FileId): CapabilitySet {
  const manifest = project.manifest(file);
  const policy = manifest && project.packagePolicyOf(manifest);
  return policy ? (policy.allowed ?? NO_CAPABILITIES) : ALL_CAPABILITIES;
}
