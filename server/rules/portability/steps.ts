import { usesCapability } from "../../language/call-graph";
import type { Module } from "../../language/module";
import { inputArgumentsIn } from "../../project/analysis/input-arguments";
import type { SourceUsers } from "../../project/analysis/source-users";
import { type Found, rejects } from "./difference";

/** What the reference cannot do in a file that a workflow runs. */
export function workflowSteps(module: Module, users: SourceUsers): Found[] {
  const readers = module.functions.filter((checked) => usesCapability(checked, "step.input"));
  if (module.imports.length + readers.length === 0) return [];
  const steps = users.stepsUsing(module.file);
  if (steps.length === 0) return [];
  const found: Found[] = [];
  for (const { item } of module.imports) {
    if (item.problems.length === 0)
      found.push([
        item,
        rejects(item, {
          fact: `The reference resolves no imports in a workflow step, and \`${steps[0]?.step.id}\` runs this file.`,
          wayOut: "Copy in what it needs.",
        }),
      ]);
  }
  for (const { owner, literal } of inputArgumentsIn(readers.map((checked) => ({ module, checked }))).literals) {
    const reader = steps.find(
      ({ workflow, step }) =>
        workflow.inputSource(step, literal.value) && !step.inputs.some((each) => each.name.text === literal.value),
    );
    if (!reader) continue;
    found.push([
      owner.checked.item,
      rejects(literal, {
        fact: "The reference reads only the keys of a step's `inputs`, not the id of an earlier step.",
        wayOut: `Add \`"${literal.value}": "${literal.value}.result"\` to the inputs of \`${reader.step.id}\`.`,
      }),
    ]);
  }
  return found;
}
