import type { FileSpan } from "../../../grammar/ast";
import { type FileId, inFile, type Location } from "../../language/location";
import type { Referent } from "../../language/module";
import { declaredTypesIn, type Type } from "../../language/types";
import type { Project } from "../../project/project";
import type { Definition } from "../results";
import { type Declaration, declarationOf, topLevelDeclarationOf } from "./declarations";
import { importAt } from "./imports";
import { locationIn, nameAt } from "./names";
import { stepInputAt } from "./step-inputs";

export function definitions(project: Project, file: FileId, offset: number): Definition[] {
  const module = project.module(file);
  if (!module) return [];

  const imported = importAt(project, module, offset);
  if (imported)
    return imported.library.modules.map((each) => atLocation(imported.span, { file: each, start: 0, end: 0 }));

  const input = stepInputAt(project, module, offset);
  if (input) {
    const steps = new Set(input.inputs.map(({ source }) => source));
    return [...steps].map(({ idLocation }) => atLocation(input.span, idLocation));
  }

  const at = nameAt(module, offset);
  return at?.referent ? atDeclaration(inFile(at.name, at.base), declarationOf(project, at.referent, at)) : [];
}

/** The records and enums in the type of what the cursor is on. */
export function typeDefinitions(project: Project, file: FileId, offset: number): Definition[] {
  const module = project.module(file);
  const at = module && nameAt(module, offset);
  const type = at?.referent && typeOfReferent(at.referent);
  if (!at || !type) return [];
  return declaredTypesIn(type).flatMap((each) =>
    atDeclaration(inFile(at.name, at.base), topLevelDeclarationOf(project, { kind: "type", type: each })),
  );
}

function typeOfReferent(referent: Referent): Type | undefined {
  switch (referent.kind) {
    case "local":
    case "type":
      return referent.type;
    case "function":
      return referent.signature.result;
    case "field":
      return referent.record.fields[referent.index]?.type;
    case "variant":
      return referent.enum;
    case "builtin":
      return undefined;
  }
}

function atDeclaration(origin: FileSpan, declaration: Declaration | undefined): Definition[] {
  if (!declaration) return [];
  const { base, whole, name } = declaration;
  return [{ origin, location: locationIn(declaration, whole), name: inFile(name, base) }];
}

function atLocation(origin: FileSpan, { file, start, end }: Location): Definition {
  return { origin, location: { file, start, end }, name: { start, end } };
}
