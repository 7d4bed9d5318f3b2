// Edits that give a step's `main` a parameter for an earlier step's result, with the types that it needs.
import type { FunctionItem } from "../../../grammar/ast";
import { findMisfit } from "../../language/data-types";
import { locate, type Module } from "../../language/module";
import { showType } from "../../language/show";
import { type DeclaredType, declaredTypesIn, membersOf, type Type } from "../../language/types";
import { offeredTypeOf } from "../../project/analysis/step-parameters";
import type { Project } from "../../project/project";
import type { TextEdit } from "../../project/text-edit";
import type { Fix } from "../finding";

/** For a name that `main` uses without declaring it, if that is an input of a step that runs the file. */
export function addParameterFix(project: Project, module: Module, main: FunctionItem, name: string): Fix | undefined {
  const sources = project
    .stepsUsing(module.file)
    .flatMap(({ workflow, step }) => workflow.inputSource(step, name) ?? []);
  const type = sources[0] && offeredTypeOf(project, sources[0]);
  if (!type || type.kind === "unknown" || !main.name) return undefined;
  const slot = `${name}: ${showType(type)}`;
  const last = main.parameters.at(-1);
  const { end } = locate(module, main, last ?? main.name);
  const start = last ? end : module.tree.text.indexOf("(", end) + 1;
  const parameter = { file: module.file, start, end: start, text: last ? `, ${slot}` : slot };
  return {
    title: `Add the parameter \`${slot}\` for the step's input`,
    kind: "choice",
    edits: [...declarationEdits(project, module, main, type), parameter],
  };
}

/**
 * Makes another step's type mean the same in this file, so that `showType` of it can be written here. A declaration that
 * fits already stays as it is, one that does not is replaced, and a missing one is put before `main`.
 */
export function declarationEdits(project: Project, module: Module, main: FunctionItem, type: Type): TextEdit[] {
  const { file, tree } = module;
  const { lineEnd } = project.text(file);
  const edits: TextEdit[] = [];
  const added: string[] = [];
  const wanted = new Map(declaredTypesIn(type).map((each) => [each.name, each]));
  for (const given of wanted.values()) {
    const own = module.scope.types.get(given.name);
    if (own ? !findMisfit(given, own) : given.file === undefined) continue;
    const text = declarationOf(given).replaceAll("\n", lineEnd);
    const item = module.typeNamed(given.name)?.item;
    if (item) edits.push({ ...locate(module, item, item), text: `${item.exported ? "export " : ""}${text}` });
    else added.push(text + lineEnd + lineEnd);
    for (const inner of membersOf(given).flatMap((member) => (member.type ? declaredTypesIn(member.type) : []))) {
      if (!wanted.has(inner.name)) wanted.set(inner.name, inner);
    }
  }
  const start = tree.offsetOf(main);
  return added.length > 0 ? [...edits, { file, start, end: start, text: added.join("") }] : edits;
}

function declarationOf(type: DeclaredType): string {
  const head = `${type.kind === "record" ? "type" : "enum"} ${type.name}`;
  const members = membersOf(type).map(({ name, type: part }) => {
    if (!part) return name;
    return type.kind === "record" ? `${name}: ${showType(part)}` : `${name}(${showType(part)})`;
  });
  return `${head} {\n${members.map((member) => `    ${member},\n`).join("")}}`;
}
