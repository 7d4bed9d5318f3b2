import type { Approval } from "../protocol/run-report";

/** How far a run has come, as plain data. A plan and its state are all that is needed to go on. */
export interface RunState {
  readonly steps: Map<string, StepState>;
}

export interface StepState {
  /** How a person decided at a gate. */
  decision?: Approval;
  /** What a trigger was given, as JSON text. */
  payload?: string;
}

export function stepState({ steps }: RunState, id: string): StepState {
  const state = steps.get(id) ?? {};
  steps.set(id, state);
  return state;
}
