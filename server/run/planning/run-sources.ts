// What a stored or recorded run rests on, and whether it may go on once that has changed.

import { policyToJson } from "../../capabilities/policy";
import type { FileId } from "../../language/location";
import { folderOf, relativePath, resolvePath } from "../../project/paths";
import type { FileRole } from "../../project/project";
import { UsageProblem } from "../../project/usage-problem";
import { quotedList } from "../../protocol/text";
import { timestamp } from "../hooks";
import type { Journal } from "../journal";
import { jsonText } from "../json-text";
import type { PlannedStep, WorkflowPlan } from "../plan";
import type { SessionEntry, SourcesEntry } from "../state";
import { savedText } from "./plan-workflow";
import type { Planner } from "./prepare-run";

const MAX_NAMED_FILES = 10;
const ACCEPT_OR_UNDO =
  "Undo the change, or pass `--accept-changes` to go on with the new code and ask for approval again";
/** These may change while a run waits. Whatever a manifest or the settings do to an import shows in the sources. */
const NO_CODE: readonly (FileRole | undefined)[] = ["policy", "package-policy", "manifest", "settings", "demo"];

/** A step, less all that `--accept-changes` lets change. */
export interface StepOutline {
  readonly id: string;
  readonly kind: PlannedStep["kind"];
  readonly dependencies: readonly string[];
  readonly gate?: readonly unknown[] | undefined;
}

/** Its texts are not kept yet. */
export function sourcesOfRun({ project, host }: Planner, plan: WorkflowPlan): SourcesEntry {
  const pathOf = (file: FileId): string => relativePath(folderOf(plan.file), file);
  const calibrations = plan.steps.flatMap((step) =>
    step.kind === "approval_gate" && step.confidence ? [[step.id, step.confidence.file] as const] : [],
  );
  const all = [...new Set([...plan.basis.files.keys(), ...calibrations.map(([, file]) => file)])];
  const files = all.filter((file) => project.roleOf(file) !== "demo" && project.content(file).kind === "text");
  const code = files.filter((file) => !NO_CODE.includes(project.roleOf(file)));
  const outline = plan.steps.map((step): StepOutline => {
    const gate =
      step.kind === "approval_gate"
        ? [step.role, step.condition, step.confidence?.sourceStep, step.confidence?.alphaPermille]
        : undefined;
    // A lower threshold would let a gate that waits for a person pass without one.
    if (step.kind === "approval_gate" && step.confidence) gate?.push(step.confidence.thresholdPermille);
    return { id: step.id, kind: step.kind, dependencies: step.dependencies.toSorted(), gate };
  });
  return {
    kind: "sources",
    workflowHash: plan.hash,
    root: pathOf(project.rootOf(plan.file)),
    hashes: Object.fromEntries(code.map((file) => [pathOf(file), host.sha256(savedText(project, file))])),
    texts: JSON.stringify(Object.fromEntries(files.map((file) => [pathOf(file), savedText(project, file)]))),
    outline: JSON.stringify(outline),
    calibrations: calibrations.map(([gate, file]) => [gate, pathOf(file)]),
    voided: [],
  };
}

export function keepSources(journal: Journal, sources: SourcesEntry): void {
  const [texts, outline] = [sources.texts, sources.outline].map((text) => journal.keep(journal.fetch(text), true));
  journal.add({ ...sources, texts: texts ?? "", outline: outline ?? "" });
}

export function outlineOf(journal: Journal, sources = journal.state.sources.at(-1)): StepOutline[] {
  return JSON.parse(journal.fetch(sources?.outline ?? "[]"));
}

/** The entry for new sources, or undefined if nothing has changed. Throws a `UsageProblem` for a change that is refused. */
export function changedSources(journal: Journal, now: SourcesEntry, isAccepted: boolean): SourcesEntry | undefined {
  const changed = changedPaths(journal, now);
  if (changed.length === 0) return undefined;
  const fact = changeOf(changed);

  const outline = outlineOf(journal);
  const textsOf = (steps: readonly StepOutline[]) => new Map(steps.map((step) => [step.id, JSON.stringify(step)]));
  const [old, current] = [textsOf(outline), textsOf(outlineOf(journal, now))];
  const other = [...old.keys(), ...current.keys()].find((id) => old.get(id) !== current.get(id));
  if (other !== undefined) {
    const rule = "A run keeps its steps, their gates and their dependencies";
    throw new UsageProblem(`${fact}, and with it the step \`${other}\`. ${rule}: undo the change, or start a new run.`);
  }
  if (!isAccepted) throw new UsageProblem(`${fact}. ${ACCEPT_OR_UNDO}.`);
  // The outline is in the order of the run, so going backwards meets each step after all that wait behind it.
  const awaited = new Set<string>();
  for (const { id, dependencies } of outline.toReversed()) {
    const isUnfinished = journal.state.steps.get(id)?.end?.status !== "completed";
    if (isUnfinished || awaited.has(id)) for (const each of dependencies) awaited.add(each);
  }
  const isVoided = ({ id, kind }: StepOutline): boolean => kind === "approval_gate" && awaited.has(id);
  return { ...now, voided: outline.filter(isVoided).map(({ id }) => id) };
}

/** For whoever is asked to approve again, and for the evidence. */
export function describeChange(journal: Journal, now: SourcesEntry): string {
  return `${changeOf(changedPaths(journal, now))}, and that was accepted.`;
}

function changedPaths({ state }: Journal, { hashes }: SourcesEntry): string[] {
  const before = (state.sources.at(-1) as SourcesEntry).hashes;
  return Object.keys({ ...before, ...hashes }).filter((path) => before[path] !== hashes[path]);
}

/** Throws if a source has changed. It needs no plan, so it also serves a run that can no longer be planned. */
export function requireUnchanged({ project, host }: Planner, journal: Journal, folder: FileId): void {
  const changed = Object.entries(journal.state.sources.at(-1)?.hashes ?? {}).flatMap(([path, hash]) =>
    host.sha256(savedText(project, resolvePath(folder, path))) === hash ? [] : path,
  );
  if (changed.length > 0) throw new UsageProblem(`${changeOf(changed)}. ${ACCEPT_OR_UNDO}.`);
}

function changeOf(paths: readonly string[]): string {
  const named = paths.length > MAX_NAMED_FILES ? [...paths.slice(0, MAX_NAMED_FILES), "…"] : paths;
  return `${quotedList(named, "and")} ${paths.length === 1 ? "has" : "have"} changed since the run began`;
}

/** `handlers` is the file of the user's own handlers, if they come from one. */
export function sessionOf({ host, project }: Planner, plan: WorkflowPlan, handlers: FileId | undefined): SessionEntry {
  const policy = jsonText(policyToJson(plan.policy));
  return {
    kind: "session",
    at: timestamp(host),
    policyName: plan.basis.summary.policy,
    policy,
    policyHash: host.sha256(policy),
    handlers: handlers && {
      file: relativePath(folderOf(plan.file), handlers),
      hash: project.content(handlers).kind === "text" ? host.sha256(savedText(project, handlers)) : "unknown",
    },
    maxSteps: plan.maxSteps,
  };
}
