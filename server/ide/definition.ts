import type { FileSpan } from "../../grammar/ast";
import { type FileId, inFile, type Location } from "../language/location";
import { locateIn, locateName, mainOf, type PlacedFunction, type Referent } from "../language/module";
import { declaredTypesIn, type Type } from "../language/types";
import { sourceOf } from "../project/analysis/needs";
import type { Project } from "../project/project";
import { dependencyNamedBy, functionNamedBy, meaningfulNameAt, pathNamedBy } from "./json/names";
import { stepNamesAt } from "./json/step-names";
import { importAt } from "./packages";
import type { Definition } from "./results";
import { type Declaration, declarationOf, topLevelDeclarationOf } from "./source/declarations";
import { locationIn, nameAt } from "./source/names";
import { parameterInputs, stepInputAt } from "./source/step-inputs";

export function definitions(project: Project, file: FileId, offset: number): Definition[] {
  const inSource = project.roleOf(file) === "source" ? sourceDefinitions(project, file, offset) : [];
  return inSource.length > 0 ? inSource : jsonDefinitions(project, file, offset);
}

function sourceDefinitions(project: Project, file: FileId, offset: number): Definition[] {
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
  // From its declaration, a parameter of `main` leads on to the step that gives it.
  const givers = new Set(at?.role === "declaration" ? parameterInputs(project, at).map(({ source }) => source) : []);
  if (at && givers.size > 0) {
    const origin = inFile(at.name, at.base);
    return [...givers].map((step) => atMain(project, origin, sourceOf(step)) ?? atLocation(origin, step.idLocation));
  }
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

/** Leads to a step, to its source, to a dependency's manifest, or to any other file that a JSON file names. */
function jsonDefinitions(project: Project, file: FileId, offset: number): Definition[] {
  const steps = stepNamesAt(project, file, offset);
  if (steps.length > 0) return steps.map(({ origin, declaration }) => atLocation(origin, declaration.location));
  const name = project.roleOf(file) === "source" ? undefined : meaningfulNameAt(project, file, offset);
  if (!name) return [];

  const manifest = dependencyNamedBy(project, name)?.manifest;
  if (manifest) return [atLocation(name.location, manifest.nameLocation)];
  const trusted = functionNamedBy(project, name);
  if (trusted) return [atFunction(name.location, trusted)];
  const target = pathNamedBy(name);
  if (!target || project.files.kindOf(target) !== "file") return [];
  const main = name.meaning === "source-path" ? atMain(project, name.location, target) : undefined;
  return [main ?? atLocation(name.location, { file: target, start: 0, end: 0 })];
}

function atMain(project: Project, origin: FileSpan, file: FileId | undefined): Definition | undefined {
  const main = mainOf(file && project.module(file));
  return main && atFunction(origin, main);
}

function atFunction(origin: FileSpan, placed: PlacedFunction): Definition {
  return { origin, location: locateIn(placed, placed.checked.item), name: locateName(placed) };
}
