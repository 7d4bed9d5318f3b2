// Framework apps: files with `init`, `update` and `view`, which run in demo mode only.

import type { FileId } from "../language/location";
import { showType } from "../language/show";
import type { Type } from "../language/types";
import type { AppHistory, AppReport, AppScreen, AppValidation } from "../protocol/app-report";
import { isError } from "../protocol/diagnostics";
import { findingJson } from "../rules/diagnostics-json";
import { findingsBehind } from "../rules/findings-behind";
import { isCapabilityRule } from "../rules/registry";
import { type AppRunRequest, moduleOfApp, planApp, protocolProblems } from "../run/apps/plan-app";
import type { FilePlan } from "../run/plan";
import { createRuns, type PreparedRun, type RunOptions } from "./runs";
import type { Workspace } from "./workspace";

export type { AppRunRequest };

/** As with `Runs`, a failed or refused run is a report. */
export interface Apps {
  /** The errors in the file and in what it imports, and where it breaks the protocol. */
  validate(file: FileId): AppValidation;
  plan(request: AppRunRequest): PreparedRun<FilePlan>;
  execute<Json = unknown>(run: PreparedRun<FilePlan>, options?: RunOptions<Json>): Promise<AppReport<Json>>;
}

export function createApps(workspace: Workspace): Apps {
  const runs = createRuns(workspace);
  return {
    validate: (file) => validate(workspace, file),
    plan: (request) => planApp(workspace, request),
    async execute<Json>(run: PreparedRun<FilePlan>, options: RunOptions<Json> = {}) {
      const report = await runs.execute(run, options);
      // A run that was refused, or ended from outside, has no history.
      const { initial = null, cycles = [], failed_message = null } = report as Partial<AppHistory<string>>;
      const json = (text: string | null): Json | null =>
        text === null ? null : (options.readJson ?? JSON.parse)(text);
      const values = (screen: AppScreen<string> | null): Pick<AppScreen<Json>, "state" | "view"> => ({
        state: json(screen?.state ?? null),
        view: json(screen?.view ?? null),
      });
      return {
        ...report,
        initial: initial && { ...initial, ...values(initial) },
        cycles: cycles.map((cycle) => ({ ...cycle, ...values(cycle), effects: cycle.effects.map(json) })),
        failed_message,
        ...values(cycles.at(-1) ?? initial),
      };
    },
  };
}

function validate({ project, checker, nameFile }: Workspace, file: FileId): AppValidation {
  const module = moduleOfApp(project, file);
  const findings = findingsBehind(project, checker, file).filter(isError);
  const isUnderstood = findings.every(({ rule }) => isCapabilityRule(rule));
  // An annotation on `update` or `view` breaks the protocol too, and is told once.
  const errors = [
    ...(isUnderstood ? protocolProblems(module).map((problem) => ({ rule: "invalid-app", ...problem })) : []),
    ...findings.filter(({ rule }) => !isUnderstood || rule !== "framework-purity"),
  ];
  const shown = (type: Type | undefined): string | null => (type ? showType(type) : null);
  return {
    valid: errors.length === 0,
    has_policies: module?.functionNamed("policies") !== undefined,
    state_type: shown(module?.functionNamed("init")?.signature.result),
    message_type: shown(module?.functionNamed("update")?.signature.parameters[1]?.type),
    errors: errors.map((each) => findingJson(project, each, nameFile)),
  };
}
