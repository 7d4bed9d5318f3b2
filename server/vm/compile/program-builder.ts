import type { CheckedFunction, Module, Signature } from "../../language/module";
import type { Effect, FunctionCode, Program, Site } from "../bytecode";
import { Declarations } from "./declarations";
import { TypeTable } from "./type-table";

/** The tables of a program while its functions are compiled. */
export class ProgramBuilder {
  readonly declarations: Declarations;
  readonly types: TypeTable;
  readonly isDebug: boolean;
  readonly sites: Site[] = [];
  readonly effects: Effect[] = [];
  private readonly functions: FunctionCode[] = [];
  private readonly reached: CheckedFunction[] = [];
  private readonly indices = new Map<CheckedFunction, number>();

  constructor(root: Module, isDebug: boolean) {
    this.declarations = new Declarations(root);
    this.types = new TypeTable(this.declarations);
    this.isDebug = isDebug;
  }

  functionIndex(signature: Signature): number {
    return this.reach(this.declarations.functionOf(signature));
  }

  reach(checked: CheckedFunction): number {
    if (!this.indices.has(checked)) this.indices.set(checked, this.reached.push(checked) - 1);
    return this.indices.get(checked) as number;
  }

  /** Compiles the functions that were reached, and those that they reach. */
  compilePending(compileOne: (checked: CheckedFunction, program: ProgramBuilder) => FunctionCode): void {
    while (this.functions.length < this.reached.length) {
      this.functions.push(compileOne(this.reached[this.functions.length] as CheckedFunction, this));
    }
  }

  finish(entry: number): Program {
    return { types: this.types.finish(), functions: this.functions, entry, sites: this.sites, effects: this.effects };
  }
}
