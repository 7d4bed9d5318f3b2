import type { CapabilityName } from "../../capabilities/capabilities";
import { type CapabilitySet, hasCapability, NO_CAPABILITIES, namesIn } from "../../capabilities/capability-set";
import type { FileId } from "../../language/location";
import { mainOf } from "../../language/module";
import { describeTouch, type Touch } from "../analysis/reach";
import { type Routes, whyMain, whyPackage, whyStep } from "../analysis/why";
import { flowSubjects } from "../flows/flows";
import { relativePath } from "../paths";
import type { Project } from "../project";
import { digestOf, digestOfRun } from "./digests";
import { type Holder, holdersAmong, pairHolders } from "./holders";
import { type PolicyChange, policyChanges } from "./policy-widening";
import { FlowComparison, type GainedFlow, gainedReach, reachedBy } from "./reach-gains";
import { hiddenFile, loweredRules, raisedLimits, unfollowedFlows, type WeakenedCheck } from "./weakened-checks";
import { weakenedGates } from "./weakened-gates";

export interface CapabilityDiff {
  readonly changes: readonly Change[];
  readonly policies: readonly PolicyChange[];
  readonly weakened: readonly WeakenedCheck[];
  /** Stands for exactly these gains, wherever in their files they lie. Undefined if there are none. */
  readonly fingerprint: string | undefined;
}

export interface Change extends Pick<Holder, "kind" | "name" | "file"> {
  /** What it was compared with, if it has been renamed or moved. */
  readonly was: Pick<Holder, "name" | "file"> | undefined;
  readonly gained: readonly (Aspects & { readonly routes: Routes })[];
  readonly lost: readonly Aspects[];
  readonly reach: readonly Touch[];
  readonly flows: readonly GainedFlow[];
}

/** These are told apart, since code that starts to use a listed or a declared capability is a gain too. */
export interface Aspects {
  readonly capability: CapabilityName;
  readonly listed: boolean;
  readonly needed: boolean;
  readonly reached: boolean;
}

/** The working tree's files to compare. */
export interface ComparedFiles {
  /** The hidden ones included. */
  readonly all: readonly FileId[];
  /** The files that a search leaves out now, and did not at the revision. */
  readonly hidden: readonly FileId[];
}

const MAX_ROUTES_FOR_A_GAIN = 5;

/** Whatever could not be read at the older revision counts as having had nothing, so that no gain hides behind it. */
export function capabilityDiff(
  before: Project,
  filesBefore: readonly FileId[],
  after: Project,
  { all: files, hidden }: ComparedFiles,
): CapabilityDiff {
  // A package that only one side leads to, as by a new import, is still compared with its other self.
  const manifests = [...manifestsAmong(before, filesBefore), ...manifestsAmong(after, files)];
  const holdersIn = (project: Project, own: readonly FileId[]): Holder[] =>
    holdersAmong(project, [...new Set([...own, ...manifests])]);
  const pairing = pairHolders(before, holdersIn(before, filesBefore), after, holdersIn(after, files));
  const hasChanged = (is: Holder, was: Holder | undefined): boolean =>
    !was || is.kind === "package" || digestOfRun(after, is.file) !== digestOfRun(before, was.file);
  const changed = [...pairing.pairs].filter(([is, was]) => hasChanged(is, was));
  const flows = new FlowComparison(pairing);
  const changes = [
    ...changed.map(([is, was]) => changeOf(is, was, flows)),
    ...pairing.removed.map((was): Change => {
      const { kind, name, file } = was;
      return { kind, name, file, was: undefined, gained: [], lost: beyond(was, undefined), reach: [], flows: [] };
    }),
  ].filter((change) => hasGained(change) || change.lost.length > 0);
  const holding = new Set([...pairing.pairs.keys()].map(({ file }) => file));
  const changedRuns = new Set(changed.flatMap(([{ source, file }]) => (source ? file : [])));
  const diff = {
    changes,
    policies: policyChanges(pairing, flowSubjects(after, files), files),
    weakened: [
      ...hidden.filter((file) => holding.has(file)).map(hiddenFile),
      ...[...changedRuns].flatMap((file) => unfollowedFlows(after, file)),
      ...loweredRules(pairing, files),
      ...weakenedGates(pairing, hasChanged),
      ...raisedLimits(pairing),
    ],
  };
  return { ...diff, fingerprint: fingerprintOf(after, diff) };
}

export function hasGained({ gained, reach, flows }: Record<"gained" | "reach" | "flows", readonly unknown[]>): boolean {
  return gained.length + reach.length + flows.length > 0;
}

function changeOf(is: Holder, was: Holder | undefined, flows: FlowComparison): Change {
  const { kind, name, file } = is;
  return {
    kind,
    name,
    file,
    was: was && (was.name !== name || was.file !== file) ? { name: was.name, file: was.file } : undefined,
    gained: beyond(is, was).map((each) => ({ ...each, routes: why(is, each.capability) })),
    lost: was ? beyond(was, is) : [],
    reach: gainedReach(is, was),
    flows: flows.gainedBy(is, was),
  };
}

function beyond(more: Holder, less: Holder | undefined): Aspects[] {
  const surplus = (setOf: (holder: Holder) => CapabilitySet): CapabilitySet =>
    setOf(more) & ~(less ? setOf(less) : NO_CAPABILITIES);
  const [listed, needed, reached] = [
    surplus((each) => each.listed),
    surplus((each) => each.needed),
    surplus(reachedBy),
  ];
  return namesIn(listed | needed | reached).map((capability) => ({
    capability,
    listed: hasCapability(listed, capability),
    needed: hasCapability(needed, capability),
    reached: hasCapability(reached, capability),
  }));
}

function why({ project, kind, file, step }: Holder, name: CapabilityName): Routes {
  if (step) return whyStep(project, step, name, MAX_ROUTES_FOR_A_GAIN);
  const manifest = kind === "package" && project.manifest(file);
  if (manifest) return whyPackage(project, manifest, name, MAX_ROUTES_FOR_A_GAIN);
  const main = mainOf(project.module(file));
  return main ? whyMain(project, main, name, MAX_ROUTES_FOR_A_GAIN) : { routes: [], isComplete: true };
}

/** A package's source stands for the package. */
function manifestsAmong(project: Project, files: readonly FileId[]): FileId[] {
  return files.flatMap((file) => {
    const role = project.roleOf(file);
    return role === "manifest" ? file : (role === "source" && project.packageOf(file)?.file) || [];
  });
}

/** It holds no position, no loss and no path of the machine, so a review stands until the gains themselves change. */
function fingerprintOf(project: Project, diff: Omit<CapabilityDiff, "fingerprint">): string | undefined {
  const named = (file: FileId): string => relativePath(project.rootOf(file), file);
  const gains = [
    ...diff.changes.flatMap(({ kind, name, file, gained, reach, flows }) =>
      [
        ...gained.map(({ routes: _, ...aspects }) => aspects),
        ...reach.map((touch) => [touch.capability, describeTouch(touch)]),
        ...flows.map(({ key, isNewlyDenied }) => [key, isNewlyDenied]),
      ].map((gain) => [kind, name, named(file), gain]),
    ),
    ...diff.policies,
    ...diff.weakened.map(({ file, ...rest }) => [named(file), rest]),
  ];
  return gains.length > 0 ? digestOf(gains.map((gain) => JSON.stringify(gain)).sort()) : undefined;
}
