import type { Project } from "../../project/project";
import { showLine } from "../../project/project";
import { isError } from "../../protocol/diagnostics";
import { type Renaming, refuse } from "../results";
import { filesAround } from "../search";
import { rename } from "../source/rename";
import { renameParameterInAnswers } from "./demo-answers";
import { inQuotes, placeKey } from "./names";
import { inputReadsIn, isReadOf, occurrencesOfStepName, possibleReadOf, type StepName } from "./step-names";

/** Renames a step or an input wherever it is named, unless that would change what some step reads. */
export function renameStepName(project: Project, name: StepName, newName: string): Renaming {
  if (newName === name.declaration.text) return { kind: "edits", edits: [] };
  const reason = whyInvalid(name, newName) ?? whyMeaningChanges(project, name, newName) ?? whyUncertain(project, name);
  if (reason) return refuse(reason);
  const parameters = inputReadsIn(project, name.workflow).filter((read) => read.isParameter && isReadOf(read, name));
  for (const { location, step, text } of parameters) {
    const renaming = rename(project, location.file, location.start, newName);
    if (renaming.kind === "refused")
      return refuse(`Step \`${step.id}\` has \`${text}\` as a parameter. ${renaming.reason}`);
  }
  const files = parameters.map(({ location }) => location.file);
  // The two formats escape quotes and backslashes alike, and a name has no control character.
  const text = inQuotes(newName);
  const edits = occurrencesOfStepName(project, name).map(({ file, start, end }) => ({ file, start, end, text }));
  return {
    kind: "edits",
    edits: [...edits, ...renameParameterInAnswers(project, files, name.declaration.text, newName)],
  };
}

function whyInvalid({ kind, workflow, declaration }: StepName, newName: string): string | undefined {
  const faults = workflow.problems.filter(({ kind }) => kind === "duplicate-key" || kind === "wrong-type");
  if (!workflow.json.root || faults.some(isError)) return "Repair the workflow first: its steps cannot all be read.";
  if (newName.trim() === "" || /\p{Cc}/u.test(newName)) return "A name cannot be empty or hold a control character.";
  if (kind === "step") {
    if (newName.includes(".")) return "A step's id cannot hold a dot, since `inputs` could not refer to it.";
    return workflow.stepNamed(newName) && `The workflow already has a step \`${newName}\`.`;
  }
  const owner = workflow.steps.find(({ inputs }) =>
    inputs.some(({ name }) => name.location.start === declaration.location.start),
  );
  const isTaken = owner?.inputs.some(({ name }) => name.text === newName);
  return isTaken ? `Step \`${owner?.id}\` already has an input \`${newName}\`.` : undefined;
}

function whyUncertain(project: Project, name: StepName): string | undefined {
  const read = possibleReadOf(project, name);
  if (!read) return undefined;
  const place = showLine(project, name.workflow.folder, read.location);
  return `Step \`${read.step.id}\` computes a name for \`step_input\`, and the "${read.text}" at ${place} may be that name. Rename it by hand.`;
}

function whyMeaningChanges(project: Project, name: StepName, newName: string): string | undefined {
  const reads = inputReadsIn(project, name.workflow);
  const renamed = reads.filter((read) => isReadOf(read, name));
  const readers = new Set(renamed.map(({ step }) => step));
  // A key of `inputs` beats a step's id.
  const captured =
    name.kind === "step"
      ? [...readers].find(({ inputs }) => inputs.some((input) => input.name.text === newName))
      : reads.find(
          ({ step, text, meaning }) =>
            text === newName &&
            meaning &&
            step.inputs.some((input) => input.name.location.start === name.declaration.location.start),
        )?.step;
  if (captured) return `In step \`${captured.id}\`, the input \`${newName}\` already means something else.`;

  const places = new Set(renamed.map(({ location }) => placeKey(location)));
  for (const file of places.size > 0 ? filesAround(project, name.workflow.file) : []) {
    const workflow = project.roleOf(file) === "workflow" ? project.workflow(file) : undefined;
    const shared = (workflow ? inputReadsIn(project, workflow) : []).find(
      (read) => read.meaning && places.has(placeKey(read.location)) && !isReadOf(read, name),
    );
    if (!shared) continue;
    const read = shared.isParameter
      ? `has the same parameter \`${shared.text}\``
      : `runs the same \`step_input("${shared.text}")\` call`;
    return `Step \`${shared.step.id}\` of \`${workflow?.name}\` ${read}, and would lose its input.`;
  }
  return undefined;
}
