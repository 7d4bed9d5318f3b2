import { type FileSpan, withoutParentheses } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import { hasCapability } from "../../capabilities/capability-set";
import type { PlacedLiteral } from "../../language/flow/known-values";
import { type FileId, inFile, touches } from "../../language/location";
import type { CheckedFunction, Module, PlacedFunction } from "../../language/module";
import { showType } from "../../language/show";
import { parametersOf, resultTypeOf } from "../../project/analysis/step-parameters";
import type { Project, StepUse } from "../../project/project";
import type { Step, Workflow } from "../../project/workflows/workflow";
import type { GraphEdge } from "../../protocol/graph";
import { code, type Inline, link } from "../markup";
import { type NameAtCursor, placedFunctionAt } from "./names";

/** What a parameter of `main` or `step_input(name)` gives to one of the steps that run a file. */
export interface ReadableInput extends StepUse {
  readonly name: string;
  readonly source: Step;
}

/** The literal name in the `step_input` call at the cursor, and what it gives to each step that can read it. */
export function stepInputAt(
  project: Project,
  module: Module,
  offset: number,
): { readonly span: FileSpan; readonly inputs: readonly ReadableInput[] } | undefined {
  const placed = placedFunctionAt(module, offset);
  if (!placed) return undefined;
  for (const use of placed.checked.uses) {
    const [written] = use.kind === "builtin" && use.builtin.name === "step_input" ? use.call.arguments : [];
    const argument = written && withoutParentheses(written);
    if (argument?.kind !== "string" || !touches(argument, offset - placed.base)) continue;
    const inputs = project.stepsUsing(module.file).flatMap((reader) => readable(reader, [argument.value]));
    return { span: inFile(argument, placed.base), inputs };
  }
  return undefined;
}

/** The keys of `inputs` first, then the steps that run earlier. A name comes once for each step that can read it. */
export function readableInputs(project: Project, file: FileId): ReadableInput[] {
  return project.stepsUsing(file).flatMap((reader) => {
    const keys = reader.step.inputs.map(({ name }) => name.text);
    return readable(reader, [...new Set([...keys, ...reader.workflow.steps.map(({ id }) => id)])]);
  });
}

export function isParameterOfMain({ module, checked, referent }: NameAtCursor): boolean {
  return referent?.kind === "local" && referent.origin === "parameter" && checked === module.functionNamed("main");
}

/** What the name gives to each step that runs its file, if it is a parameter of `main`. */
export function parameterInputs(project: Project, at: NameAtCursor): ReadableInput[] {
  const readers = isParameterOfMain(at) ? project.stepsUsing(at.module.file) : [];
  return readers.flatMap((reader) => readable(reader, [at.name.text]));
}

export function describeInput(project: Project, input: ReadableInput, by: "parameter" | "step_input"): Inline[] {
  const { workflow, step, source, name } = input;
  const result = resultTypeOf(project, source);
  const takes = parametersOf(project, workflow, step).find((each) => each.name === name)?.takes;
  const part = by === "parameter" && takes === "ok" ? "the value in the Ok" : "the result";
  return [
    "Step ",
    code(step.id),
    " of ",
    code(workflow.name),
    source.kind === "external_trigger" ? " gets the payload of the trigger " : ` gets ${part} of step `,
    link(source.id, source.idLocation),
    ...(source.kind === "source" && result.kind !== "unknown" ? [" (", code(showType(result)), ")"] : []),
    by === "parameter" ? "." : ", as tagged JSON.",
  ];
}

/** The types in which a step's parameters take the result of another. */
export function typeLabels(
  project: Project,
  workflow: Workflow,
  { from, to }: GraphEdge,
): NonNullable<GraphEdge["labels"]> {
  const step = workflow.stepNamed(to);
  return (step ? parametersOf(project, workflow, step) : []).flatMap(({ name, type, source, misfit }) => {
    if (source?.id !== from) return [];
    const [text, given] = [showType(type), showType(resultTypeOf(project, source))];
    const taking = `${to} ${misfit ? "cannot take" : "takes"} it as ${name}: ${text}.`;
    const detail =
      source.kind === "source"
        ? `${from} returns ${given}. Step ${taking}`
        : `${from} waits for its result. Step ${taking}`;
    return { kind: "type", text: misfit ? `${text} does not fit` : text, detail: `Step ${detail}` };
  });
}

function readable(reader: StepUse, names: readonly string[]): ReadableInput[] {
  return names.flatMap((name) => {
    const source = reader.workflow.inputSource(reader.step, name);
    return source ? [{ ...reader, name, source }] : [];
  });
}

/** Whether the cursor, an offset in the item, is on a literal that this function may pass on to `step_input`. */
export function mayBeInputArgument({ uses }: CheckedFunction, cursor: number): boolean {
  return uses.some(
    (use) =>
      use.kind !== "keyword" &&
      hasCapability(use.needs, "step.input") &&
      use.call?.arguments.some((each) => touches(each, cursor) && withoutParentheses(each).kind === "string"),
  );
}

export function literalsSpelling(functions: readonly PlacedFunction[], text: string): PlacedLiteral[] {
  const found: PlacedLiteral[] = [];
  for (const owner of functions) {
    walk(owner.checked.item, (node) => {
      if (node.kind === "string" && node.value === text) found.push({ kind: "literal", owner, literal: node });
    });
  }
  return found;
}
