import type { Location } from "vscode-languageserver";
import type { FileParameters } from "./options";

/** Request: `WhyParameters` to `CapabilityRoute[]`. */
export const WHY = "boruna/why";

export interface WhyParameters extends FileParameters {
  /** Without one, the routes to every capability. */
  readonly capability?: string;
}

/** One way from a step, a function or a package to a call that needs the capability. */
export interface CapabilityRoute {
  readonly capability: string;
  readonly hops: readonly { readonly label: string; readonly location: Location }[];
}
