import type { FunctionItem } from "../../../grammar/ast";
import type { BuiltinUse, Module } from "../../language/module";
import { literalText } from "../../project/analysis/requests";
import type { SourceUsers } from "../../project/analysis/source-users";
import { type Found, rejects } from "./difference";

/** What the reference cannot do in a file that a workflow runs. */
export function workflowSteps(module: Module, users: SourceUsers): Found[] {
  const inputCalls: { item: FunctionItem; use: BuiltinUse }[] = [];
  for (const { item, uses } of module.functions) {
    for (const use of uses)
      if (use.kind === "builtin" && use.builtin.name === "step_input") inputCalls.push({ item, use });
  }
  if (module.imports.length + inputCalls.length === 0) return [];
  const steps = users.stepsUsing(module.file);
  if (steps.length === 0) return [];
  const found: Found[] = [];
  for (const { item } of module.imports) {
    const message = `The reference resolves no imports in a workflow step, and \`${steps[0]?.step.id}\` runs this file. Copy in what it needs.`;
    if (item.problems.length === 0) found.push([item, rejects(item, message)]);
  }
  for (const { item, use } of inputCalls) {
    const name = literalText(use.call.arguments[0]);
    if (!name) continue;
    const reader = steps.find(
      ({ workflow, step }) =>
        workflow.inputSource(step, name.text) && !step.inputs.some((each) => each.name.text === name.text),
    );
    if (!reader) continue;
    const message = `The reference reads only the keys of a step's \`inputs\`, not the id of an earlier step. Add \`"${name.text}": "${name.text}.result"\` to the inputs of \`${reader.step.id}\`.`;
    found.push([item, rejects(name.span, message)]);
  }
  return found;
}
