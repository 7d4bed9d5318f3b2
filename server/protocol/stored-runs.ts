// What a client needs to list stored runs and show one. Nothing here changes a store. Every string is plain text.
import type { WorkflowGraph } from "./graph";
import type { StoredRunListing } from "./run-report";
import type { RunView } from "./runs";

/** From the working folder. */
export const DEFAULT_DATA_DIR = ".boruna/data";

/** The folder inside a data folder that holds our runs. The reference keeps its own files beside it. */
export const RUNS_FOLDER = "ax-runs";

/** In a run's own folder. It grows whenever anything happens to the run. */
export const JOURNAL_FILE = "journal";

/** Request: `{ dataDir }`, a URI, to `StoredRunListing[]`, newest first. */
export const STORED_RUNS = "boruna/storedRuns";

/** Request: `StoredRunParameters` to `StoredRunView`. */
export const STORED_RUN = "boruna/storedRun";

export interface StoredRunParameters {
  readonly dataDir: string;
  readonly run: string;
}

export interface StoredRunView extends Pick<RunView, "status" | "summary" | "log" | "steps"> {
  readonly mode: StoredRunListing["mode"];
  /** The steps as they were stored, each with the calls that it made. Its places are those in today's files. */
  readonly graph: WorkflowGraph;
  /** The steps that ran a program, in order. Only these can be debugged. */
  readonly programs: readonly string[];
}
