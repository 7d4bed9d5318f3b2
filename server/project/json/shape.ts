import type { Node } from "jsonc-parser";

/** A file format as data. The same description validates a file and drives completion and hover in it. */
export interface Format {
  /** As in "This is not a valid workflow". */
  readonly title: string;
  readonly shape: Shape;
  /** Whether every unknown key is an error. Otherwise only one that seems meant as a known key is, and the rest are warnings. */
  readonly isStrict: boolean;
  /** The key that holds the format's version, and the versions that can be read. */
  readonly version?: { readonly key: string; readonly known: readonly number[] };
}

export type Shape = PlainShape | ChoiceShape;

export type PlainShape =
  | StringShape
  | { readonly type: "integer"; readonly least: number; readonly most?: number }
  | { readonly type: "boolean" }
  | { readonly type: "any" }
  | { readonly type: "array"; readonly items: Shape; readonly isNonEmpty?: boolean; readonly length?: number }
  | RecordShape
  /** An object whose keys the user chooses. */
  | { readonly type: "map"; readonly keys: StringShape; readonly values: Shape; readonly isNonEmpty?: boolean };

export interface StringShape {
  readonly type: "string";
  readonly meaning?: Meaning;
  /** The only values allowed. */
  readonly values?: readonly string[];
  /** Another value than those is ignored, and so only a warning. */
  readonly isOtherValueHarmless?: boolean;
  readonly isNonEmpty?: boolean;
  readonly pattern?: { readonly test: RegExp; readonly expected: string };
}

export interface RecordShape {
  readonly type: "record";
  readonly fields: ReadonlyMap<string, Field>;
  /** Unknown keys go unreported, where a fault elsewhere leaves it open which keys belong. */
  readonly isOpen?: boolean;
  /** Keys that belong elsewhere in the format, each with a sentence that says where. Here they would have no effect. */
  readonly misplaced?: ReadonlyMap<string, string>;
}

export interface ChoiceShape {
  readonly type: "choice";
  /** What the value must be, if the choice is between types. */
  readonly expected?: string;
  /** The shape that holds for the value as it is written. */
  pick(node: Node | undefined): PlainShape;
}

export interface Field {
  readonly shape: Shape;
  /** Markdown. */
  readonly doc: string;
  /** `reference`: only Boruna's reference implementation insists on it. */
  readonly required?: "always" | "reference";
  readonly isNullable?: boolean;
  /** What other tools call this key. Such a word counts as a misspelling of it. */
  readonly mistakenNames?: readonly string[];
  /** What a fix writes when a required key is missing. */
  readonly usualValue?: number;
}

/** What a string or a user-chosen key names. */
export type Meaning =
  | "capability"
  /** Where a step gets its id. */
  | "step-id"
  | "step-reference"
  | "input-name"
  /** `STEP.result`. */
  | "input-reference"
  /** Paths are relative to the file's folder. */
  | "source-path"
  | "calibration-path"
  | "folder-path"
  /** Where a package gets its name. */
  | "package-name"
  | "dependency-name"
  | "dependency-version"
  | "module-name"
  /** A built-in name or a path. */
  | "policy"
  /** In a policy, what its workflows reach or could reach. */
  | "host"
  | "model"
  | "flow-source"
  | "flow-sink"
  | "flow-field"
  /** `FILE#FUNCTION`, from the project's root. */
  | "trusted-function"
  | "rule-name";

export const TEXT: StringShape = { type: "string" };
export const NON_EMPTY_TEXT: StringShape = { type: "string", isNonEmpty: true };
export const BOOLEAN: Shape = { type: "boolean" };
export const COUNT: Shape = { type: "integer", least: 0 };
export const CAPABILITY: StringShape = { type: "string", meaning: "capability" };

export function recordOf(
  fields: Readonly<Record<string, Field>>,
  misplaced: Readonly<Record<string, string>> = {},
): RecordShape {
  return { type: "record", fields: new Map(Object.entries(fields)), misplaced: new Map(Object.entries(misplaced)) };
}

export function arrayOf(items: Shape): PlainShape {
  return { type: "array", items };
}

export function plainShape(shape: Shape, node: Node | undefined): PlainShape {
  return shape.type === "choice" ? shape.pick(node) : shape;
}
