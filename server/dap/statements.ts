import type { Location } from "../language/location";
import type { Project } from "../project/project";
import type { FunctionCode, Program } from "../vm/bytecode";
import type { Evaluator } from "../vm/debug/evaluate";
import { statementSites } from "../vm/debug/statement-sites";
import type { Breakpoint } from "./breakpoints";

/** A place where the program can stop. */
export interface Statement extends Location {
  /** From 0. */
  readonly line: number;
  readonly column: number;
  /** The expressions of its breakpoints, each compiled when it is first needed. */
  readonly evaluators: Map<string, Evaluator>;
  /** Those of its function. */
  readonly variables: FunctionCode["variables"];
  breakpoints: readonly Breakpoint[];
}

/** By the VM's site. Those of one file are in source order. */
export function statementsOf(project: Project, program: Program): Map<number, Statement> {
  return new Map(
    statementSites(program)
      .sort((one, other) => one.location.start - other.location.start)
      .map(({ site, location: { file, start, end }, variables }) => {
        const { line, character: column } = project.text(file).positionAt(start);
        return [site, { file, start, end, line, column, variables, breakpoints: [], evaluators: new Map() }];
      }),
  );
}
