// Typed steps: the parameters of a step's `main` are its inputs, and each is held against the step that gives it.

import { hasCapability } from "../../capabilities/capability-set";
import { findMisfit, type Misfit } from "../../language/data-types";
import type { FileId } from "../../language/location";
import type { Signature } from "../../language/module";
import { mapOf, STRING, type Type, type TypedSlot, UNKNOWN } from "../../language/types";
import { type Project, perProject } from "../project";
import type { Step, Workflow } from "../workflows/workflow";
import { needsOfMain, sourceOf } from "./needs";
import { inputNamesIn, programOfMain } from "./programs";

export interface StepParameter extends TypedSlot {
  /** The step whose result it takes. Undefined if the name is neither an input nor an earlier step. */
  readonly source: Step | undefined;
  /** The whole result, the value in its `Ok`, or a trigger's payload, which is decoded when it comes. */
  readonly takes: "whole" | "ok" | "payload";
  /** Why the source's result does not fit. */
  readonly misfit: Misfit | undefined;
}

/** In the order of `main`'s own. A step without a sound `main` has none. */
export function parametersOf(project: Project, workflow: Workflow, step: Step): StepParameter[] {
  return (mainOfStep(project, step)?.parameters ?? []).map(({ name, type }) => {
    const source = workflow.inputSource(step, name);
    if (source?.kind === "external_trigger") return { name, type, source, takes: "payload", misfit: undefined };
    return { name, type, source, ...crossing(source ? resultTypeOf(project, source) : UNKNOWN, type) };
  });
}

/** A gate gives an empty Map, and a trigger its payload as text. It is unknown for a step without a sound `main`. */
export function resultTypeOf(project: Project, step: Step): Type {
  if (step.kind !== "source") return step.kind === "approval_gate" ? mapOf(STRING) : STRING;
  return mainOfStep(project, step)?.result ?? UNKNOWN;
}

/** What a parameter would most likely take of the step's result: the value in its `Ok`, if it is a Result. */
export function offeredTypeOf(project: Project, step: Step): Type {
  const result = resultTypeOf(project, step);
  return result.kind === "result" ? result.ok : result;
}

/**
 * The ids of the steps whose whole result a later step takes, as a parameter or with `step_input`. A name that the code
 * computes counts for the step's `inputs`, and not for every step before it.
 */
export const stepsTakenWhole: (project: Project, workflow: FileId) => ReadonlySet<string> = perProject(
  (project, file) => {
    const workflow = project.workflow(file);
    const taken = workflow?.steps.flatMap((step) => {
      const source = sourceOf(step);
      if (!source || !hasCapability(needsOfMain(project, source), "step.input")) return [];
      const { names, isAnyComputed } = inputNamesIn(programOfMain(project, source));
      return [
        ...parametersOf(project, workflow, step).flatMap(({ name, takes }) => (takes === "whole" ? name : [])),
        ...names.map(({ literal }) => literal.value),
        ...(isAnyComputed ? step.inputs.map(({ name }) => name.text) : []),
      ].flatMap((name) => workflow.inputSource(step, name)?.id ?? []);
    });
    return new Set(taken);
  },
);

/** It stays the same object while the function's header does, so an edit to a body has no other step checked again. */
const signatureOfMain: (project: Project, file: FileId) => Signature | undefined = perProject((project, file) => {
  const signature = project.module(file)?.functionNamed("main")?.signature;
  return signature?.isWhole ? signature : undefined;
});

function mainOfStep(project: Project, step: Step): Signature | undefined {
  const file = sourceOf(step);
  return file && signatureOfMain(project, file);
}

function crossing(given: Type, taken: Type): Pick<StepParameter, "takes" | "misfit"> {
  const misfit = findMisfit(given, taken);
  if (!misfit || given.kind !== "result") return { takes: "whole", misfit };
  const inner = findMisfit(given.ok, taken);
  return inner && taken.kind === "result" ? { takes: "whole", misfit } : { takes: "ok", misfit: inner };
}
