// What the panel for an app and its page tell each other.
import type { AppReport, RunAppParameters } from "../../server/protocol/app-report";

/** The page keeps what was sent, so that it outlasts a reload of the window. */
export type SavedPage = Partial<RunAppParameters>;

export type PageRequest = ({ readonly kind: "run" } & Omit<RunAppParameters, "file">) | { readonly kind: "showError" };

/** A report, or why there is none. */
export interface PageState {
  readonly file: string;
  readonly report?: AppReport;
  readonly refusal?: string;
}
