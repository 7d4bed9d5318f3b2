// The `step-input` errors at the parameters of a step's `main`.

import type { TypedName } from "../../../grammar/ast";
import { didYouMean, type Explanation } from "../../../grammar/explanation";
import { isName } from "../../../grammar/notation";
import { walk } from "../../../grammar/walk";
import { findMisfit, type Misfit, partWithoutJson } from "../../language/data-types";
import { type CheckedFunction, locate, type Module } from "../../language/module";
import { showType } from "../../language/show";
import { closestName } from "../../language/suggest";
import type { DeclaredType } from "../../language/types";
import { sourceOf } from "../../project/analysis/needs";
import type { SourceUsers } from "../../project/analysis/source-users";
import { offeredTypeOf, parametersOf, resultTypeOf, type StepParameter } from "../../project/analysis/step-parameters";
import { setProperty } from "../../project/json/edits";
import { valueAt } from "../../project/json/nodes";
import type { Project, StepUse } from "../../project/project";
import type { Step, Workflow } from "../../project/workflows/workflow";
import { isError } from "../../protocol/diagnostics";
import { quotedList } from "../../protocol/text";
import type { Fix, Related } from "../finding";
import type { Report } from "../rule";
import { declarationEdits } from "./parameter-edits";

/** One parameter of a file's `main`, as one step runs it. */
interface Subject extends StepUse {
  readonly project: Project;
  readonly module: Module;
  readonly main: CheckedFunction;
  readonly node: TypedName;
  readonly parameter: StepParameter;
}

type Wording = Omit<Report, "severity" | "location">;

const MAX_NAMES_SHOWN = 6;

/** A parameter has one error for each distinct fault, however many steps run the file. */
export function parameterReports(project: Project, users: SourceUsers, module: Module): Report[] {
  const main = module.functionNamed("main");
  if (!main?.item.parameters.length) return [];
  const reports = new Map<string, Report & { concerns: { workflow: Workflow["file"]; step: string }[] }>();
  for (const use of users.stepsUsing(module.file)) {
    // A broken graph cannot tell which steps run first.
    if (use.workflow.problems.some(isError)) continue;
    for (const [index, parameter] of parametersOf(project, use.workflow, use.step).entries()) {
      const node = main.item.parameters[index] as TypedName;
      const wording = faultOf({ ...use, project, module, main, node, parameter });
      if (!wording) continue;
      const key = parameter.source ? `${index} ${wording.fact}` : `${index}`;
      const location = locate(module, main.item, parameter.source ? node : node.name);
      const report = reports.get(key) ?? {
        ...wording,
        severity: "error" as const,
        isFatal: true,
        location,
        concerns: [],
      };
      report.concerns.push({ workflow: use.workflow.file, step: use.step.id });
      reports.set(key, report);
    }
  }
  return [...reports.values()];
}

function faultOf(subject: Subject): Wording | undefined {
  const { name, type, source, takes, misfit } = subject.parameter;
  if (!source) return withoutSource(subject);
  if (misfit) return misfitting(subject, source, misfit);
  const part = takes === "payload" ? partWithoutJson(type) : undefined;
  if (!part) return undefined;
  return {
    fact: `\`${name}\` cannot take the payload of the trigger \`${source.id}\`: \`${showType(part)}\` has no JSON form.`,
    wayOut: "Use a type without it, or `String` for the payload as it is written.",
    related: [{ location: source.idLocation, message: `the trigger \`${source.id}\`` }],
  };
}

/** Why the step cannot read an input of that name, and the near name that it can. */
export function explainUnreadable({ workflow, step }: StepUse, name: string): Explanation & { near?: string } {
  const readable = [
    ...step.inputs.map((input) => input.name.text),
    ...nearestBefore(workflow, step).map(({ id }) => id),
  ];
  const fact = `Step \`${step.id}\` cannot read \`${name}\``;
  if (name !== step.id && workflow.stepNamed(name)) {
    return { fact: `${fact}: that step does not run before it.`, wayOut: "Make this step depend on it." };
  }
  const near = closestName(name, readable);
  const isListed = readable.length > 0 && readable.length <= MAX_NAMES_SHOWN;
  return {
    fact: `${fact}: it is no key of its \`inputs\` and no earlier step.`,
    wayOut:
      didYouMean(near) ?? (isListed ? `It can read ${quotedList(readable, "and")}.` : "Add it to the step's `inputs`."),
    near,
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

function withoutSource(subject: Subject): Wording {
  const { step, parameter } = subject;
  const { near, ...explanation } = explainUnreadable(subject, parameter.name);
  return {
    ...explanation,
    cause: "The parameters of a step's `main` are its inputs.",
    related: [{ location: step.inputsKey ?? step.idLocation, message: `step \`${step.id}\` runs this file` }],
    fixes: () => [...(near ? renameFix(subject, near) : []), ...inputFixes(subject)],
  };
}

/** None if the new name is no name in source, or the function already uses it. */
function renameFix({ module, main, node }: Subject, name: string): Fix[] {
  const local = main.referentOf(node.name);
  const names = [node.name];
  let isFree = isName(name) && main.locals.every((each) => each.name.text !== name);
  walk(main.item, (each) => {
    if (each.kind !== "reference") return;
    if (main.referentOf(each) === local) names.push(each);
    isFree &&= each.text !== name;
  });
  const edits = names.map((each) => ({ ...locate(module, main.item, each), text: name }));
  return isFree ? [{ title: `Rename the parameter to \`${name}\``, kind: "choice", edits }] : [];
}

/** One for each step before it whose result would fit. They let the step read more, so they are never preferred. */
function inputFixes({ project, workflow, step, parameter: { name, type } }: Subject): Fix[] {
  const fits = (source: Step): boolean =>
    source.kind === "external_trigger" ||
    [resultTypeOf, offeredTypeOf].some((typeOf) => !findMisfit(typeOf(project, source), type));
  const others = workflow.steps
    .slice(0, MAX_STEPS_COMPARED)
    .filter((each) => each !== step && !workflow.runsBefore(step, each));
  const inputs = valueAt(step.node, "inputs");
  return [...new Set([...nearestBefore(workflow, step).reverse(), ...others])]
    .filter((source) => source.kind !== "approval_gate" && fits(source))
    .slice(0, MAX_NAMES_SHOWN)
    .map(({ id }) => ({
      title: `Make the result of \`${id}\` the input \`${name}\` of step \`${step.id}\``,
      kind: "widening",
      edits: [
        inputs?.type === "object"
          ? setProperty(workflow.json, inputs, name, `${id}.result`)
          : setProperty(workflow.json, step.node, "inputs", { [name]: `${id}.result` }),
      ],
    }));
}

function misfitting(subject: Subject, source: Step, misfit: Misfit): Wording {
  const { project, module, main, node, parameter } = subject;
  const given = parameter.takes === "ok" ? offeredTypeOf(project, source) : resultTypeOf(project, source);
  const [difference, wayOut] = differenceOf(misfit);
  const copyFix = (): Fix => ({
    title: `Take the type \`${showType(given)}\` from step \`${source.id}\``,
    kind: "choice",
    edits: [
      ...declarationEdits(project, module, main.item, given),
      { ...locate(module, main.item, node.type), text: showType(given) },
    ],
  });
  return {
    fact: `\`${parameter.name}\` cannot take the result of step \`${source.id}\`: ${difference}.`,
    cause: `That step returns \`${showType(resultTypeOf(project, source))}\`.`,
    wayOut,
    related: linksTo(project, source, misfit),
    fixes: () => (misfit.kind === "not-data" ? [] : [copyFix()]),
  };
}

/** What differs, to follow a colon, and the way out. */
function differenceOf(misfit: Misfit): [string, string] {
  const [given, taken] = [misfit.given, misfit.taken].map((type) => `\`${showType(type)}\``);
  const place = misfit.path.length > 0 ? `\`${misfit.path.join(".")}\`` : "it";
  switch (misfit.kind) {
    case "type":
      return [
        place === "it" ? `it has ${given} where this has ${taken}` : `${place} is ${given} there, and ${taken} here`,
        "Use one type in both steps.",
      ];
    case "not-data":
      return [`${taken} is not data, and cannot pass between steps`, "Leave it out of the parameter's type."];
    case "field": {
      const unread = [...misfit.given.positions.keys()].filter((name) => !misfit.taken.positions.has(name));
      return [
        `its ${given} has no field \`${misfit.member}\``,
        didYouMean(closestName(misfit.member, unread)) ?? `Add the field there, or remove it from ${taken} here.`,
      ];
    }
    case "variant":
      return [
        `its ${given} has the variant \`${misfit.member}\`, which ${taken} lacks here`,
        `Add the variant to ${taken}.`,
      ];
    case "payload":
      return [
        `the variant \`${misfit.member}\` holds a value in only one of the two steps`,
        "Declare it alike in both.",
      ];
  }
}

/** The source's `main`, and in both steps the declarations that differ. */
function linksTo(project: Project, source: Step, misfit: Misfit): Related[] {
  const file = sourceOf(source);
  const module = file && project.module(file);
  const main = module?.functionNamed("main")?.item;
  const location = module && main ? locate(module, main, main.result ?? main.name ?? main) : source.idLocation;
  const member = "member" in misfit ? misfit.member : misfit.path.at(-1);
  const owners = "member" in misfit ? [misfit.given, misfit.taken] : misfit.owners;
  return [
    { location, message: `step \`${source.id}\` gives its result here` },
    ...owners.flatMap((owner) => declarationLink(project, owner, member)),
  ];
}

function declarationLink(project: Project, owner: DeclaredType, member: string | undefined): Related[] {
  const module = owner.file && project.module(owner.file);
  const item = module?.typeNamed(owner.name)?.item;
  const members = item?.kind === "record" ? item.fields : item?.variants;
  const name = members?.[owner.positions.get(member ?? "") ?? -1]?.name ?? item?.name;
  return module && item && name
    ? [{ location: locate(module, item, name), message: `\`${name.text}\` is declared here` }]
    : [];
}
