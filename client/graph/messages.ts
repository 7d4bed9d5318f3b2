import type { GraphStep, WorkflowGraph } from "../../server/protocol/graph";

/** From the extension to the page: all that it shows. Every string is plain text. */
export interface PageState {
  /** Null once the workflow is gone or cannot be read. */
  readonly graph: WorkflowGraph | null;
  readonly outcomes: readonly StepOutcome[];
  readonly canRun: boolean;
}

/** How a step fared in the last run. */
export interface StepOutcome {
  readonly id: GraphStep["id"];
  readonly status: string;
  /** Its value, or why it failed. */
  readonly detail?: string;
}

/** From the page to the extension. The page names a step, and never a file or a command. */
export type PageRequest =
  | { readonly kind: "ready" | "runWorkflow" | "pickPolicy" }
  | { readonly kind: "openStep" | "runStep"; readonly step: string };
