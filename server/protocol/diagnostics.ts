// The JSON of `check --json`.

export type Severity = "error" | "warning" | "info" | "hint";

export interface DiagnosticJson {
  readonly id: string;
  readonly rule: string;
  readonly severity: Severity;
  readonly message: string;
  readonly location: LocationJson;
  readonly related: readonly { readonly message: string; readonly location: LocationJson }[];
  readonly suggested_patches: readonly PatchJson[];
}

export interface PatchJson {
  readonly id: string;
  readonly description: string;
  readonly confidence: string;
  readonly rationale: string;
  readonly edits: readonly LineEdit[];
}

/** Whole lines. A file to create has no old text. */
export interface LineEdit {
  readonly file: string;
  readonly start_line: number;
  readonly old_text: string;
  readonly new_text: string;
}

/** Lines and columns start at 1, and columns count UTF-16 units. A server names the file by its URI. */
export interface LocationJson {
  readonly file: string;
  readonly line: number;
  readonly col: number;
  readonly end_line: number;
  readonly end_col: number;
}

export function isError({ severity }: { readonly severity: Severity }): boolean {
  return severity === "error";
}
