import type { Span } from "../../../grammar/ast";
import { type DeclaredType, isDeclared, mapParts, partsOf, sameDeclaration, type Type, UNKNOWN } from "../types";

/** A check that cannot go on until a type is known. */
interface Waiter {
  readonly type: Type;
  resume(decided: Type): void;
  /** What the type most likely is, should nothing else decide it. */
  guess?(): Type | undefined;
  /** Called when not even a guess decides it. */
  giveUp?(): void;
}

/** A type that later code decides, such as the items' of `[]`. None outlives the check of its function. */
class Variable {
  readonly kind = "unknown";
  solution: Type | undefined;
  decidedAt: Span | undefined;
  /** Linking the lower rank to the higher keeps chains of variables short. */
  rank = 0;
  waiters: Waiter[] | undefined;
}

/** The type as far as it is decided, at its top level. */
export function resolve(type: Type): Type {
  let current = type;
  while (current instanceof Variable && current.solution) current = current.solution;
  return current;
}

/** Takes a resolved type. */
export function isUndecided(type: Type): boolean {
  return type instanceof Variable;
}

/** The undecided variables in the types, less those in parts that an earlier call with this `seen` has passed. */
export function undecidedIn(types: readonly Type[], seen: Set<Type> = new Set()): Type[] {
  const variables: Type[] = [];
  const pending = [...types];
  for (let type = pending.pop(); type; type = pending.pop()) {
    const part = resolve(type);
    if (seen.has(part)) continue;
    seen.add(part);
    if (isUndecided(part)) variables.push(part);
    for (const inner of partsOf(part)) pending.push(inner);
  }
  return variables;
}

/** Types this small are compared without keeping a record. */
const PAIRS_BEFORE_RECORD = 8;
/**
 * A comparison that meets an error leaves no record, so thousands of them between deep types would be quadratic. Past this
 * much of such work the program is known to be wrong, and only small types are still compared.
 */
const MOST_WASTED_PAIRS = 200_000;

/**
 * Unification for one function. Inferred types may be as deep as the function is long, and may share their parts, so
 * nothing here recurses or visits a part twice. A type that contains itself is found at the end, by `settle`.
 */
export class Inference {
  hasVariables = false;
  /** Whether an earlier error's unknown type may have kept a variable from being decided. */
  metUnknown = false;
  /** Where a type came to contain itself. */
  endlessAt: Span | undefined;
  private wastedPairs = 0;
  private readonly decided: Variable[] = [];
  private readonly waiters: Waiter[] = [];
  private readonly ready: Waiter[] = [];
  /** Union-find over types with parts that are known to be equal. */
  private equal: Map<Type, Type> | undefined;
  /** Undefined as a value marks a type whose parts are being settled. */
  private settled: Map<Type, Type | undefined> | undefined;

  fresh(): Type {
    this.hasVariables = true;
    return new Variable();
  }

  /** Makes the two one type. If they cannot be, nothing is decided. */
  unify(left: Type, right: Type, at?: Span): boolean {
    if (left === right) return true;
    const firstDecided = this.decided.length;
    if (!this.unifyParts(left, right, at)) {
      for (const variable of this.decided.splice(firstDecided)) variable.solution = undefined;
      return false;
    }
    for (let index = firstDecided; index < this.decided.length; index++) {
      for (const waiter of this.decided[index]?.waiters ?? []) this.enqueue(waiter);
    }
    return true;
  }

  /** Resumes at once if the type is decided, else in a later `resumeReady`. */
  whenDecided(waiter: Waiter): void {
    const type = resolve(waiter.type);
    if (isUndecided(type)) {
      this.waiters.push(waiter);
      this.enqueue(waiter);
    } else {
      waiter.resume(type);
    }
  }

  resumeReady(): void {
    if (this.ready.length === 0) return;
    for (const waiter of this.ready) waiter.resume(resolve(waiter.type));
    this.ready.length = 0;
  }

  /** One guess may enable another before or after it, so they are tried in both directions. */
  applyGuesses(): void {
    this.resumeReady();
    if (this.waiters.length === 0) return;
    this.guessFor(this.waiters);
    this.guessFor(this.waiters.toReversed());
    this.guessFor(this.waiters);
  }

  private guessFor(waiters: readonly Waiter[]): void {
    for (const waiter of waiters) {
      const guess = isUndecided(resolve(waiter.type)) ? waiter.guess?.() : undefined;
      if (guess) this.unify(waiter.type, guess);
      this.resumeReady();
    }
  }

  giveUpWaiting(): void {
    for (const waiter of this.waiters) {
      if (!isUndecided(resolve(waiter.type))) continue;
      this.abandon([waiter.type]);
      waiter.giveUp?.();
    }
  }

  awaitedTypes(): Type[] {
    return this.waiters.map(({ type }) => type);
  }

  /** Makes the variables unknown, so that they cause no further problem. */
  abandon(variables: readonly Type[]): void {
    for (const variable of variables) this.unify(variable, UNKNOWN);
    this.resumeReady();
  }

  /** The type without variables. */
  settle(type: Type): Type {
    const root = resolve(type);
    if (!hasParts(root)) return isUndecided(root) ? UNKNOWN : root;
    this.settled ??= new Map();
    const settled = this.settled;
    const stack = [root];
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      if (settled.has(top)) {
        stack.pop();
        if (!settled.get(top))
          settled.set(
            top,
            mapParts(top, (part) => this.settledPart(part)),
          );
        continue;
      }
      settled.set(top, undefined);
      for (const part of partsOf(top)) {
        const inner = resolve(part);
        if (hasParts(inner) && !settled.has(inner)) stack.push(inner);
      }
    }
    return settled.get(root) as Type;
  }

  private settledPart(part: Type): Type {
    const inner = resolve(part);
    if (!hasParts(inner)) return this.settle(inner);
    const settled = this.settled?.get(inner);
    if (settled) return settled;
    const isOpen = (type: Type): boolean => this.settled?.has(type) === true && !this.settled.get(type);
    this.endlessAt ??= this.decided.findLast(({ solution }) => solution && isOpen(solution))?.decidedAt;
    return UNKNOWN;
  }

  private enqueue(waiter: Waiter): void {
    const type = resolve(waiter.type);
    if (!(type instanceof Variable)) this.ready.push(waiter);
    else if (type.waiters) type.waiters.push(waiter);
    else type.waiters = [waiter];
  }

  private unifyParts(left: Type, right: Type, at: Span | undefined): boolean {
    const pending = [left, right];
    let metUnknown = false;
    const mostPairs = this.wastedPairs > MOST_WASTED_PAIRS ? PAIRS_BEFORE_RECORD : Number.POSITIVE_INFINITY;
    let fits = true;
    let pairs = 0;
    for (; fits && pending.length > 0 && pairs < mostPairs; pairs++) {
      const other = resolve(pending.pop() as Type);
      const one = resolve(pending.pop() as Type);
      if (one === other) continue;
      if (one instanceof Variable) this.decide(one, other, at);
      else if (other instanceof Variable) this.decide(other, one, at);
      else if (one.kind === "unknown" || other.kind === "unknown") metUnknown = true;
      else if (one.kind !== other.kind) fits = false;
      else if (isDeclared(one)) fits = sameDeclaration(one, other as DeclaredType);
      else if (pairs < PAIRS_BEFORE_RECORD || this.recordEqual(one, other)) {
        const parts = partsOf(one);
        const otherParts = partsOf(other);
        fits = parts.length === otherParts.length;
        for (let index = 0; fits && index < parts.length; index++)
          pending.push(parts[index] as Type, otherParts[index] as Type);
      }
    }
    if (metUnknown) this.metUnknown = true;
    // An unknown part fits anything, so two types that each fit it need not fit each other.
    if (metUnknown || !fits) {
      this.equal = undefined;
      this.wastedPairs += pairs;
    }
    return fits;
  }

  private decide(variable: Variable, type: Type, at: Span | undefined): void {
    if (type instanceof Variable && type.rank < variable.rank) {
      this.decide(type, variable, at);
      return;
    }
    if (type instanceof Variable && type.rank === variable.rank) type.rank++;
    variable.solution = type;
    variable.decidedAt = at;
    this.decided.push(variable);
  }

  /** False if they were known to be equal already. */
  private recordEqual(left: Type, right: Type): boolean {
    this.equal ??= new Map();
    const leftRoot = representative(left, this.equal);
    const rightRoot = representative(right, this.equal);
    if (leftRoot !== rightRoot) this.equal.set(leftRoot, rightRoot);
    return leftRoot !== rightRoot;
  }
}

function representative(type: Type, links: Map<Type, Type>): Type {
  let current = type;
  for (let parent = links.get(current); parent; parent = links.get(current)) {
    const grandparent = links.get(parent) ?? parent;
    links.set(current, grandparent);
    current = grandparent;
  }
  return current;
}

function hasParts({ kind }: Type): boolean {
  return kind === "list" || kind === "option" || kind === "map" || kind === "result" || kind === "function";
}
