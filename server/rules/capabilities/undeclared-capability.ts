import { type CapabilitySet, NO_CAPABILITIES } from "../../capabilities/capability-set";
import {
  directNeeds,
  findFunction,
  isFunctionUse,
  locateIn,
  locateName,
  nameOfUse,
  type PlacedFunction,
} from "../../language/call-graph";
import type { CheckedFunction, FunctionUse, Module, Signature, Use } from "../../language/module";
import { callersInFile } from "../../project/analysis/needs";
import { describeUse } from "../../project/analysis/why";
import type { Project } from "../../project/project";
import { listOf } from "../../project/wording";
import type { Finding, Fix, Related } from "../finding";
import type { Report, Rule } from "../rule";
import { declare } from "./annotation-edits";
import { mustStayPure } from "./framework";
import { misspeltIn } from "./misspelt";
import { itOrThem, showSet } from "./wording";

export const undeclaredCapability: Rule = {
  name: "undeclared-capability",
  summary: "A function uses a capability, or calls a function that declares one, without declaring it.",

  source(module: Module, project: Project): Report[] {
    const reports: Report[] = [];
    for (const checked of module.functions) {
      for (const use of checked.uses) {
        if (use.needs === NO_CAPABILITIES) continue;
        const missing = lacks(checked, use.needs);
        if (missing) reports.push(undeclared(project, { module, checked }, use, missing));
        if (isFunctionUse(use) && use.passedTo && use.needs & ~use.passedTo.declared) {
          reports.push(passedOn(project, { module, checked }, use, use.passedTo));
        }
      }
    }
    return reports;
  },

  fixTogether(findings: readonly Finding[], module: Module, project: Project): Fix | undefined {
    const errors = findings.filter(({ code }) => code === "E007");
    const items = new Set(errors.map(({ location }) => module.tree.itemAt(location.start)));
    const reported = module.functions.filter(({ item }) => items.has(item));
    return repairChain(project, module, new Map(reported.map((checked) => [checked, directNeeds(checked)])));
  },
};

function lacks(checked: CheckedFunction, needs: CapabilitySet): CapabilitySet {
  const missing = needs & ~checked.signature.declared;
  if (!missing || !checked.item.isHeaderWhole) return NO_CAPABILITIES;
  return missing & ~misspeltIn(checked.item.annotation?.names);
}

function undeclared(project: Project, owner: PlacedFunction, use: Use, missing: CapabilitySet): Report {
  const { module, checked } = owner;
  const them = itOrThem(missing);
  const wayOut = mustStayPure(module, checked)
    ? `In a framework app \`${checked.signature.name}\` must stay pure: let \`update\` return an effect record instead.`
    : `Add ${them} to the \`!{...}\` of \`${checked.signature.name}\`.`;
  return {
    severity: "error",
    code: "E007",
    denied: missing,
    location: locateIn(owner, use),
    fact: `\`${checked.signature.name}\` needs ${showSet(missing)} but does not declare ${them}.`,
    cause: causeOf(use, them),
    wayOut,
    related: [
      { location: locateName(owner), message: `\`${checked.signature.name}\` is declared here` },
      ...wayToOrigin(project, owner, use, missing),
    ],
    fixes: () => {
      const fix = repairChain(project, module, new Map([[checked, missing]]));
      return fix ? [fix] : [];
    },
  };
}

function causeOf(use: Use, them: string): string {
  const name = `\`${nameOfUse(use)}\``;
  switch (use.kind) {
    case "builtin":
      return `It calls ${name}, which needs ${them}.`;
    case "keyword":
      return `It uses ${name}, which needs ${them}.`;
    case "call":
      return `It calls ${name}, and a caller declares what its callees declare.`;
    case "value":
      return `It names ${name} as a value, which counts as calling it.`;
    case "spawned":
      return `It spawns ${name}, which counts as calling it.`;
  }
}

function passedOn(project: Project, owner: PlacedFunction, use: FunctionUse, receiver: Signature): Report {
  const missing = use.needs & ~receiver.declared;
  const placed = findFunction(receiver, owner.module, (file) => project.module(file));
  return {
    severity: "warning",
    location: locateIn(owner, use),
    fact: `\`${use.callee.name}\` needs ${showSet(missing)}, but is passed to \`${receiver.name}\`, which does not declare ${itOrThem(missing)}.`,
    cause: `If \`${receiver.name}\` calls it, the gateway denies the call.`,
    wayOut: `Add ${itOrThem(missing)} to the \`!{...}\` of \`${receiver.name}\`.`,
    related: placed ? [{ location: locateName(placed), message: `\`${receiver.name}\` is declared here` }] : [],
    fixes: () => {
      const isOwn = placed?.module === owner.module;
      const fix = isOwn && repairChain(project, owner.module, new Map([[placed.checked, missing]]));
      return fix ? [{ ...fix, kind: "choice" }] : [];
    },
  };
}

const MAX_RELATED_HOPS = 6;

function wayToOrigin(project: Project, owner: PlacedFunction, first: Use, wanted: CapabilitySet): Related[] {
  const related: Related[] = [];
  const seen = new Set<Signature>();
  let use: Use | undefined = first;
  while (use && isFunctionUse(use) && related.length < MAX_RELATED_HOPS) {
    const callee: PlacedFunction | undefined = findFunction(use.callee, owner.module, (file) => project.module(file));
    if (!callee) break;
    seen.add(use.callee);
    const { signature, item, uses } = callee.checked;
    use = uses.find((next) => next.needs & wanted && !(isFunctionUse(next) && seen.has(next.callee)));
    const hop = use
      ? describeUse(project, { owner: callee, use })
      : {
          label: `declares ${showSet(signature.declared & wanted)}`,
          location: locateIn(callee, item.annotation ?? item),
        };
    related.push({ location: hop.location, message: `\`${signature.name}\` ${hop.label}` });
  }
  return related;
}

/** Declares the capabilities in the functions and in their callers in the file, up to `update` and `view`. */
function repairChain(
  project: Project,
  module: Module,
  starts: ReadonlyMap<CheckedFunction, CapabilitySet>,
): Fix | undefined {
  const callers = callersInFile(project, module.file);
  const added = new Map<CheckedFunction, CapabilitySet>();
  const pending = [...starts];
  for (const [checked, needs] of pending) {
    const known = added.get(checked) ?? NO_CAPABILITIES;
    const more = lacks(checked, needs) & ~known;
    // An annotation would turn an empty body into a host function.
    if (!more || mustStayPure(module, checked) || checked.item.body?.statements.length === 0) continue;
    added.set(checked, known | more);
    for (const caller of callers.get(checked) ?? []) pending.push([caller, more]);
  }
  if (added.size === 0) return undefined;
  const all = [...added.values()].reduce((set, each) => set | each);
  const names = [...added.keys()].map(({ signature }) => signature.name);
  const where = names.length > 3 ? `\`${names[0]}\` and ${names.length - 1} more functions` : listOf(names, "and");
  return {
    title: `Declare ${showSet(all)} in ${where}`,
    kind: "safe",
    edits: [...added].map(([checked, set]) => declare(project, module, checked, set)),
  };
}
