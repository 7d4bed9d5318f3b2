import { isName, KEYWORDS } from "../../../grammar/notation";
import { type FileId, inFile } from "../../language/location";
import type { Referent } from "../../language/module";
import { isInside, nameOf } from "../../project/paths";
import type { Project } from "../../project/project";
import { renameMemberInAnswers, renameParameterInAnswers } from "../json/demo-answers";
import { type Refusal, type RenameTarget, type Renaming, refuse } from "../results";
import { searchedFolders, searchedPathOf } from "../search";
import { declarationOf } from "./declarations";
import { type Mention, ownersIn, withCounterparts } from "./mentions";
import { locationIn, type NameAtCursor, nameAt } from "./names";
import { findConflict } from "./rename-conflicts";
import { isParameterOfMain } from "./step-inputs";

export function prepareRename(project: Project, file: FileId, offset: number): RenameTarget {
  const target = targetAt(project, file, offset);
  return "reason" in target ? target : { kind: "name", span: inFile(target.name, target.base), text: target.name.text };
}

/** Either the program means the same afterwards, its JSON keys and columns aside, or the rename is refused. */
export function rename(project: Project, opened: FileId, offset: number, newName: string): Renaming {
  const file = searchedPathOf(project, opened);
  const target = targetAt(project, file, offset);
  if ("reason" in target) return target;
  if (newName === target.name.text) return { kind: "edits", edits: [] };
  if (KEYWORDS.has(newName)) return refuse(`\`${newName}\` is a keyword.`);
  if (!isName(newName)) {
    return refuse(`\`${newName}\` is not a name. Use ASCII letters, digits and \`_\`, and do not start with a digit.`);
  }

  const renamed = withCounterparts(project, target.referent, target);
  const owners = renamed.flatMap(ownersIn);
  const builtIn = owners.find((owner) => owner.file === undefined);
  if (builtIn)
    return refuse(`\`${target.name.text}\` is taken from the built-in type \`${builtIn.name}\` in another step.`);
  const mentions = renamed.flatMap((each) => each.mentions);
  const files = new Set(mentions.map(({ module }) => module.file));
  const foreign = [...files].find((each) => !mayEdit(project, file, each));
  if (foreign) return refuseForeign(project, target, foreign);

  const inSource = mentions.map((mention) => ({ ...locationIn(mention, mention.name), text: newName }));
  for (const [index, each] of renamed.entries()) {
    const own = index === 0 ? target : { ...(each.mentions[0] as Mention), referent: each.referent };
    const conflict = findConflict({ project, target: own, newName, edits: inSource, ...each });
    if (conflict) return refuse(conflict);
  }
  const { text } = target.name;
  const edits = [
    ...inSource,
    ...(owners.length > 0 ? renameMemberInAnswers(project, file, owners, text, newName) : []),
    ...(isParameterOfMain(target) ? renameParameterInAnswers(project, [file], text, newName) : []),
  ];
  return { kind: "edits", edits: edits.map((edit) => (edit.file === file ? { ...edit, file: opened } : edit)) };
}

function targetAt(project: Project, file: FileId, offset: number): (NameAtCursor & { referent: Referent }) | Refusal {
  const module = project.module(file);
  const at = module && nameAt(module, offset);
  if (!at) return refuse("Only a function, a type, a field, a variant, a variable or a package can be renamed.");
  const { referent, name } = at;
  const declaration = referent && declarationOf(project, referent, at);
  if (!referent || !declaration) return refuse(`\`${name.text}\` is not declared in this project.`);
  if (referent.kind === "local" && referent.origin === "result") {
    return refuse("`result` is the language's own name for the value that the function returns.");
  }
  const [use] = referent.kind === "function" && name.text === "main" ? project.stepsUsing(file) : [];
  if (use) return refuse(`Step \`${use.step.id}\` starts at \`main\`, so it must keep that name.`);
  if (!mayEdit(project, file, declaration.module.file)) return refuseForeign(project, at, declaration.module.file);
  return { ...at, referent };
}

/** A dependency outside the project has other users, which no search from here would find. */
function mayEdit(project: Project, from: FileId, file: FileId): boolean {
  if (file === from) return true;
  return searchedFolders(project, from).some((folder) => isInside(file, folder)) && !project.isSkipped(file);
}

function refuseForeign(project: Project, { name }: NameAtCursor, file: FileId): Refusal {
  const owner = project.packageOf(file)?.name ?? nameOf(file);
  return refuse(`\`${name.text}\` also belongs to \`${owner}\`, which is outside the project or excluded from it.`);
}
