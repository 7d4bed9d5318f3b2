import { findCapability } from "../../capabilities/capabilities";
import { type CapabilitySet, hasCapability, NO_CAPABILITIES, setOf } from "../../capabilities/capability-set";
import { holdsFunction } from "../../language/data-types";
import { ownCallee } from "../../language/flow/call-graph";
import type { FileId } from "../../language/location";
import { type CheckedFunction, isFunctionUse, locate, type Module, type Use } from "../../language/module";
import { needsOfMain, needsOfUse, sourceOf } from "../../project/analysis/needs";
import { importedRequirements } from "../../project/analysis/package-capabilities";
import { programOfMain } from "../../project/analysis/programs";
import { removeMember } from "../../project/json/edits";
import type { Project } from "../../project/project";
import type { Workflow } from "../../project/workflows/workflow";
import { counted } from "../../protocol/text";
import type { Finding, Fix } from "../finding";
import type { Report, Rule } from "../rule";
import { undeclare } from "./annotation-edits";
import { effectRecordsIn, mustStayPure } from "./framework";
import { hasUnknownName } from "./unknown-capability";
import { showSet } from "./wording";

export const unusedCapability: Rule = {
  name: "unused-capability",
  summary: "A function declares, or a step lists, a capability that it does not need.",
  givesOnlyHints: true,

  source(module: Module, project: Project): Report[] {
    const reports: Report[] = [];
    for (const checked of module.functionsWhere(mayHaveUnused)) {
      if (mustStayPure(module, checked)) continue;
      const unused = unusedBy(project, checked);
      if (!unused) continue;
      for (const written of checked.item.annotation?.names ?? []) {
        const name = findCapability(written.text)?.name;
        if (!name || !hasCapability(unused, name)) continue;
        reports.push({
          severity: "hint",
          isUnnecessary: true,
          location: locate(module, checked.item, written),
          fact: `\`${checked.signature.name}\` declares \`${name}\` but nothing in it needs it.`,
          wayOut: "Remove it.",
          fixes: () => {
            const fix = removeAlongChain(project, module, new Map([[checked, setOf(name)]]));
            return fix ? [fix] : [];
          },
        });
      }
    }
    return reports;
  },

  *workflow(workflow: Workflow, project: Project): Iterable<Report> {
    for (const step of workflow.steps) {
      const source = sourceOf(step);
      const unused = source ? unusedOfList(project, source, step.listed) : NO_CAPABILITIES;
      for (const { capability, location, node } of step.capabilities) {
        if (!capability || !hasCapability(unused, capability)) continue;
        yield {
          severity: "hint",
          isUnnecessary: true,
          location,
          concerns: [{ workflow: workflow.file, step: step.id }],
          fact: `Step \`${step.id}\` lists \`${capability}\` but its code does not need it.`,
          wayOut: "Remove it.",
          fixes: () => [
            {
              title: `Remove \`${capability}\` from step \`${step.id}\``,
              kind: "safe",
              edits: [removeMember(workflow.json, node)],
            },
          ],
        };
      }
    }
  },

  fixTogether(findings: readonly Finding[], module: Module, project: Project): Fix | undefined {
    const items = new Set(findings.map(({ location }) => module.tree.itemAt(location.start)));
    const reported = module.functions.filter(({ item }) => items.has(item));
    return removeAlongChain(project, module, new Map(reported.map((checked) => [checked, unusedBy(project, checked)])));
  },
};

/** An empty body is a host function, or on its way to be one. A function value, called or taken, may need anything that is declared. */
function isJudgeable(checked: CheckedFunction): boolean {
  if (checked.signature.declared === NO_CAPABILITIES || checked.mayHaveHiddenUses || checked.callsValues) return false;
  if (checked.signature.parameters.some(({ type }) => holdsFunction(type))) return false;
  return Boolean(checked.item.body?.statements.length);
}

function unusedBy(project: Project, checked: CheckedFunction): CapabilitySet {
  return leftUnused(checked, (use) => needsOfUse(project, use));
}

/** A callee needs at least what it declares, so its header is enough to clear most functions. */
function mayHaveUnused(checked: CheckedFunction): boolean {
  return isJudgeable(checked) && leftUnused(checked, ({ needs }) => needs) !== NO_CAPABILITIES;
}

function leftUnused({ signature, uses }: CheckedFunction, needsOf: (use: Use) => CapabilitySet): CapabilitySet {
  let unused = signature.declared;
  for (const use of uses) if (!isFunctionUse(use) || use.callee !== signature) unused &= ~needsOf(use);
  return unused;
}

function unusedOfList(project: Project, source: FileId, listed: CapabilitySet): CapabilitySet {
  let unused = listed & ~needsOfMain(project, source);
  if (unused) for (const { required } of importedRequirements(project, source)) unused &= ~required;
  const reached = unused ? programOfMain(project, source).functions : [];
  const isUnclear = (checked: CheckedFunction): boolean => checked.mayHaveHiddenUses || hasUnknownName(checked);
  if (reached.length === 0 || reached.some(({ checked }) => isUnclear(checked))) return NO_CAPABILITIES;
  const effects = reached.flatMap(({ checked }) => effectRecordsIn(checked));
  return unused & ~setOf(...new Set(effects.flatMap(({ capability }) => capability ?? [])));
}

/** Takes the capabilities from the functions, and from each caller in the file that needed them for these alone. */
function removeAlongChain(
  project: Project,
  module: Module,
  starts: ReadonlyMap<CheckedFunction, CapabilitySet>,
): Fix | undefined {
  const removed = new Map<CheckedFunction, CapabilitySet>();
  const pending = new Set<CheckedFunction>();
  const remove = (checked: CheckedFunction, set: CapabilitySet): void => {
    const known = removed.get(checked) ?? NO_CAPABILITIES;
    if (!(set & ~known) || !undeclare(module, checked, set)) return;
    removed.set(checked, known | set);
    for (const caller of module.callersOf(checked)) pending.add(caller);
  };
  for (const [checked, set] of starts) remove(checked, set);
  const all = [...removed.values()].reduce((set, each) => set | each, NO_CAPABILITIES);
  for (const caller of pending) {
    pending.delete(caller);
    if (!isJudgeable(caller) || mustStayPure(module, caller)) continue;
    let needed = NO_CAPABILITIES;
    for (const use of caller.uses) {
      const callee = ownCallee(module, use);
      if (callee !== caller) needed |= needsOfUse(project, use) & ~((callee && removed.get(callee)) ?? NO_CAPABILITIES);
    }
    remove(caller, all & caller.signature.declared & ~needed & ~unusedBy(project, caller));
  }
  const [first] = removed.keys();
  if (!first) return undefined;
  const others = removed.size > 1 ? ` and ${counted(removed.size - 1, "more function")}` : "";
  return {
    title: `Remove ${showSet(all)} from \`${first.signature.name}\`${others}`,
    kind: "safe",
    edits: [...removed].flatMap(([checked, set]) => undeclare(module, checked, set) ?? []),
  };
}
