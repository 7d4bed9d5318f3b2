import { type Explanation, messageOf } from "../../../grammar/explanation";
import type { Policy } from "../../capabilities/policy";
import type { FileId } from "../../language/location";
import type { FileProblem, JsonDocument } from "../json/document";

export interface PolicyFile {
  readonly file: FileId;
  readonly json: JsonDocument;
  /** Undefined if there is any problem. */
  readonly policy: Policy | undefined;
  /** In the order in which the reference checks, so the first is the one that it would give. */
  readonly problems: readonly PolicyProblem[];
}

export interface PolicyProblem extends FileProblem {
  /** With `message`, an entry of `errors` in `policy validate --json`. */
  readonly reference: {
    readonly error_kind: string;
    readonly path?: string;
    readonly found?: string | number;
    readonly hint?: string;
    readonly field?: string;
  };
}

export type PolicyInForce = ChosenPolicy &
  (
    | { readonly kind: "valid"; readonly policy: Policy; readonly source: PolicyFile | undefined }
    /** Neither of these is a verdict: nothing is allowed or denied by it. */
    | ({ readonly kind: "invalid"; readonly policy: undefined; readonly source: PolicyFile } & Unusable)
    | ({ readonly kind: "unreadable"; readonly policy: undefined; readonly source: undefined } & Unusable)
  );

interface Unusable extends Explanation {
  /** The explanation as one text. */
  readonly reason: string;
}

export interface ChosenPolicy {
  /** To show: a built-in name, or the file's path from the project's root. */
  readonly name: string;
  /** `option` is `--policy` or the editor's choice. With `nothing`, the policy is `default`. */
  readonly chosenBy: "option" | "settings" | "nearest" | "nothing";
  /** Undefined for a built-in policy. */
  readonly file: FileId | undefined;
}

export type PolicyError = Readonly<Record<string, string | number>> & {
  readonly error_kind: string;
  readonly message: string;
};

/** The `errors` of the reference's `policy validate --json`. It stops at the first; we give them all. */
export function policyErrors({ problems }: PolicyFile): PolicyError[] {
  return problems.map((problem) => ({ ...problem.reference, message: messageOf(problem) }));
}
