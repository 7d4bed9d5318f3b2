// The programs of a plan, as the debugger knows them.
import { messageOf } from "../../../grammar/explanation";
import type { Location } from "../../language/location";
import type { Module } from "../../language/module";
import { usersAmong } from "../../project/analysis/source-users";
import type { Project } from "../../project/project";
import { isError } from "../../protocol/diagnostics";
import { SOURCE_RULES } from "../../rules/source/rules";
import type { FunctionCode, Program } from "../../vm/bytecode";
import { type Frame, statementSites } from "../../vm/debug/debugger";
import { type Evaluator, prepareExpression } from "../../vm/debug/evaluate";
import type { Limits } from "../../vm/execution";
import type { PlannedSourceStep, RunPlan } from "../plan";
import type { Breakpoint } from "./breakpoints";

export interface Debuggee {
  readonly plan: RunPlan;
  /** Undefined for a file. */
  readonly step: PlannedSourceStep | undefined;
  /** By the number that the VM has for each statement's site. */
  readonly statements: ReadonlyMap<number, Statement>;
  /** For watches, hovers, conditions and logpoints. An expression that cannot be compiled answers with the reason. */
  evaluatorFor(frame: Frame, expression: string): Evaluator;
}

/** A place where the program can stop. Its line and column count from 0. */
export interface Statement extends Location {
  readonly line: number;
  readonly column: number;
  /** The variables of the function that it is in. */
  readonly variables: FunctionCode["variables"];
  breakpoints: readonly Breakpoint[];
  /** The expressions of its breakpoints, each compiled when it is first needed. */
  readonly evaluators: Map<string, Evaluator>;
}

/** In the order of the run. The plan must have been made with `debug`. */
export function debuggeesOf(project: Project, plan: RunPlan, interruption: Limits["interruption"]): Debuggee[] {
  function debuggeeOf(program: Program, step?: PlannedSourceStep): Debuggee {
    const root = project.module((program.functions[program.entry] as FunctionCode).file) as Module;
    return {
      plan,
      step,
      statements: statementsOf(project, program),
      evaluatorFor(frame, expression) {
        const prepared = prepareExpression(
          root,
          frame,
          expression,
          (module) => firstError(project, module),
          interruption,
        );
        return typeof prepared === "string" ? async () => ({ error: prepared }) : prepared;
      },
    };
  }
  if (plan.kind === "file") return [debuggeeOf(plan.program)];
  const running = plan.steps.filter(({ id }) => plan.replayed?.has(id) ?? true);
  return running.flatMap((step) => (step.kind === "source" ? debuggeeOf(step.program, step) : []));
}

function statementsOf(project: Project, program: Program): Map<number, Statement> {
  return new Map(
    statementSites(program).map(({ site, location, variables }) => {
      const { line, character: column } = project.text(location.file).positionAt(location.start);
      return [site, { ...location, line, column, variables, breakpoints: [], evaluators: new Map() }];
    }),
  );
}

function firstError(project: Project, module: Module): string | undefined {
  const reports = SOURCE_RULES.flatMap((rule) => [...(rule.source?.(module, project, usersAmong(project, [])) ?? [])]);
  return reports.filter(isError).map(messageOf)[0];
}
