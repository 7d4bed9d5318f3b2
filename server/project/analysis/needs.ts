import { type CapabilitySet, NO_CAPABILITIES, setOf } from "../../capabilities/capability-set";
import type { FileId } from "../../language/location";
import {
  type CheckedFunction,
  isFunctionUse,
  lacksDeclarations,
  type Module,
  type Signature,
  type Use,
} from "../../language/module";
import { type Project, perProject } from "../project";
import type { Step } from "../workflows/workflow";

/** What the function declares or reaches. The two differ only where an annotation is missing. */
export function needsOfFunction(project: Project, signature: Signature): CapabilitySet {
  return signature.declared | (undeclaredIn(project, signature.file).get(signature) ?? NO_CAPABILITIES);
}

/** What the use leads to, at any depth. */
export function needsOfUse(project: Project, use: Use): CapabilitySet {
  return isFunctionUse(use) ? needsOfFunction(project, use.callee) : use.needs;
}

/** What the step's `main` declares or reaches. */
export function needsOfStep(project: Project, step: Step): CapabilitySet {
  const file = sourceOf(step);
  return file ? needsOfMain(project, file) : NO_CAPABILITIES;
}

export function sourceOf(step: Step): FileId | undefined {
  return step.kind === "source" ? step.source?.file : undefined;
}

/** Its parameters are inputs, which whoever runs it must allow, though `main` itself need not declare that. */
export const needsOfMain: (project: Project, file: FileId) => CapabilitySet = perProject((project, file) => {
  const main = project.module(file)?.functionNamed("main");
  if (!main) return NO_CAPABILITIES;
  return needsOfFunction(project, main.signature) | (main.item.parameters.length > 0 ? setOf("step.input") : 0);
});

/** What any function of the file declares or reaches. */
export const needsOfFile: (project: Project, file: FileId) => CapabilitySet = perProject((project, file) => {
  let needs = NO_CAPABILITIES;
  for (const { signature } of project.module(file)?.functions ?? []) needs |= signature.declared;
  for (const undeclared of undeclaredIn(project, file).values()) needs |= undeclared;
  return needs;
});

type Undeclared = ReadonlyMap<Signature, CapabilitySet>;

/** One object for every clean file, so that an edit that keeps a file clean changes nothing for its dependents. */
const ALL_DECLARED: Undeclared = new Map();

const undeclaredIn: (project: Project, file: FileId) => Undeclared = perProject((project, file) => {
  const module = project.module(file);
  return module ? findUndeclared(project, module) : ALL_DECLARED;
});

function findUndeclared(project: Project, module: Module): Undeclared {
  const starts: [CheckedFunction, CapabilitySet][] = [];
  for (const checked of module.functionsWhere(mayNeedMore)) {
    for (const use of checked.uses) {
      const needs = isFunctionUse(use) && use.callee.file !== module.file ? needsOfUse(project, use) : use.needs;
      if (needs & ~checked.signature.declared) starts.push([checked, needs]);
    }
  }
  if (starts.length === 0) return ALL_DECLARED;
  const undeclared = spreadToCallers(module, starts, ({ signature }, needs) => needs & ~signature.declared);
  return new Map([...undeclared].map(([{ signature }, needs]) => [signature, needs]));
}

/** Hands needs up from functions to their callers in the file. Each function keeps, and hands on, the part that `lacks` gives. */
export function spreadToCallers(
  module: Module,
  starts: Iterable<readonly [CheckedFunction, CapabilitySet]>,
  lacks: (checked: CheckedFunction, needs: CapabilitySet) => CapabilitySet,
): ReadonlyMap<CheckedFunction, CapabilitySet> {
  const lacking = new Map<CheckedFunction, CapabilitySet>();
  const pending = [...starts];
  for (const [checked, needs] of pending) {
    const known = lacking.get(checked) ?? NO_CAPABILITIES;
    const more = lacks(checked, needs) & ~known;
    if (!more) continue;
    lacking.set(checked, known | more);
    for (const caller of module.callersOf(checked)) pending.push([caller, more]);
  }
  return lacking;
}

/** A function of another file may need more than it declares. One of this file passes that on to its callers later. */
function mayNeedMore(checked: CheckedFunction): boolean {
  const { file } = checked.signature;
  return lacksDeclarations(checked) || checked.uses.some((use) => isFunctionUse(use) && use.callee.file !== file);
}
