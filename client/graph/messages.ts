import type { WorkflowGraph } from "../../server/protocol/graph";
import type { RunQuestion, StepOutcome } from "../../server/protocol/runs";

/** Every string is plain text. */
export interface PageContent {
  readonly graph?: WorkflowGraph;
  /** Stands in for a graph that cannot be had or has no steps. */
  readonly remark: string;
  readonly outcomes: readonly StepOutcome[];
  readonly question?: RunQuestion & { readonly id: number };
  /** Set if the outcomes are a stored run's. Its `programs` are the steps that can be debugged. */
  readonly stored?: { readonly label: string; readonly programs: readonly string[] };
}

/** From the extension to the page: all that it shows. */
export interface PageState extends PageContent {
  readonly subject: string;
  readonly canRun: boolean;
}

/** What VS Code keeps of the page while it is hidden, and across a reload of the window. */
export interface SavedPage {
  readonly subject?: string;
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
  | { readonly kind: "openStep"; readonly step: string }
  | { readonly kind: "runStep"; readonly step: string }
  | { readonly kind: "debug"; readonly step?: string }
  | { readonly kind: "answer"; readonly question: number; readonly decision?: "approve" | "reject" };
