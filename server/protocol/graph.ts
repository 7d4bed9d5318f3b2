import type { Location, Position } from "vscode-languageserver";
import type { FileParameters } from "./options";

/** Request: `FileParameters`, a workflow or a step's source, to `WorkflowGraph`, or null if it has no workflow. */
export const WORKFLOW_GRAPH = "boruna/workflowGraph";

/** Every string is plain text. */
export interface WorkflowGraph {
  /** The URI of `workflow.json`. */
  readonly workflow: string;
  readonly name: string;
  readonly policy: string;
  readonly steps: readonly GraphStep[];
  /** A broken workflow's may form a cycle. */
  readonly edges: readonly GraphEdge[];
}

export interface GraphEdge {
  readonly from: string;
  readonly to: string;
  /** What passes along it: a few words each, and a sentence for the tooltip. */
  readonly labels?: readonly {
    readonly kind: "type" | "flow" | "denied-flow";
    readonly text: string;
    readonly detail?: string;
  }[];
}

export interface GraphStep {
  readonly id: string;
  readonly kind: "source" | "approval_gate" | "external_trigger";
  /** Its id in `workflow.json`. */
  readonly location: Location;
  /** Its `main`, else the start of its source. */
  readonly source?: Location;
  readonly capabilities: readonly GraphCapability[];
  /** Why its capabilities cannot be told, such as a missing source. */
  readonly problem?: string;
}

export interface GraphCapability {
  readonly name: string;
  /** `unknown` while no policy is chosen, or the chosen one cannot be read. */
  readonly verdict: "allowed" | "denied" | "unknown";
  /** Why, as a sentence. */
  readonly reason: string;
  /** What its calls can touch, such as hosts or models. */
  readonly reach?: readonly string[];
}

/** Request: `WhyParameters` to `CapabilityRoute[]`. */
export const WHY = "boruna/why";

export interface WhyParameters extends FileParameters {
  /** Without one, the routes to every capability. */
  readonly capability?: string;
  /** The cursor. A capability there is the one that is meant, and the routes from there come first. */
  readonly position?: Position;
}

/** One way from a step, a function or a package to a call that needs the capability. */
export interface CapabilityRoute {
  readonly capability: string;
  readonly hops: readonly { readonly label: string; readonly location: Location }[];
}
