import type { StringLiteral } from "../../../grammar/ast";
import { hasCapability } from "../../capabilities/capability-set";
import type { PlacedLiteral } from "../../language/flow/known-values";
import { valueGraphOf } from "../../language/flow/value-graph";
import { sole } from "../../language/flow/values";
import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import { type CheckedFunction, locate, locateIn, type Module, usesCapability } from "../../language/module";
import { needsOfMain } from "../../project/analysis/needs";
import { inputNamesIn, mayFeedGateway, programOfMain } from "../../project/analysis/programs";
import { type RunnerFilter, runnersOf, runnersReaching, type SourceUsers } from "../../project/analysis/source-users";
import { type Project, perProject, type StepUse } from "../../project/project";
import { isError } from "../../protocol/diagnostics";
import { changeTo } from "../finding";
import type { Report, Rule } from "../rule";
import { explainUnreadable, parameterReports } from "./step-parameters";

export const stepInput: Rule = {
  name: "step-input",
  summary: "A step takes an input that it does not have, or whose type does not fit.",
  source(module: Module, project: Project, users: SourceUsers): Report[] {
    const parameters = parameterReports(project, users, module);
    if (!mayFeedGateway(module)) return parameters;
    const readers = module.functionsWhere(readsInput);
    return [
      ...parameters,
      ...unreadableNames(project, users, module, readers.length > 0 ? isSoundWorkflow : mayComputeNames),
      ...readers.flatMap((checked) => parsedAsNumber(module, checked)),
    ];
  },
};

function readsInput(checked: CheckedFunction): boolean {
  return usesCapability(checked, "step.input");
}

interface BadRead extends Omit<PlacedLiteral, "kind"> {
  readonly steps: [StepUse, ...StepUse[]];
}

function unreadableNames(project: Project, users: SourceUsers, module: Module, isWanted: RunnerFilter): Report[] {
  const reads = new Map<StringLiteral, BadRead>();
  for (const { use: user, source } of runnersReaching(project, users, module, isWanted)) {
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
  if (!hasCapability(needsOfMain(project, source), "step.input")) return byFile;
  for (const name of inputNamesIn(programOfMain(project, source)).names) {
    if (name.isSure) addTo(byFile, name.owner.module.file, name);
  }
  return byFile;
});

/** A broken graph cannot tell which steps run first. */
function isSoundWorkflow(project: Project, file: FileId): boolean {
  return project.roleOf(file) === "workflow" && !project.workflow(file)?.problems.some(isError);
}

/**
 * Only in such a workflow can a literal from a file that reads no input become an input's name. This goes by the texts
 * alone, so that an edit of a library does not wait for the check of every step that imports it.
 */
const mayComputeNames: RunnerFilter = perProject((project, workflow: FileId) => {
  if (!isSoundWorkflow(project, workflow)) return false;
  const files = new Set(runnersOf(project, workflow).map(({ source }) => source));
  for (const file of files) {
    if (mayTakeComputedName(project, file)) return true;
    for (const imported of project.importedFiles(file)) files.add(imported);
  }
  return false;
});

const CALL_WITHOUT_LITERAL = /step_input(?!\("[^"\\]*"\))/;
/** A host function has an empty body, which may hold a comment. */
const MAY_BE_EMPTY_BODY = /\{\s*[}/]/;

const mayTakeComputedName = perProject((project, file: FileId): boolean => {
  const { text } = project.text(file);
  return CALL_WITHOUT_LITERAL.test(text) || (text.includes("input") && MAY_BE_EMPTY_BODY.test(text));
});

const MAX_NAMES_SHOWN = 6;

function unreadable({ owner, literal, steps }: BadRead): Report {
  const location = locateIn(owner, literal);
  const { near, ...explanation } = explainUnreadable(steps[0], literal.value);
  return {
    severity: "error",
    location,
    concerns: steps.map((each) => ({ workflow: each.workflow.file, step: each.step.id })),
    ...explanation,
    related: steps
      .slice(0, MAX_NAMES_SHOWN)
      .map((each) => ({ location: each.step.idLocation, message: `step \`${each.step.id}\` runs this call` })),
    fixes: () => (near ? [changeTo(near, location, JSON.stringify(near))] : []),
  };
}

const NUMBER_PARSERS: ReadonlyMap<string, string> = new Map([
  ["parse_int", "0"],
  ["try_parse_int", "an `Err`"],
  ["__builtin_int_parse", "`None`"],
  ["__builtin_float_parse", "`None`"],
]);

function parsedAsNumber(module: Module, checked: CheckedFunction): Report[] {
  return valueGraphOf(checked).builtinCalls.flatMap(
    ({ builtin: { name: parser }, values: [text], at }): Report | [] => {
      const outcome = NUMBER_PARSERS.get(parser);
      const origin = text && sole(text);
      if (!outcome || origin?.kind !== "call" || origin.gateway?.name !== "step_input") return [];
      return {
        severity: "warning",
        location: locate(module, checked.item, at),
        fact: `\`${parser}\` always gives ${outcome} here: \`step_input\` returns tagged JSON such as \`{"Int":41}\`, not a plain number.`,
        wayOut: "Take the input as a parameter of `main` instead, as in `fn main(count: Int)`.",
      };
    },
  );
}
