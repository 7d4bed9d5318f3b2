import type { Location, Position } from "vscode-languageserver";
import type { FileParameters } from "./options";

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
