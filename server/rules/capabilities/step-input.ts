import { type Call, type Expression, type StringLiteral, withoutParentheses } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import { locate, locateIn, usesCapability } from "../../language/call-graph";
import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import type { CheckedFunction, Module } from "../../language/module";
import { closestName } from "../../language/suggest";
import { inputArgumentsIn, isStepInput, type PlacedLiteral } from "../../project/analysis/input-arguments";
import { reachOfMain } from "../../project/analysis/needs";
import { perProject } from "../../project/analysis/per-project";
import { runnersReaching, type SourceUsers } from "../../project/analysis/source-users";
import { mayHoldTextFor, SURE_TEXTS } from "../../project/analysis/text-origins";
import { hasErrors } from "../../project/json/document";
import type { Project, StepUse } from "../../project/project";
import { listOf } from "../../project/wording";
import type { Step, Workflow } from "../../project/workflows/workflow";
import type { Report, Rule } from "../rule";

export const stepInput: Rule = {
  name: "step-input",
  summary: "`step_input` names something that the step cannot read, or its tagged JSON is parsed as a plain number.",
  source(module: Module, project: Project, users: SourceUsers): Report[] {
    if (!mayHoldTextFor(module, "step.input")) return [];
    const readers = module.functions.filter((checked) => usesCapability(checked, "step.input"));
    return [
      ...unreadableNames(project, users, module),
      ...readers.flatMap((checked) => parsedAsNumber(module, checked)),
    ];
  },
};

interface BadRead extends PlacedLiteral {
  readonly steps: [StepUse, ...StepUse[]];
}

function unreadableNames(project: Project, users: SourceUsers, module: Module): Report[] {
  const reads = new Map<StringLiteral, BadRead>();
  for (const { use: user, source } of runnersReaching(project, users, module, isSoundWorkflow)) {
    if (!user) continue;
    for (const { owner, literal } of inputNamesOfMain(project, source).get(module.file) ?? []) {
      if (user.workflow.inputSource(user.step, literal.value)) continue;
      if (!reads.get(literal)?.steps.push(user)) reads.set(literal, { owner, literal, steps: [user] });
    }
  }
  return [...reads.values()].map(unreadable);
}

/** By the file that holds the literal, since each file of a long chain of imports asks for its own. */
const inputNamesOfMain = perProject((project, source: FileId) => {
  const byFile = new Map<FileId, PlacedLiteral[]>();
  for (const name of inputArgumentsIn(reachOfMain(project, source), SURE_TEXTS).literals) {
    addTo(byFile, name.owner.module.file, name);
  }
  return byFile;
});

/** A broken graph cannot tell which steps run first. */
function isSoundWorkflow(project: Project, file: FileId): boolean {
  return project.roleOf(file) === "workflow" && !hasErrors(project.workflow(file)?.problems ?? []);
}

const MAX_NAMES_SHOWN = 6;

function unreadable({ owner, literal, steps }: BadRead): Report {
  const [{ workflow, step }] = steps;
  const location = locateIn(owner, literal);
  const readable = [
    ...step.inputs.map((input) => input.name.text),
    ...nearestBefore(workflow, step).map(({ id }) => id),
  ];
  const near = closestName(literal.value, readable);
  const isStep = literal.value !== step.id && workflow.stepNamed(literal.value) !== undefined;
  const cause = isStep ? "that step does not run before it" : "it is no key of its `inputs` and no earlier step";
  let wayOut = "Add it to the step's `inputs`.";
  if (isStep) wayOut = "Make this step depend on it.";
  else if (near) wayOut = `Did you mean \`${near}\`?`;
  else if (readable.length > 0 && readable.length <= MAX_NAMES_SHOWN)
    wayOut = `It can read ${listOf(readable, "and")}.`;
  return {
    severity: "error",
    location,
    concerns: steps.map((each) => ({ workflow: each.workflow.file, step: each.step.id })),
    fact: `Step \`${step.id}\` cannot read \`${literal.value}\`: ${cause}.`,
    wayOut,
    related: steps
      .slice(0, MAX_NAMES_SHOWN)
      .map((each) => ({ location: each.step.idLocation, message: `step \`${each.step.id}\` runs this call` })),
    fixes: () =>
      near && !isStep
        ? [{ title: `Change to \`${near}\``, kind: "choice", edits: [{ ...location, text: JSON.stringify(near) }] }]
        : [],
  };
}

/** Comparing each wrong name with every earlier step would be quadratic. */
const MAX_STEPS_COMPARED = 50;

/** In the order written. */
function nearestBefore(workflow: Workflow, step: Step): Step[] {
  const found = new Set([step]);
  for (const each of found) {
    for (const earlier of workflow.dependenciesOf(each).slice(0, MAX_STEPS_COMPARED)) {
      if (found.size <= MAX_STEPS_COMPARED) found.add(earlier);
    }
  }
  return [...found].slice(1).sort((left, right) => left.idLocation.start - right.idLocation.start);
}

const NUMBER_PARSERS: ReadonlyMap<string, string> = new Map([
  ["parse_int", "0"],
  ["try_parse_int", "an `Err`"],
  ["__builtin_int_parse", "`None`"],
  ["__builtin_float_parse", "`None`"],
]);

/** Also through a `let` that is never assigned again. */
function parsedAsNumber(module: Module, checked: CheckedFunction): Report[] {
  const inputCalls = new Set<Expression>(checked.uses.filter(isStepInput).map(({ call }) => call));
  const inputNames = new Set<unknown>();
  const isInput = (expression: Expression): boolean => {
    const inner = withoutParentheses(expression);
    return inputCalls.has(inner) || (inner.kind === "reference" && inputNames.has(checked.referentOf(inner)));
  };
  const reports: Report[] = [];
  walk(checked.item, (node) => {
    if (node.kind === "let" && node.name && !node.isMutable && isInput(node.value)) {
      inputNames.add(checked.referentOf(node.name) ?? node);
    }
    if (node.kind !== "call" || !node.arguments[0] || !isInput(node.arguments[0])) return;
    const parser = builtinCalled(checked, node);
    const outcome = NUMBER_PARSERS.get(parser ?? "");
    if (!outcome) return;
    reports.push({
      severity: "warning",
      location: locate(module, checked.item, node),
      fact: `\`${parser}\` always gives ${outcome} here: \`step_input\` returns tagged JSON such as \`{"Int":41}\`, not a plain number.`,
      wayOut: "Cut the number out first, with `__builtin_string_slice`.",
    });
  });
  return reports;
}

function builtinCalled(checked: CheckedFunction, call: Call): string | undefined {
  const callee = withoutParentheses(call.callee);
  const referent = callee.kind === "reference" ? checked.referentOf(callee) : undefined;
  return referent?.kind === "builtin" ? referent.builtin.name : undefined;
}
