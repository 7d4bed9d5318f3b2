import type { Item, Name, SourceTree } from "../../../grammar/ast";
import { parse } from "../../../grammar/parse";
import { tokenize } from "../../../grammar/tokens";
import { walk } from "../../../grammar/walk";
import { findBuiltin } from "../../language/builtins";
import { checkModule } from "../../language/check-module";
import { isTestFile, overlaps, touches } from "../../language/location";
import { importedModules, type Local, type Module, type Referent } from "../../language/module";
import {
  BUILTIN_RECORDS,
  type DeclaredType,
  type EnumType,
  GENERIC_TYPES,
  PLAIN_TYPES,
  sameDeclaration,
} from "../../language/types";
import type { Project } from "../../project/project";
import { showLine } from "../../project/project";
import { applyEdits, type TextEdit } from "../../project/text-edit";
import { modulesMentioning } from "../search";
import type { Mention } from "./mentions";
import { isFunction, type NameAtCursor, namesWrittenIn, type PlacedItem, placedFunctionAt } from "./names";

interface Proposal {
  readonly project: Project;
  readonly target: NameAtCursor;
  readonly referent: Referent;
  readonly newName: string;
  readonly mentions: readonly Mention[];
  readonly edits: readonly TextEdit[];
}

/** Why the rename would change what the program means, as a sentence. */
export function findConflict(proposal: Proposal): string | undefined {
  return skippedUse(proposal) ?? changedParse(proposal) ?? takenName(proposal);
}

/** It would keep the old name, and the user would find out only after repairing the syntax. */
function skippedUse(proposal: Proposal): string | undefined {
  const { project, target, referent, mentions } = proposal;
  const { text } = target.name;
  const users = new Set(mentions.map(({ module }) => module));
  const isLocal = referent.kind === "local";
  for (const module of isLocal ? users : modulesMentioning(project, target.module, [text])) {
    if (!users.has(module) && !importedModules(module).some((each) => users.has(each))) continue;
    for (const item of isLocal ? [target.checked.item] : module.tree.items) {
      const offset = skippedUseIn(module, item, text);
      if (offset === undefined) continue;
      return `A syntax error hides what the \`${text}\` at ${placeOf(proposal, module, offset)} means. Repair it first.`;
    }
  }
  return undefined;
}

function takenName(proposal: Proposal): string | undefined {
  const { referent, newName } = proposal;
  const isValue = referent.kind === "local" || referent.kind === "function";
  if (isValue && findBuiltin(newName, proposal.mentions.find(({ module }) => isTestFile(module.file))?.module.file))
    return `\`${newName}\` is the name of a builtin.`;
  switch (referent.kind) {
    case "local":
      return repeatedParameter(proposal, referent) ?? changedBinding(proposal);
    case "function":
      return unimportableMain(proposal) ?? clash(proposal, "function") ?? capturedCall(proposal);
    case "type":
      if ([PLAIN_TYPES, GENERIC_TYPES, BUILTIN_RECORDS].some((types) => types.has(newName)) || newName === "Fn") {
        return `\`${newName}\` is a built-in type.`;
      }
      return clash(proposal, "type");
    case "field":
      return takenMember(referent.record, "field", newName);
    case "variant":
      return takenMember(referent.enum, "variant", newName) ?? undecidedMessage(proposal, referent.enum);
    case "builtin":
      return undefined;
  }
}

function takenMember(owner: DeclaredType, what: string, name: string): string | undefined {
  return owner.positions.has(name) ? `\`${owner.name}\` already has a ${what} \`${name}\`.` : undefined;
}

/** Any file that sees the renamed item and also a namesake, of its own or from an import. */
function clash({ project, target, newName, mentions }: Proposal, what: "function" | "type"): string | undefined {
  const declaring = new Set(mentions.filter(({ role }) => role === "declaration").map(({ module }) => module.file));
  for (const module of modulesMentioning(project, target.module, ["import", target.name.text])) {
    const sees = newName === "main" ? [module, module.subject ?? []].flat() : [module, ...importedModules(module)];
    if (!sees.some(({ file }) => declaring.has(file))) continue;
    for (const owner of sees) {
      const namesake = what === "function" ? owner.functionNamed(newName) : owner.typeNamed(newName);
      const place =
        namesake && placeOf({ project, target }, owner, owner.tree.offsetOf(namesake.item) + namesake.item.start);
      if (place) return `There is already a ${what} \`${newName}\`, at ${place}.`;
    }
  }
  return undefined;
}

/** A bare variant in a pattern can be all that tells the type of a `receive`, and then only one enum may have it. */
function undecidedMessage(proposal: Proposal, owner: EnumType): string | undefined {
  const { project, target, newName } = proposal;
  for (const module of modulesMentioning(project, target.module, ["receive"])) {
    const [rival] = module.scope.enumsWith(newName);
    const seen = module.scope.types.get(owner.name);
    if (!rival || !seen || !sameDeclaration(seen, owner)) continue;
    for (const { item } of module.functions) {
      let receives = false;
      let bare: Name | undefined;
      walk(item, (node) => {
        receives ||= node.kind === "receive";
        if (node.kind !== "variant-pattern" || node.enumName) return;
        if (node.name?.text === newName || node.name?.text === target.name.text) bare ??= node.name;
      });
      const place = receives && bare && placeOf(proposal, module, module.tree.offsetOf(item) + bare.start);
      if (place)
        return `\`${rival.name}\` also has a variant \`${newName}\`. Write the enum's name in the pattern at ${place} first.`;
    }
  }
  return undefined;
}

function unimportableMain(proposal: Proposal): string | undefined {
  const { referent, newName, mentions } = proposal;
  if (newName !== "main" || referent.kind !== "function") return undefined;
  const importer = mentions.find(
    ({ module }) => ![module.file, module.subject?.file].includes(referent.signature.file),
  );
  return (
    importer && `An import does not bring \`main\`, so the use at ${placeOfMention(proposal, importer)} would break.`
  );
}

/** An `ensures` also sees variables of the body, so in a header every variable counts. */
function capturedCall(proposal: Proposal): string | undefined {
  const functions = [...new Set(proposal.mentions.map(({ checked }) => checked))].filter(isFunction);
  const namesakes = new Map(
    functions.map((each) => [each, each.locals.filter(({ name }) => name.text === proposal.newName)]),
  );
  const captured = proposal.mentions.find(({ checked, name, role }) => {
    if (role === "declaration" || !isFunction(checked)) return false;
    const isInHeader = name.start < (checked.item.body?.start ?? checked.item.end);
    return namesakes.get(checked)?.some(({ visible }) => isInHeader || touches(visible, name.start));
  });
  return (
    captured &&
    `At ${placeOfMention(proposal, captured)} there is a variable \`${proposal.newName}\` that would hide it.`
  );
}

function repeatedParameter({ target, newName }: Proposal, local: Local): string | undefined {
  const { item } = target.checked;
  if (local.origin !== "parameter" || item.kind !== "function") return undefined;
  const isTaken = item.parameters.some(({ name }) => name.text === newName);
  return isTaken ? `There is already a parameter \`${newName}\`.` : undefined;
}

/** Checks the function again as it would be, and so needs no second copy of the rules of scope. */
function changedBinding(proposal: Proposal): string | undefined {
  const { target, edits, newName } = proposal;
  const { file, tree, imports } = target.module;
  const renamed = checkModule(
    file,
    parse(applyEdits(tree.text, edits), tree),
    imports,
    target.module,
    target.module.subject,
  );
  const after = placedFunctionAt(renamed, target.base + target.checked.item.start);
  const bindings = after ? bindingsIn(after) : [];
  const changed = bindingsIn(target).findIndex((binding, index) => binding !== bindings[index]);
  const written = namesWrittenIn(target.checked.item)[changed];
  if (!written) return undefined;
  const place = placeOfMention(proposal, { ...target, ...written });
  return written.name.text === newName
    ? `The \`${newName}\` at ${place} would then mean this variable.`
    : `At ${place}, \`${newName}\` already means something else.`;
}

/** For each name, the local that it means, if any. */
function bindingsIn({ checked }: PlacedItem): (number | undefined)[] {
  return namesWrittenIn(checked.item).map(({ name }) => {
    const referent = checked.referentOf(name);
    return referent?.kind === "local" ? referent.index : undefined;
  });
}

/** The parser tells records from blocks, and variants from variables, by the first letter. */
function changedParse({ target, newName, mentions, edits }: Proposal): string | undefined {
  const isCapitalized = /^[A-Z]/.test(newName);
  if (isCapitalized === /^[A-Z]/.test(target.name.text)) return undefined;
  const editsOf = new Map(mentions.map(({ module }) => [module.file, { tree: module.tree, own: [] as TextEdit[] }]));
  for (const edit of edits) editsOf.get(edit.file)?.own.push(edit);
  for (const { tree, own } of editsOf.values()) {
    const renamed = parse(applyEdits(tree.text, own), tree);
    if (shapeOf(renamed) === shapeOf(tree) && countProblems(renamed) <= countProblems(tree)) continue;
    return isCapitalized
      ? `\`${newName}\` starts with a capital letter, so in a pattern it would be read as a variant, and before \`{\` as a record.`
      : `\`${newName}\` must start with a capital letter, since it is used to build a record or as a variant in a pattern.`;
  }
  return undefined;
}

function shapeOf(tree: SourceTree): string {
  const kinds: string[] = [];
  for (const item of tree.items) walk(item, ({ kind }) => kinds.push(kind));
  return kinds.join();
}

function countProblems(tree: SourceTree): number {
  return tree.items.reduce((count, { problems }) => count + problems.length, 0);
}

function placeOfMention(proposal: Proposal, { module, base, name }: Mention): string {
  return placeOf(proposal, module, base + name.start);
}

function placeOf({ project, target }: Pick<Proposal, "project" | "target">, { file }: Module, offset: number): string {
  return showLine(project, project.rootOf(target.module.file), { file, start: offset });
}

/** The file's offset of the first place where the item spells the name in text that the parser had to skip. */
function skippedUseIn({ tree }: Module, item: Item, name: string): number | undefined {
  if (item.problems.length === 0 || item.kind === "import") return undefined;
  const base = tree.offsetOf(item);
  const next = tree.items[tree.items.indexOf(item) + 1];
  const parsed = new Set(namesWrittenIn(item).map((written) => written.name.start));
  const annotation = item.kind === "function" ? item.annotation : undefined;
  const skipped = tokenize(tree.text.slice(base, next && tree.offsetOf(next))).find(
    (token) => token.text === name && !parsed.has(token.start) && !(annotation && overlaps(annotation, token)),
  );
  return skipped && base + skipped.start;
}
