import type { Explanation } from "../../grammar/explanation";
import type { CapabilitySet } from "../capabilities/capability-set";
import type { FileId, Location } from "../language/location";
import type { RuleName } from "../project/rule-names";
import type { TextEdit } from "../project/text-edit";
import type { Severity } from "../protocol/diagnostics";

export interface Finding extends Explanation {
  readonly rule: RuleName;
  readonly severity: Severity;
  /** The reference's E-number, where it has one. */
  readonly code?: string;
  readonly location: Location;
  /** The fact, the cause and the way out as one text. It is only ever shown. */
  readonly message: string;
  readonly related?: readonly Related[];
  /** For a flow, the way from its source to its call. It is among the related places too. */
  readonly route?: readonly Related[];
  /** The steps that it holds for. A source or a library may serve others, for which it does not. */
  readonly concerns?: readonly { readonly workflow: FileId; readonly step: string }[];
  /** The capabilities that it is about, where it foresees that the gateway will deny them. */
  readonly denied?: CapabilitySet;
  /** For an error that leaves the workflow without a meaning, though others of its rule do not. */
  readonly isFatal?: boolean;
  /** Shown faded in an editor. */
  readonly isUnnecessary?: boolean;
  /** Worked out on demand, since most findings are never fixed. */
  readonly fixes?: () => readonly Fix[];
}

export interface Related {
  readonly location: Location;
  readonly message: string;
}

export interface Fix {
  /** Starts with a verb. */
  readonly title: string;
  /**
   * `safe`: the one right repair; it is preferred, and part of `--fix` and fix-all.
   * `choice`: a guess or a matter of taste; it is only offered.
   * `widening`: it grants a step or a policy more; it is only offered, and never preferred.
   */
  readonly kind: "safe" | "choice" | "widening";
  readonly edits: readonly TextEdit[];
  readonly newFiles?: readonly { readonly file: FileId; readonly text: string }[];
}

export function choice(title: string, ...edits: readonly TextEdit[]): Fix {
  return { title, kind: "choice", edits };
}

/** The fix that puts what was probably meant at a place. `text` is for where it is written otherwise, as in quotes. */
export function changeTo(meant: string, location: Location, text = meant): Fix {
  return choice(`Change to \`${meant}\``, { ...location, text });
}
