import { messageOf } from "../../../grammar/explanation";
import type { PolicyFile } from "../policies/policy-file";

export type PolicyError = Readonly<Record<string, string | number>> & {
  readonly error_kind: string;
  readonly message: string;
};

/** The `errors` of the reference's `policy validate --json`. It stops at the first; we give them all. */
export function policyErrors({ problems }: PolicyFile): PolicyError[] {
  return problems.map((problem) => ({ ...problem.reference, message: messageOf(problem) }));
}
