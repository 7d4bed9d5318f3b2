import {
  type ChainLink,
  compact,
  type Expression,
  type FunctionItem,
  type Name,
  type Pattern,
  spanOf,
} from "../../../grammar/ast";
import { findCapability } from "../../capabilities/capabilities";
import { partWithoutJson } from "../data-types";
import type { Lookup } from "../declarations/item-context";
import type { FileScope } from "../declarations/namespace";
import { typeOfFunction } from "../declarations/signature";
import { sameElements } from "../lists";
import type { CheckedFunction, Local, Referent, Signature, Use } from "../module";
import type { NodeTable } from "../node-table";
import type { Problem } from "../problems";
import { BOOL, type EnumType, type Type, UNKNOWN } from "../types";
import { BodyContext, literalType } from "./body-context";
import { checkCoverage } from "./coverage";
import { visitExpression } from "./expressions";
import { undecidedIn } from "./inference";
import { checkBlock } from "./statements";

export function checkFunction(item: FunctionItem, signature: Signature, scope: FileScope): FunctionResult {
  const context = new BodyContext(signature, scope, visitExpression);
  checkHeader(context, item);
  checkContracts(context, item, "requires");
  checkBody(context, item);
  checkPostconditions(context, item);
  decideRemainingTypes(context);
  for (const { match, subject } of context.matches) checkCoverage(context, match, context.inference.settle(subject));
  return new FunctionResult(item, context);
}

function checkHeader(context: BodyContext, item: FunctionItem): void {
  if (item.name) context.referents.add(item.name, { kind: "function", signature: context.signature });
  if (item.parameters.length > 1) context.positionsOf(item.parameters, "parameter");
  const visible = { start: item.signatureEnd, end: item.end };
  for (const { name, type } of item.parameters) {
    context.declare(name, "parameter", context.resolveType(type), visible, false, type.kind === "function-type");
  }
  if (item.result) context.resolveType(item.result);
}

function checkBody(context: BodyContext, item: FunctionItem): void {
  const { body } = item;
  if (!body) return;
  const { isHost, result } = context.signature;
  const mayBeHost = body.statements.length === 0 && item.annotation?.names.some(({ text }) => !findCapability(text));
  const givesValue = item.result && !isHost && !mayBeHost;
  context.types.add(
    body,
    checkBlock(context, body, givesValue ? { type: result, cause: { kind: "result" } } : "dropped"),
  );
}

/** They see the body's own `let`s, as on the reference, but only those that every `return` has passed. */
function checkPostconditions(context: BodyContext, item: FunctionItem): void {
  const first = item.clauses.find(({ kind }) => kind === "ensures");
  if (!first) return;
  const { body } = item;
  const firstExit = context.firstReturn?.start ?? item.end;
  for (const local of context.locals) {
    if (local.origin === "let" && local.visible.end === body?.end && local.visible.start <= firstExit)
      context.reveal(local);
  }
  const name = { text: "result", start: first.start, end: first.start };
  context.declare(name, "result", context.signature.result, { start: first.start, end: body?.start ?? item.end });
  checkContracts(context, item, "ensures");
  context.uses.sort((left, right) => left.start - right.start);
}

function checkContracts(context: BodyContext, item: FunctionItem, kind: "requires" | "ensures"): void {
  context.isInContract = true;
  for (const clause of item.clauses)
    if (clause.kind === kind) context.check(clause.condition, BOOL, { kind: "condition" });
  context.isInContract = false;
}

function decideRemainingTypes(context: BodyContext): void {
  const { inference, problems } = context;
  if (!inference.hasVariables) return;
  inference.applyGuesses();
  const hasErrors =
    inference.metUnknown || context.hasUnresolvedName || problems.some(({ kind }) => kind !== "mixed-numbers");
  const known = problems.length;
  checkDecodedTypes(context);
  if (context.messages.length > 0) checkMessageTypes(context);
  inference.giveUpWaiting();
  // The code with the error may be just what was meant to decide these.
  if (hasErrors) problems.length = known;

  context.types.replaceAll((type) => inference.settle(type));
  for (const local of context.locals) local.type = inference.settle(local.type);
  for (const [index, problem] of problems.entries()) problems[index] = settleProblem(problem, context);
  checkBounds(context);
  if (inference.endlessAt) context.report({ kind: "endless-type", ...spanOf(inference.endlessAt) });
}

/** The decoder is led by the type, so every part of it must be decided. */
function checkDecodedTypes(context: BodyContext): void {
  const seen = new Set<Type>();
  for (const { call, builtin, type } of context.bounded) {
    const variables = builtin.bound?.kind === "decoded" ? undecidedIn([type], seen) : [];
    if (variables.length === 0) continue;
    context.report({ kind: "undecided", ...spanOf(call.callee), what: "json" });
    context.inference.abandon(variables);
  }
}

function checkBounds(context: BodyContext): void {
  for (const { call, builtin, type } of context.bounded) {
    const actual = context.inference.settle(type);
    if (builtin.bound?.kind === "ordered") {
      if (["int", "float", "string", "unknown", "never"].includes(actual.kind)) continue;
      context.report({ kind: "not-ordered", ...spanOf(call.arguments.at(-1) ?? call), builtin, actual });
    } else {
      const part = partWithoutJson(actual);
      const span = (builtin.bound?.kind === "json" && call.arguments[0]) || call.callee;
      if (part) context.report({ kind: "not-json", ...spanOf(span), actual, part });
    }
  }
}

/** What stays undecided in a message's type takes any value. That is safe only while nothing looks into the value. */
function checkMessageTypes(context: BodyContext): void {
  const { inference } = context;
  const inspected = new Set(undecidedIn([...context.inspected, ...inference.awaitedTypes()]));
  const seen = new Set<Type>();
  for (const { receive, type } of context.messages) {
    const variables = undecidedIn([type], seen);
    if (!variables.some((variable) => inspected.has(variable))) continue;
    context.report({ kind: "undecided", ...spanOf(receive), what: "message" });
    inference.abandon(variables);
  }
}

function settleProblem(problem: Problem, { inference }: BodyContext): Problem {
  switch (problem.kind) {
    case "mismatch":
      return { ...problem, expected: inference.settle(problem.expected), actual: inference.settle(problem.actual) };
    case "not-callable":
    case "operand":
      return { ...problem, actual: inference.settle(problem.actual) };
    case "unknown-field":
    case "unknown-variant":
      return { ...problem, owner: inference.settle(problem.owner) };
    default:
      return problem;
  }
}

export class FunctionResult implements CheckedFunction {
  readonly signature: Signature;
  readonly problems: readonly Problem[];
  readonly additions: readonly Name[];
  readonly uses: readonly Use[];
  readonly locals: readonly Local[];
  readonly mayHaveHiddenUses: boolean;
  readonly callsValues: boolean;
  private readonly lookups: readonly Lookup[];
  private marks = UNMARKED;
  private readonly referents: NodeTable<Referent>;
  private readonly types: NodeTable<Type>;

  constructor(
    readonly item: FunctionItem,
    context: BodyContext,
  ) {
    const isBroken = item.problems.length > 0;
    this.signature = context.signature;
    this.problems = compact(isBroken ? [] : context.problems);
    this.additions = compact(context.additions);
    this.uses = compact(context.uses);
    this.locals = compact(context.locals);
    this.mayHaveHiddenUses = isBroken || context.hasUnresolvedName;
    this.callsValues = context.callsValues;
    this.lookups = compact(context.lookups);
    this.referents = context.referents.trim();
    this.types = context.types.trim();
  }

  referentOf(name: Name): Referent | undefined {
    return this.referents.get(name);
  }

  typeOf(node: Expression | Pattern | ChainLink): Type {
    if (!("kind" in node)) return this.types.get(node) ?? UNKNOWN;
    if (node.kind !== "reference") return literalType(node) ?? this.types.get(node) ?? UNKNOWN;
    const referent = this.referents.get(node);
    if (referent?.kind === "function") return typeOfFunction(referent.signature);
    return referent?.kind === "local" ? referent.type : UNKNOWN;
  }

  /** False if it surely names none of the functions that have these marks. */
  mayName(marks: number): boolean {
    if (this.marks === UNMARKED) this.marks = marksOf(this.lookups.filter(({ kind }) => kind === "function"));
    return (this.marks & marks) !== 0;
  }

  /**
   * Whether every name in the function means in that scope what it meant when it was checked. `inDoubt` has the marks
   * of the names that may not, if those are known.
   */
  holdsIn({ functionNames, typeNames }: FileScope, inDoubt: number | undefined): boolean {
    if (inDoubt !== undefined && !this.mayName(inDoubt)) return true;
    return this.lookups.every(({ kind, name, answer }) => {
      if (kind === "variant") return sameElements(typeNames.enumsWith(name), answer as readonly EnumType[]);
      return (kind === "type" ? typeNames : functionNames).meaningOf(name) === answer;
    });
  }
}

const UNMARKED = -1;
/** V8 keeps a number of this many bits inside its object. */
const MARK_BITS = 30;

/** One bit for each name. Two lists whose marks share no bit share no name, which is seen without reading either. */
export function marksOf(named: readonly { readonly name: string }[]): number {
  let marks = 0;
  for (const { name } of named) {
    let hash = 0;
    for (let at = 0; at < name.length; at++) hash = (hash * 37 + name.charCodeAt(at)) & 0xffffff;
    marks |= 1 << (hash % MARK_BITS);
  }
  return marks;
}
