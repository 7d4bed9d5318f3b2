import type { FileSpan } from "../../grammar/ast";
import { type FileId, isTestFile, type Location } from "../language/location";
import { locateName, mainOf } from "../language/module";
import { sourceOf } from "../project/analysis/needs";
import { WORKFLOW_FILE } from "../project/file-names";
import { childOf, nameOf } from "../project/paths";
import type { Project } from "../project/project";

export interface Lens {
  readonly span: FileSpan;
  readonly title: string;
  readonly action: "run" | "debug" | "pick-policy" | "show-graph" | "run-app";
  readonly target: RunTarget;
}

export type RunTarget = { readonly file: FileId } | { readonly workflow: FileId; readonly step?: string | undefined };

/** What is run, and where an editor shows its results. */
export interface RunSubject {
  /** With the workflow's file in place of its folder. */
  readonly target: RunTarget;
  /** The source file or the workflow. */
  readonly subject: FileId;
  /** Such as `step analyze`, `workflow triage` or `main.ax`. */
  readonly title: string;
  /** Where its lenses are. */
  readonly places: readonly Location[];
  /** A program's `main`, and its id in `workflow.json`. A file's program has no step. */
  placesOf(step: string | undefined): { readonly main?: Location; readonly definition?: Location };
}

export function runSubject(project: Project, named: RunTarget): RunSubject {
  const path = "file" in named ? named.file : named.workflow;
  const subject = "workflow" in named && project.files.kindOf(path) === "folder" ? childOf(path, WORKFLOW_FILE) : path;
  function placesOf(id: string | undefined): ReturnType<RunSubject["placesOf"]> {
    const step = id === undefined ? undefined : project.workflow(subject)?.stepNamed(id);
    const source = "file" in named ? subject : step && sourceOf(step);
    const main = source && mainOf(project.module(source));
    return { main: main && locateName(main), definition: step?.idLocation };
  }
  const placesOfLenses = (id?: string) => Object.values(placesOf(id)).filter((place) => place !== undefined);
  const common = { subject, placesOf };
  if ("file" in named) return { ...common, target: named, title: nameOf(path), places: placesOfLenses() };
  const target = { ...named, workflow: subject };
  if (named.step !== undefined)
    return { ...common, target, title: `step ${named.step}`, places: placesOfLenses(named.step) };
  const workflow = project.workflow(subject);
  const start = workflow?.json.tree?.offset ?? 0;
  return {
    ...common,
    target,
    title: `workflow ${workflow?.name ?? ""}`,
    places: [{ file: subject, start, end: start }],
  };
}

export function lenses(project: Project, file: FileId): Lens[] {
  const role = project.roleOf(file);
  if (isTestFile(file)) return [];
  if (role === "source") return [...appLenses(project, file), ...sourceLenses(project, file)];
  return role === "workflow" ? workflowLenses(project, file) : [];
}

function appLenses(project: Project, file: FileId): Lens[] {
  const module = project.module(file);
  const checked = module?.functionNamed("init");
  if (!checked || !module?.functionNamed("update") || !module.functionNamed("view")) return [];
  return [{ span: locateName({ module, checked }), title: "Run app", action: "run-app", target: { file } }];
}

function sourceLenses(project: Project, file: FileId): Lens[] {
  const main = mainOf(project.module(file));
  if (!main) return [];
  const span = locateName(main);
  const uses = project.stepsUsing(file);
  if (uses.length === 0) return runAndDebug(span, "Run file", { file });
  const isShared = uses.some(({ workflow }) => workflow !== uses[0]?.workflow);
  return uses.flatMap(({ workflow, step }) =>
    runAndDebug(span, `Run step ${step.id}${isShared ? ` of ${workflow.name}` : ""}`, {
      workflow: workflow.file,
      step: step.id,
    }),
  );
}

function workflowLenses(project: Project, file: FileId): Lens[] {
  const workflow = project.workflow(file);
  if (!workflow) return [];
  const start = workflow.json.tree?.offset ?? 0;
  const top = { span: { start, end: start }, target: { workflow: file } };
  // Taken from the names and not from the steps, so that the lenses stay in place while the text is half typed.
  const steps = workflow.json.names.flatMap(({ meaning, text: step, location }) => {
    if (meaning !== "step-id" || step === "") return [];
    const both = runAndDebug(location, `Run step ${step}`, { workflow: file, step });
    return (workflow.stepNamed(step)?.kind ?? "source") === "source" ? both : both.slice(0, 1);
  });
  return [
    { ...top, title: "Run workflow", action: "run" },
    { ...top, title: `Policy: ${project.policyFor(file).name}`, action: "pick-policy" },
    { ...top, title: "Show graph", action: "show-graph" },
    ...steps,
  ];
}

function runAndDebug(span: FileSpan, title: string, target: RunTarget): Lens[] {
  return [
    { span, title, action: "run", target },
    { span, title: "Debug", action: "debug", target },
  ];
}
