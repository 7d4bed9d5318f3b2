import type { Node } from "jsonc-parser";
import type { Explanation } from "../../../grammar/explanation";
import type { CapabilityName } from "../../capabilities/capabilities";
import type { FileId, Location } from "../../language/location";
import type { TextEdit } from "../text-edit";
import type { Format, Meaning } from "./shape";

export interface JsonText {
  readonly file: FileId;
  readonly text: string;
}

/** A JSON file held against its format. */
export interface JsonDocument extends JsonText {
  readonly format: Format;
  /** What the parser recovered, also from broken text. */
  readonly tree: Node | undefined;
  /** The tree, if it can be trusted: the text is JSON, and of a version that we know. Models are read from this. */
  readonly root: Node | undefined;
  /** Every string and key of `tree` that names something, in the order of the text. */
  readonly names: readonly MeaningfulName[];
  readonly problems: readonly FileProblem[];
  /** Keys that the file leaves out and that only the reference insists on. */
  readonly omissions: readonly { readonly object: Node; readonly key: string }[];
}

/** A string or a key. `text` is decoded; the location leaves out the quotes. */
export interface JsonName {
  readonly text: string;
  readonly location: Location;
}

export interface MeaningfulName extends JsonName {
  readonly meaning: Meaning;
  /** The string node; for a key, the first child of its property. */
  readonly node: Node;
}

export interface CapabilityEntry extends JsonName {
  /** What the name or alias means. Undefined for an unknown name. */
  readonly capability: CapabilityName | undefined;
  readonly node: Node;
}

export interface FileProblem extends Explanation {
  readonly kind: ProblemKind;
  readonly severity: "error" | "warning";
  readonly location: Location;
  /** The keys and indexes that lead to it. */
  readonly path?: readonly (string | number)[];
  readonly related?: readonly { readonly location: Location; readonly message: string }[];
  readonly fix?: JsonFix;
  /** Where the text can be read in two ways, the fix for the second. */
  readonly otherFix?: FileProblem["fix"];
}

export interface JsonFix {
  readonly title: string;
  readonly edits: readonly TextEdit[];
}

export type ProblemKind =
  | "syntax"
  | "too-deep"
  | "version"
  | "duplicate-key"
  | "unknown-key"
  | "missing-key"
  | "wrong-type"
  | "bad-value"
  | "empty"
  | "capability-alias"
  | "unknown-capability"
  | "unknown-step"
  | "unknown-input"
  | "confidence-gate"
  | "duplicate-edge"
  | "cycle";
