import type { GraphStep, WorkflowGraph } from "../../server/protocol/graph";

/** From the extension to the page: all that it shows. Every string is plain text. */
export interface PageState {
  readonly workflow: string;
  /** Absent once the workflow is gone or cannot be read. */
  readonly graph?: WorkflowGraph;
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

/** What VS Code keeps of the page while it is hidden, and across a reload of the window. */
export interface SavedPage {
  readonly workflow?: string;
  readonly shape?: Shape;
  /** Absent while the graph is fitted to the page. */
  readonly camera?: Camera;
}

/** The way that the steps run. `narrow` runs down too, with narrow cards. */
export type Shape = "down" | "right" | "narrow";

export interface Camera {
  readonly x: number;
  readonly y: number;
  readonly scale: number;
}

/** From the page to the extension. The page names a step, and never a file or a command. */
export type PageRequest =
  | { readonly kind: "ready" | "runWorkflow" | "pickPolicy" }
  | { readonly kind: "openStep" | "runStep"; readonly step: string };
