import type { FileId } from "../../language/location";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { SourceText } from "../../project/source-text";
import type { Finding } from "../../rules/finding";
import type { RunFailure } from "../outcome";
import type { RunMode, RunPlan } from "../plan";

export interface RunRequest {
  /** A built-in name or a FileId, in place of the project's choice. */
  readonly policy?: string | undefined;
  readonly mode?: RunMode;
  readonly maxSteps?: number | undefined;
  /** Compiles the file, or the step that was asked for, with the debugger's hooks. */
  readonly debug?: boolean;
}

/** A plan or a refusal, with what its report needs. It holds nothing that a later edit changes. */
export type PreparedRun<Plan extends RunPlan = RunPlan> = RunBasis &
  ({ readonly plan: Plan; readonly refusal: undefined } | { readonly plan: undefined; readonly refusal: RunFailure });

interface RunBasis {
  readonly mode: RunMode;
  readonly policy: PolicyInForce;
  readonly demoFile: FileId | undefined;
  /** The errors that refuse the run, or those that it goes ahead despite. */
  readonly findings: readonly Finding[];
  /** Of every file that a finding or a program can point into. */
  readonly texts: ReadonlyMap<FileId, SourceText>;
}
