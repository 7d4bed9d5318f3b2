import type { Node } from "jsonc-parser";
import type { CapabilitySet } from "../../capabilities/capability-set";
import type { FileId, Location } from "../../language/location";
import type { CapabilityEntry, FileProblem, JsonDocument, JsonName } from "../json/document";

/** A `workflow.json` of either shape. It is read from that one file; text that is not JSON gives no steps. */
export interface Workflow {
  readonly file: FileId;
  readonly folder: FileId;
  readonly json: JsonDocument;
  readonly shape: "array" | "object";
  /** As written, else the folder's name. */
  readonly name: string;
  /** As written, else `1.0.0`. */
  readonly version: string;
  readonly description: string;
  /** The `steps` key, else the start of the file. */
  readonly stepsKey: Location;
  /** As written, less those without an id and repeats of an id. */
  readonly steps: readonly Step[];
  readonly edges: readonly Edge[];
  /** An array without `edges` or `depends_on`: each step runs after the one before. */
  readonly isSequence: boolean;
  /** The order of a run. Steps in a cycle, or behind one, are left out. */
  readonly order: readonly Step[];
  /** What the file alone shows. A missing source, `main` or calibration is found by the `invalid-workflow` rule. */
  readonly problems: readonly FileProblem[];
  stepNamed(id: string): Step | undefined;
  /** Direct ones, each once: by edge, `depends_on`, `inputs` or the sequence. */
  dependenciesOf(step: Step): readonly Step[];
  /** Whether `later` depends on `earlier`, directly or not. */
  runsBefore(earlier: Step, later: Step): boolean;
  /** The step whose result `step_input(name)` gives to `step`. */
  inputSource(step: Step, name: string): Step | undefined;
}

export interface Edge {
  readonly from: JsonName;
  readonly to: JsonName;
  readonly node: Node;
}

export type Step = SourceStep | GateStep | TriggerStep;

export interface StepBase {
  readonly id: string;
  readonly idLocation: Location;
  /** The step's object, for edits. */
  readonly node: Node;
  readonly capabilitiesKey: Location | undefined;
  readonly capabilities: readonly CapabilityEntry[];
  /** The known names in `capabilities`, and `step.input` if the step has any input. */
  readonly listed: CapabilitySet;
  /** False if the list is malformed, has an unknown name or a misspelt key, so that the user may have meant more than `listed`. */
  readonly isListClear: boolean;
  readonly inputsKey: Location | undefined;
  readonly inputs: readonly StepInput[];
  readonly dependsOn: readonly JsonName[];
  readonly timeoutMs: number | undefined;
  readonly retry: Retry | undefined;
  /** `budget.max_calls`. */
  readonly maxCalls: number | undefined;
  readonly maxTokens: number | undefined;
}

export interface SourceStep extends StepBase {
  readonly kind: "source";
  /** Undefined if the key is missing, empty or no string. The file need not exist. */
  readonly source: PathName | undefined;
}

export interface GateStep extends StepBase {
  readonly kind: "approval_gate";
  readonly requiredRole: string | undefined;
  readonly condition: string | undefined;
  readonly confidenceGate: ConfidenceGate | undefined;
}

export interface TriggerStep extends StepBase {
  readonly kind: "external_trigger";
  readonly description: string | undefined;
}

export interface PathName extends JsonName {
  readonly file: FileId;
}

export interface StepInput {
  /** The key, which `step_input` takes. */
  readonly name: JsonName;
  /** The whole `STEP.result`. */
  readonly reference: JsonName;
  /** Its part before the dot. */
  readonly step: JsonName;
}

export interface Retry {
  readonly maxAttempts: number;
  readonly onTransient: boolean;
  readonly retryOn: readonly string[];
}

export interface ConfidenceGate {
  readonly sourceStep: JsonName;
  /** `project.calibration(calibration.file)` reads it. */
  readonly calibration: PathName;
  readonly alphaPermille: number;
}
