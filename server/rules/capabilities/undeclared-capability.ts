import { type CapabilitySet, NO_CAPABILITIES, namesIn } from "../../capabilities/capability-set";
import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import {
  type CheckedFunction,
  directNeeds,
  importedModules,
  lacksDeclarations,
  locateIn,
  locateName,
  type Module,
  nameOfUse,
  type PlacedFunction,
  type Use,
} from "../../language/module";
import { spreadToCallers } from "../../project/analysis/needs";
import { programOfFile } from "../../project/analysis/programs";
import { anyRunner, runnersReaching, type SourceUsers } from "../../project/analysis/source-users";
import { routeFromUse } from "../../project/analysis/why";
import { type Project, perProject } from "../../project/project";
import { quotedList } from "../../protocol/text";
import type { Finding, Fix } from "../finding";
import type { Report, Rule } from "../rule";
import { declare } from "./annotation-edits";
import { mustStayPure } from "./framework";
import { asRelated } from "./origins";
import { mayPassFunctions, namesNeedyValue, type PassedFunction, passedFunctionsIn } from "./passed-functions";
import { itOrThem, misspeltIn, showSet } from "./wording";

export const undeclaredCapability: Rule = {
  name: "undeclared-capability",
  summary: "A function uses a capability, or calls a function that declares one, without declaring it.",

  source(module: Module, project: Project, users: SourceUsers): Report[] {
    const reports: Report[] = [];
    for (const checked of module.functionsWhere(lacksDeclarations)) {
      for (const use of checked.uses) {
        if (use.needs === NO_CAPABILITIES) continue;
        const missing = lacks(checked, use.needs);
        if (missing) reports.push(undeclared(project, { module, checked }, use, missing));
      }
    }
    return module.functionsWhere(mayPassFunctions).length > 0
      ? [...reports, ...passedOnIn(project, users, module)]
      : reports;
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
      ...namesIn(missing)
        .slice(0, 1)
        .flatMap((name) => asRelated(routeFromUse(project, { owner, use }, name).slice(1))),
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

/** A library's function may be handed one by the steps and the programs that import it. */
function passedOnIn(project: Project, users: SourceUsers, module: Module): Report[] {
  const importers = new Set(runnersReaching(project, users, module, anyRunner).map(({ source }) => source));
  const found = new Map<string, PassedFunction>();
  for (const file of importers.add(module.file)) {
    for (const each of passedByFile(project, file).get(module.file) ?? []) {
      const key = `${each.location.start} ${nameOf(each.receiver)}`;
      const first = found.get(key) ?? each;
      found.set(key, { ...first, missing: first.missing | each.missing });
    }
  }
  return [...found.values()].map((each) => passedOn(project, module, each));
}

const passedByFile = perProject((project, file: FileId) => {
  const byFile = new Map<FileId, PassedFunction[]>();
  const passed = mayNameNeedyValue(project, file) ? passedFunctionsIn(programOfFile(project, file)) : [];
  for (const each of passed) addTo(byFile, each.location.file, each);
  return byFile;
});

/** Most function values need nothing, which spares linking the file's whole program after each edit. */
const mayNameNeedyValue: (project: Project, file: FileId) => boolean = perProject((project, file) => {
  const module = project.module(file);
  if (!module) return false;
  return (
    module.functionsWhere(namesNeedyValue).length > 0 ||
    importedModules(module).some((imported) => mayNameNeedyValue(project, imported.file))
  );
});

function nameOf(receiver: PassedFunction["receiver"]): string {
  return typeof receiver === "string" ? receiver : receiver.checked.signature.name;
}

function passedOn(project: Project, module: Module, { location, passed, receiver, missing }: PassedFunction): Report {
  const [name, them] = [nameOf(receiver), itOrThem(missing)];
  const placed = typeof receiver === "string" ? undefined : receiver;
  const needy = `\`${passed.checked.signature.name}\``;
  const needs = showSet(missing & passed.checked.signature.declared);
  return {
    severity: "warning",
    location,
    fact: `${needy} needs ${needs}, but is passed to \`${name}\`, which does not declare ${them}.`,
    cause: `If \`${name}\` calls it, the gateway denies the call.`,
    wayOut: placed
      ? `Add ${showSet(missing)} to the \`!{...}\` of \`${name}\`.`
      : "Pass a function that needs nothing.",
    related: [
      ...(placed ? [{ location: locateName(placed), message: `\`${name}\` is declared here` }] : []),
      { location: locateName(passed), message: `${needy} is declared here` },
    ],
    fixes: () => {
      const fix = placed?.module === module && repairChain(project, module, new Map([[placed.checked, missing]]));
      return fix ? [{ ...fix, kind: "choice" }] : [];
    },
  };
}

/** Declares the capabilities in the functions and in their callers in the file, up to `update` and `view`. */
function repairChain(
  project: Project,
  module: Module,
  starts: ReadonlyMap<CheckedFunction, CapabilitySet>,
): Fix | undefined {
  // An annotation would turn an empty body into a host function.
  const added = spreadToCallers(module, starts, (checked, needs) =>
    mustStayPure(module, checked) || checked.item.body?.statements.length === 0
      ? NO_CAPABILITIES
      : lacks(checked, needs),
  );
  if (added.size === 0) return undefined;
  const all = [...added.values()].reduce((set, each) => set | each);
  const names = [...added.keys()].map(({ signature }) => signature.name);
  const where = names.length > 3 ? `\`${names[0]}\` and ${names.length - 1} more functions` : quotedList(names, "and");
  return {
    title: `Declare ${showSet(all)} in ${where}`,
    kind: "safe",
    edits: [...added].map(([checked, set]) => declare(project, module, checked, set)),
  };
}
