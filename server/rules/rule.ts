import { messageOf } from "../../grammar/explanation";
import type { FileId } from "../language/location";
import type { Module } from "../language/module";
import type { SourceUsers } from "../project/analysis/source-users";
import type { Manifest } from "../project/packages/manifest";
import type { PolicyInForce } from "../project/policies/policy-file";
import type { Project } from "../project/project";
import type { RuleName } from "../project/rule-names";
import type { Workflow } from "../project/workflows/workflow";
import type { Finding, Fix } from "./finding";

/** A finding before the checker has named its rule and applied the user's settings. */
export type Report = Omit<Finding, "rule" | "message">;

export function toFinding({ name }: Rule, report: Report, severity = report.severity): Finding {
  // With all keys written out, every finding has one hidden class. That is several times quicker to make and to read.
  return {
    rule: name,
    severity,
    code: report.code,
    location: report.location,
    fact: report.fact,
    cause: report.cause,
    wayOut: report.wayOut,
    message: messageOf(report),
    related: report.related,
    route: report.route,
    concerns: report.concerns,
    denied: report.denied,
    isFatal: report.isFatal,
    isUnnecessary: report.isUnnecessary,
    fixes: report.fixes,
  } satisfies Record<keyof Finding, unknown>;
}

/** Each hook reports only what lies in the file that it is given. They run on every edit, so they must be cheap. */
export interface Rule {
  readonly name: RuleName;
  /** One sentence, for settings, SARIF and completion. */
  readonly summary: string;
  /** Nothing silences or lowers its errors: they leave a file without a meaning, or no gateway stands behind them. */
  readonly isFatal?: boolean;
  /** Unless a setting raises it, nothing that it finds shows in a terminal or fails a check. */
  readonly givesOnlyHints?: boolean;
  source?(module: Module, project: Project, users: SourceUsers): Iterable<Report>;
  workflow?(workflow: Workflow, project: Project): Iterable<Report>;
  manifest?(manifest: Manifest, project: Project): Iterable<Report>;
  /** For every file of ours, whatever its role, readable or not. */
  file?(file: FileId, project: Project): Iterable<Report>;
  /** Its findings for a run of a workflow or a file under that policy, wherever they lie, in place of those of the other hooks. */
  underPolicy?(file: FileId, project: Project, inForce: PolicyInForce): Iterable<Report>;
  /** For fix-all, in place of the findings' own fixes, where those would do the same work over and over. */
  fixTogether?(findings: readonly Finding[], module: Module, project: Project): Fix | undefined;
}
