// What a diff compares, and which thing at the older revision each one is.
import { type CapabilitySet, NO_CAPABILITIES } from "../../capabilities/capability-set";
import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import { mainOf } from "../../language/module";
import { needsOfMain, needsOfStep, sourceOf } from "../analysis/needs";
import { capabilitiesOfPackage } from "../analysis/package-capabilities";
import { usersAmong } from "../analysis/source-users";
import type { Project } from "../project";
import type { Step } from "../workflows/workflow";

/** Something that has capabilities, in one of the two revisions. */
export interface Holder {
  readonly project: Project;
  /** A `program` is a file with a `main` that is neither a step nor part of a package. */
  readonly kind: "step" | "package" | "program";
  /** The step's id or the package's name; a program has only its file. */
  readonly name: string | undefined;
  /** The workflow, the manifest or the program. */
  readonly file: FileId;
  readonly step?: Step;
  /** The file whose `main` it runs. */
  readonly source?: FileId | undefined;
  readonly listed: CapabilitySet;
  readonly needed: CapabilitySet;
}

export interface Pairing {
  readonly before: Project;
  readonly after: Project;
  /** Each holder of today, with the one that it was. */
  readonly pairs: ReadonlyMap<Holder, Holder | undefined>;
  readonly removed: readonly Holder[];
  /** The step of today that a step of the older revision has become. */
  successorOf(old: Step | undefined): Step | undefined;
  /** The workflow or the program of the older revision that has become this one. */
  formerFile(file: FileId): FileId;
}

export function holdersAmong(project: Project, files: readonly FileId[]): Holder[] {
  const users = usersAmong(project, files);
  return files.flatMap((file): Holder | Holder[] => {
    const role = project.roleOf(file);
    if (role === "workflow") {
      return (project.workflow(file)?.steps ?? []).map((step) => {
        const { id: name, listed } = step;
        return {
          project,
          kind: "step",
          name,
          file,
          step,
          source: sourceOf(step),
          listed,
          needed: needsOfStep(project, step),
        };
      });
    }
    const manifest = role === "manifest" ? project.manifest(file) : undefined;
    if (manifest) {
      const { source, inherited } = capabilitiesOfPackage(project, manifest);
      return {
        project,
        kind: "package",
        name: manifest.name,
        file,
        listed: manifest.listed,
        needed: source | inherited,
      };
    }
    if (role !== "source" || !users.runsAlone(file) || project.packageOf(file) || !mainOf(project.module(file)))
      return [];
    const needed = needsOfMain(project, file);
    return { project, kind: "program", name: undefined, file, source: file, listed: NO_CAPABILITIES, needed };
  });
}

/**
 * A renamed or moved holder is paired with its former self. A wrong guess can hide nothing: the former one is gone and is
 * used only once, and all that the new one has beyond it is still a gain.
 */
export function pairHolders(
  before: Project,
  old: readonly Holder[],
  after: Project,
  current: readonly Holder[],
): Pairing {
  const formerFiles = pairWorkflows(old, current);
  const home = ({ project, file }: Holder): FileId => (project === after && formerFiles.get(file)) || file;
  const text = ({ project, source }: Holder): string | undefined => source && project.text(source).text;
  const role = ({ step }: Holder): string | undefined =>
    step?.kind === "approval_gate" ? step.requiredRole : undefined;
  const ways: ((holder: Holder) => unknown[] | false)[] = [
    (each) => [home(each), each.name, each.source, role(each)],
    (each) => each.source !== undefined && [home(each), each.source],
    (each) => [home(each), each.name],
    (each) => [home(each), text(each), role(each)],
    (each) => [each.name, text(each), role(each)],
    (each) => each.source !== undefined && [text(each)],
    (each) => [home(each), each.listed, each.needed],
  ];
  const keys = ways.map((way) => (holder: Holder) => {
    const key = way(holder);
    return key && JSON.stringify([holder.kind, holder.step?.kind, key]);
  });
  const found = pairUp(old, current, keys);
  const successors = new Map([...found].map(([is, was]) => [was.step, is.step]));
  for (const [is, was] of found) if (!formerFiles.has(is.file)) formerFiles.set(is.file, was.file);
  const paired = new Set(found.values());
  return {
    before,
    after,
    pairs: new Map(current.map((holder) => [holder, found.get(holder)])),
    removed: old.filter((holder) => !paired.has(holder)),
    successorOf: (step) => step && successors.get(step),
    formerFile: (file) => formerFiles.get(file) ?? file,
  };
}

function pairWorkflows(old: readonly Holder[], current: readonly Holder[]): Map<FileId, FileId> {
  const workflowsOf = (holders: readonly Holder[]) => [
    ...new Set(holders.flatMap(({ project, file, step }) => (step && project.workflow(file)) || [])),
  ];
  const found = pairUp(workflowsOf(old), workflowsOf(current), [
    ({ file }) => file,
    ({ json }) => json.text,
    ({ name }) => name,
    ({ steps }) => JSON.stringify(steps.map(({ id }) => id).sort()),
  ]);
  return new Map([...found].map(([is, was]) => [is.file, was.file]));
}

/** Each key in turn pairs what the keys before it have left over. Items with the same key are paired in their order. */
function pairUp<Item>(
  old: readonly Item[],
  current: readonly Item[],
  keys: readonly ((item: Item) => string | false)[],
): Map<Item, Item> {
  const pairs = new Map<Item, Item>();
  const left = new Set(old.toReversed());
  for (const keyOf of keys) {
    const waiting = new Map<string | false, Item[]>();
    for (const item of left) addTo(waiting, keyOf(item), item);
    waiting.delete(false);
    for (const item of waiting.size > 0 ? current : []) {
      const former = pairs.has(item) ? undefined : waiting.get(keyOf(item))?.pop();
      if (former && left.delete(former)) pairs.set(item, former);
    }
  }
  return pairs;
}
