import type { PlacedLiteral } from "../../language/flow/known-values";
import { type FileId, type Location, touches } from "../../language/location";
import { locateIn, mainOf } from "../../language/module";
import { inputNamesIn, programOfFile } from "../../project/analysis/programs";
import type { JsonName } from "../../project/json/document";
import type { Project } from "../../project/project";
import type { SourceStep, Workflow } from "../../project/workflows/workflow";
import type { Occurrence } from "../results";
import { locationIn, nameAt, placedFunctionAt } from "../source/names";
import { highlights } from "../source/references";
import { isParameterOfMain, literalsSpelling, mayBeInputArgument } from "../source/step-inputs";
import { meaningfulNameAt, placeKey, stepDeclaration, stepNameIn } from "./names";

/** A step's id or a key of its `inputs`: the two things that a parameter of `main` or `step_input` can name. */
export interface StepName {
  readonly kind: "step" | "input";
  readonly workflow: Workflow;
  readonly declaration: JsonName;
  /** Where the cursor met it. */
  readonly origin: Location;
}

/** A parameter of `main` or a literal name for `step_input`, as one step reads it. */
interface InputRead extends JsonName {
  readonly step: SourceStep;
  readonly isParameter?: boolean;
  /** Undefined if the step can read nothing of that name. */
  readonly meaning: Pick<StepName, "kind" | "declaration"> | undefined;
}

/** In a source file, one for each step that runs it. */
export function stepNamesAt(project: Project, file: FileId, offset: number): StepName[] {
  if (project.roleOf(file) === "source") {
    const module = project.module(file);
    const placed = module && placedFunctionAt(module, offset);
    const at = module && nameAt(module, offset);
    if (at && isParameterOfMain(at)) {
      return project.stepsUsing(file).flatMap(({ workflow, step }) => {
        const meaning = meaningOf(workflow, step, at.name.text);
        return meaning ? { ...meaning, workflow, origin: locationIn(at, at.name) } : [];
      });
    }
    // Editors ask at each move of the cursor, so a quick test comes before the walk over every step.
    if (!placed || !mayBeInputArgument(placed.checked, offset - placed.base)) return [];
    return project
      .stepsUsing(file)
      .flatMap(({ workflow, step }) =>
        inputReadsOf(project, workflow, step).flatMap(({ location, meaning }) =>
          meaning && location.file === file && touches(location, offset)
            ? { ...meaning, workflow, origin: location }
            : [],
        ),
      );
  }
  const name = meaningfulNameAt(project, file, offset);
  const workflow = workflowNamedIn(project, file);
  if (!name || !workflow) return [];
  if (name.meaning === "input-name") return [{ kind: "input", workflow, declaration: name, origin: name.location }];
  const step = stepNameIn(workflow.json, name);
  const declaration = step && stepDeclaration(workflow.json, step.text);
  return step && declaration ? [{ kind: "step", workflow, declaration, origin: step.location }] : [];
}

/** The workflow whose steps a JSON file names: the file itself, or the one that a scenario tests. */
export function workflowNamedIn(project: Project, file: FileId): Workflow | undefined {
  const role = project.roleOf(file);
  const named = role === "scenario" ? project.workflowTestedBy(file) : role === "workflow" ? file : undefined;
  return named && project.workflow(named);
}

/** Edges, `depends_on`, inputs, confidence gates, scenarios, parameters and `step_input` calls. With `only`, just those in that file, which is much quicker. */
export function occurrencesOfStepName(project: Project, name: StepName, only?: FileId): Occurrence[] {
  const { kind, workflow, declaration } = name;
  const scenarios = only
    ? [only].filter((file) => project.roleOf(file) === "scenario")
    : project.scenariosOf(workflow.file);
  const documents = [workflow.json, ...scenarios.flatMap((file) => project.json(file) ?? [])];
  const inJson = (kind === "step" ? documents.flatMap(({ names }) => names) : [])
    .flatMap((each) => (each.meaning === "step-id" ? [] : (stepNameIn(workflow.json, each) ?? [])))
    .filter(({ text }) => text === declaration.text);
  const reads = only
    ? project
        .stepsUsing(only)
        .flatMap((use) => (use.workflow === workflow ? inputReadsOf(project, workflow, use.step) : []))
    : inputReadsIn(project, workflow);
  const inSource = reads
    .filter((read) => isReadOf(read, name))
    .flatMap(({ location, isParameter }) =>
      isParameter ? highlights(project, location.file, location.start) : location,
    );
  const uses = new Map([...inJson.map(({ location }) => location), ...inSource].map((each) => [placeKey(each), each]));
  const all: Occurrence[] = [
    { ...declaration.location, role: "declaration" },
    ...[...uses.values()].map((location): Occurrence => ({ ...location, role: "read" })),
  ];
  return all.filter(({ file }) => !only || file === only);
}

export function isReadOf({ meaning }: InputRead, { declaration }: StepName): boolean {
  return meaning !== undefined && placeKey(meaning.declaration.location) === placeKey(declaration.location);
}

export function inputReadsIn(project: Project, workflow: Workflow): InputRead[] {
  return workflow.steps.flatMap((step) => (step.kind === "source" ? inputReadsOf(project, workflow, step) : []));
}

/** A String that spells the name in a step that computes a name for `step_input`, so that it may or may not be a read. */
export function possibleReadOf(project: Project, name: StepName): InputRead | undefined {
  const { workflow, declaration } = name;
  for (const step of workflow.steps.filter((each) => each.kind === "source")) {
    if (!step.source) continue;
    const program = programOfFile(project, step.source.file);
    const { names, isAnyComputed } = inputNamesIn(program);
    if (!isAnyComputed) continue;
    const sure = new Set(names.map(({ literal }) => literal));
    const spelled = literalsSpelling(program.functions, declaration.text).find(({ literal }) => !sure.has(literal));
    const read = spelled && toRead(workflow, step, spelled);
    if (read && isReadOf(read, name)) return read;
  }
  return undefined;
}

function inputReadsOf(project: Project, workflow: Workflow, step: SourceStep): InputRead[] {
  const names = step.source ? inputNamesIn(programOfFile(project, step.source.file)).names : [];
  const main = mainOf(step.source && project.module(step.source.file));
  const parameters = main?.checked.item.parameters.map(({ name }) => {
    const meaning = meaningOf(workflow, step, name.text);
    return { text: name.text, location: locateIn(main, name), step, meaning, isParameter: true };
  });
  return [...(parameters ?? []), ...names.map((each) => toRead(workflow, step, each))];
}

function toRead(workflow: Workflow, step: SourceStep, { owner, literal }: PlacedLiteral): InputRead {
  const location = locateIn(owner, { start: literal.start + 1, end: Math.max(literal.start + 1, literal.end - 1) });
  return { text: literal.value, location, step, meaning: meaningOf(workflow, step, literal.value) };
}

function meaningOf(workflow: Workflow, step: SourceStep, text: string): InputRead["meaning"] {
  const input = step.inputs.find(({ name }) => name.text === text);
  if (input) return { kind: "input", declaration: input.name };
  const source = workflow.inputSource(step, text);
  return source && { kind: "step", declaration: { text, location: source.idLocation } };
}
