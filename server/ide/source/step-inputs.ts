import { type FileSpan, withoutParentheses } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import { hasCapability } from "../../capabilities/capability-set";
import type { PlacedFunction } from "../../language/call-graph";
import type { PlacedLiteral } from "../../language/flow/known-values";
import { type FileId, inFile, touches } from "../../language/location";
import type { CheckedFunction, Module } from "../../language/module";
import { showType } from "../../language/show";
import type { Project, StepUse } from "../../project/project";
import type { Step } from "../../project/workflows/workflow";
import { code, type Inline, link } from "../markup";
import { placedFunctionAt } from "./names";

/** What `step_input(name)` gives to one of the steps that run a file. */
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

export function describeInput(project: Project, { workflow, step, source }: ReadableInput): Inline[] {
  const file = source.kind === "source" ? source.source?.file : undefined;
  const result = file && project.module(file)?.functionNamed("main")?.signature.result;
  return [
    "Step ",
    code(step.id),
    " of ",
    code(workflow.name),
    " gets the result of step ",
    link(source.id, source.idLocation),
    ...(result ? [" (", code(showType(result)), ")"] : []),
    ", as tagged JSON.",
  ];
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
