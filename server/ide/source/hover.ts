import { type FileId, inFile, touches } from "../../language/location";
import type { Module } from "../../language/module";
import type { Project } from "../../project/project";
import { paragraph } from "../markup";
import { describeLibrary, importAt } from "../packages";
import type { Hover } from "../results";
import { describe, describeWord } from "./describe";
import { nameAt, placedItemAt } from "./names";
import { describeInput, parameterInputs, stepInputAt } from "./step-inputs";
import { tokensAround } from "./tokens";

export function hover(project: Project, file: FileId, offset: number): Hover | undefined {
  const module = project.module(file);
  if (!module) return undefined;

  const imported = importAt(project, module, offset);
  if (imported) return { span: imported.span, contents: describeLibrary(project, imported.library) };

  const input = stepInputAt(project, module, offset);
  if (input?.inputs.length) {
    const contents = input.inputs.map((each) => paragraph(...describeInput(project, each, "step_input")));
    return { span: input.span, contents };
  }

  const at = nameAt(module, offset);
  if (!at?.referent) return at && at.node.kind !== "named-type" ? undefined : hoverOnWord(module, offset);
  return {
    span: inFile(at.name, at.base),
    contents: [
      ...describe(project, at.referent, at, at.name.text),
      ...parameterInputs(project, at).map((each) => paragraph(...describeInput(project, each, "parameter"))),
    ],
  };
}

function hoverOnWord(module: Module, offset: number): Hover | undefined {
  const placed = placedItemAt(module, offset);
  const annotation = placed?.checked.item.kind === "function" ? placed.checked.item.annotation : undefined;
  // The `send` of `actor.send` is no keyword.
  if (!placed || (annotation && touches(annotation, offset - placed.base))) return undefined;
  for (const { start, end, text } of tokensAround(module.tree, offset)) {
    const contents = touches({ start, end }, offset) && describeWord(text);
    if (contents) return { span: { start, end }, contents };
  }
  return undefined;
}
