import type { Item, Name } from "../../../grammar/ast";
import { RESERVED_TYPE_NAMES } from "../../language/declarations/item-context";
import { type CheckedType, locate, type Module } from "../../language/module";
import type { Report, Rule } from "../rule";
import { listed, reportProblems, type Wordings } from "./site";

export const duplicateDeclaration: Rule = {
  name: "duplicate-declaration",
  summary: "A name that is declared twice, or used where two imports offer it.",
  isFatal: true,
  source: (module, project) => [...repeatedItems(module), ...reportProblems(module, project, WORDINGS)],
};

const WORDINGS: Wordings = {
  repeated: ({ what, first }, site) => ({
    fact: `The ${what} \`${first.text}\` appears twice.`,
    wayOut: "Rename or remove one of them.",
    related: [site.related(first, `\`${first.text}\` first appears here.`)],
  }),
  ambiguous: ({ what, name, files }, site) => ({
    fact: `The ${what} \`${name}\` is ambiguous: ${listed(files.map((file) => site.showPath(file)))} each declare one.`,
    wayOut: "Import only one of them, or declare your own, which wins over both.",
    related: files.flatMap((file) => {
      if (what === "function") return site.functionDeclaration({ file, name });
      const type = site.moduleOf(file)?.typeNamed(name)?.type;
      return type ? site.typeDeclaration(type) : [];
    }),
  }),
};

type NamedItem = Item & { readonly name: Name | undefined };

function repeatedItems(module: Module): Report[] {
  const reports: Report[] = [];
  const compare = (item: NamedItem, first: NamedItem | undefined, what: string): void => {
    if (first === item || !item.name || !first?.name) return;
    reports.push({
      severity: "error",
      location: locate(module, item, item.name),
      fact: `This file already has a ${what} named \`${item.name.text}\`.`,
      wayOut: "Rename or remove one of them.",
      related: [
        { location: locate(module, first, first.name), message: `\`${first.name.text}\` is first declared here.` },
      ],
    });
  };
  for (const { item, signature } of module.repeatedFunctions)
    compare(item, module.functionNamed(signature.name)?.item, "function");
  for (const checked of module.repeatedTypes) {
    if (!isReserved(checked)) compare(checked.item, module.typeNamed(checked.type.name)?.item, "type");
  }
  for (const { item, type } of module.typesWhere(isReserved)) {
    reports.push({
      severity: "error",
      location: locate(module, item, item.name ?? item),
      fact: `\`${type.name}\` is a built-in type.`,
      wayOut: "Give this one another name.",
    });
  }
  return reports;
}

function isReserved({ item, type }: CheckedType): boolean {
  return item.name !== undefined && RESERVED_TYPE_NAMES.has(type.name);
}
