import type { Expression, Name, Span } from "../../../grammar/ast";
import { inFile } from "../../language/location";
import type { CheckedFunction, Referent } from "../../language/module";
import type { Type } from "../../language/types";
import {
  type Code,
  type Constant,
  type Effect,
  endsCode,
  type FunctionCode,
  type Instruction,
  TYPE,
  type TypeIndex,
} from "../bytecode";
import type { ProgramBuilder } from "./program-builder";

/** A piece of nested code that a branch can leave, as its level of nesting. */
export type Label = number;

/** The code of one function while it is written. What follows a jump is left out. */
export class FunctionBuilder {
  readonly checked: CheckedFunction;
  readonly program: ProgramBuilder;
  /** Where `return` goes in a function with `ensures`. */
  returnLabel: Label | undefined;
  loop: { readonly exit: Label; readonly next: Label } | undefined;
  private readonly locals: TypeIndex[];
  readonly offset: number;
  private readonly index: number;
  private code: Instruction[] = [];
  private level = 0;

  /** `offset` is that of the function's item in its file. */
  constructor(checked: CheckedFunction, program: ProgramBuilder, offset: number) {
    this.checked = checked;
    this.program = program;
    this.offset = offset;
    this.index = program.reach(checked);
    this.locals = checked.locals.map(({ type }) => this.typeIndex(type));
  }

  get isDead(): boolean {
    const last = this.code.at(-1);
    return last !== undefined && endsCode(last);
  }

  emit(instruction: Instruction): void {
    if (!this.isDead) this.code.push(instruction);
  }

  constant(kind: "int" | "float" | "bool" | "string" | "unit", value: Constant): void {
    this.emit({ op: "constant", type: TYPE[kind], value });
  }

  capability(effect: Omit<Effect, "site">, span: Span): void {
    if (this.isDead) return;
    this.emit({ op: "capability", effect: this.program.effects.push({ site: this.site(span), ...effect }) - 1 });
  }

  /** A place where a debugger may stop. */
  statement(span: Span): void {
    if (this.program.isDebug) this.emit({ op: "statement", site: this.site(span) });
  }

  /** Ends code that the types show cannot run, such as what follows a value of a type that has none. */
  unreachable(span: Span): void {
    if (!this.isDead) this.emit({ op: "no-match", site: this.site(span) });
  }

  nested(write: (label: Label) => void): Code {
    if (this.isDead) return [];
    const outer = this.code;
    const inner: Instruction[] = [];
    this.code = inner;
    write(++this.level);
    this.level--;
    this.code = outer;
    return inner;
  }

  depthOf(label: Label): number {
    return this.level - label;
  }

  branch(label: Label): void {
    this.emit({ op: "branch", depth: this.depthOf(label) });
  }

  site(span: Span): number {
    return this.program.sites.push({ function: this.index, ...inFile(span, this.offset) }) - 1;
  }

  /** Moves the top operand into a new local. */
  keep(type: Type): number {
    const local = this.newLocal(type);
    this.emit({ op: "set", local });
    return local;
  }

  newLocal(type: Type): number {
    return this.locals.push(this.typeIndex(type)) - 1;
  }

  typeIndex(type: Type): TypeIndex {
    return this.program.types.indexOf(type);
  }

  typeIndexOf(expression: Expression): TypeIndex {
    return this.typeIndex(this.checked.typeOf(expression));
  }

  /** The checker has resolved every name of a function that may be compiled. */
  referent<Kind extends Referent["kind"]>(name: Name | undefined, kind: Kind): Extract<Referent, { kind: Kind }> {
    const referent = name && this.checked.referentOf(name);
    if (referent?.kind !== kind)
      throw new Error(`\`${this.checked.signature.name}\` has errors and cannot be compiled`);
    return referent as Extract<Referent, { kind: Kind }>;
  }

  finish(result: Type): FunctionCode {
    const { item, signature, locals } = this.checked;
    const parameters = signature.parameters.map(({ type }) => type);
    const named = this.program.isDebug ? locals : [];
    return {
      name: signature.name,
      file: signature.file,
      span: inFile(item.name ?? item, this.offset),
      id: this.program.declarations.functionId(this.checked),
      type: this.typeIndex({ kind: "function", parameters, result }),
      declared: signature.declared,
      isHost: signature.isHost,
      locals: this.locals,
      variables: named.map(({ name, visible }) => ({ name: name.text, visible: inFile(visible, this.offset) })),
      body: this.code,
    };
  }
}

/** Compiles any expression. The parts of the compiler are handed it, as they call each other in a circle. */
export type CompileValue = (code: FunctionBuilder, expression: Expression) => void;

/** For a value that an operation looks into. One of unknown type cannot exist. */
export function compileOperand(code: FunctionBuilder, expression: Expression, value: CompileValue): void {
  value(code, expression);
  if (code.checked.typeOf(expression).kind === "unknown") code.unreachable(expression);
}
