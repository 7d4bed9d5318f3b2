import type { WorkflowGraph } from "../../server/protocol/graph";
import type { RunQuestion, StepOutcome } from "../../server/protocol/runs";

/** From the extension to the page: all that it shows. Every string is plain text. */
export interface PageState {
  readonly workflow: string;
  /** Absent once the workflow is gone or cannot be read. */
  readonly graph?: WorkflowGraph;
  readonly outcomes: readonly StepOutcome[];
  readonly question?: RunQuestion & { readonly id: number };
  readonly canRun: boolean;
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
  | { readonly kind: "openStep" | "runStep"; readonly step: string }
  | { readonly kind: "answer"; readonly question: number; readonly decision?: "approve" | "reject" };
