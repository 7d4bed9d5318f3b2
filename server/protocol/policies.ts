/** Request: `FileParameters` to `PolicyStatus`, or null for a file that no policy applies to. */
export const POLICY_STATUS = "boruna/policyStatus";

/** Request: `FileParameters` to `PolicyChoice[]`. The `choosePolicy` command sets one. */
export const POLICY_CHOICES = "boruna/policyChoices";

export interface PolicyStatus {
  /** A built-in name, or a file's path from the project's root. */
  readonly name: string;
  /** Where it comes from, as a sentence. */
  readonly detail: string;
  /** The policy's file. */
  readonly file?: string;
  readonly isValid: boolean;
}

export interface PolicyChoice {
  /** A built-in name or a file's URI. Absent for the choice that lets the project's files decide. */
  readonly policy?: string;
  readonly label: string;
  readonly description: string;
  readonly isCurrent: boolean;
}
