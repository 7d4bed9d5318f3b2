import type { StringLiteral } from "../../../grammar/ast";
import type { KnownText } from "../../capabilities/target";
import type { PlacedFunction, Signature } from "../module";
import type { Instance } from "./program";
import { type Question, Solver } from "./solver";
import { valueGraphOf } from "./value-graph";
import { type Call, forEachSame, ITSELF, type Path, shortened, type Value, WHOLE } from "./values";

/** One thing that a text or a function value may be, as far as the source shows. */
export interface Known {
  /** In order. With none, nothing is known, unless `isWhole` makes it the empty text. */
  readonly pieces: readonly Piece[];
  /** False if something unknown follows the pieces. */
  readonly isWhole: boolean;
  /** False if the code picks among several values, so that this one may never get here. A finding needs a sure one. */
  readonly isSure: boolean;
}

export type Piece = { readonly id: string } & (
  | PlacedLiteral
  | { readonly kind: "numeral" }
  | { readonly kind: "function"; readonly function: PlacedFunction }
  /** Only in a summary, which each call fills in with its own arguments. */
  | { readonly kind: "parameter"; readonly index: number; readonly path: Path }
);

export interface PlacedLiteral {
  readonly kind: "literal";
  readonly owner: PlacedFunction;
  readonly literal: StringLiteral;
}

export function knownText({ pieces, isWhole }: Known): KnownText {
  let text = "";
  for (const piece of pieces) {
    if (piece.kind !== "literal") return { text, isWhole: false };
    text += piece.literal.value;
  }
  return { text, isWhole };
}

/** The text with a 0 for each number that is put into it, where any number would do as well. */
export function withZeros({ pieces, isWhole }: Known): KnownText {
  return { text: pieces.map((piece) => (piece.kind === "literal" ? piece.literal.value : "0")).join(""), isWhole };
}

/** The literal that the text is, if it is just one. */
export function wholeLiteral({ pieces: [first, second], isWhole }: Known): PlacedLiteral | undefined {
  return isWhole && first?.kind === "literal" && !second ? first : undefined;
}

type Answer = ReadonlyMap<string, Known>;

const UNKNOWN: Known = { pieces: [], isWhole: false, isSure: true };
const NOTHING: Answer = new Map();
const NUMERAL: Piece = { kind: "numeral", id: "n" };

// Past these limits a value is known less well, never wrongly.
const MAX_ALTERNATIVES = 500;
const MAX_PIECES = 24;
const MAX_PATHS = 32;
/** A text that a loop keeps adding to would never settle. */
const MAX_REVISIONS = 2;

/** Works out which texts and functions a value may be. Each function has one summary for all its calls. */
export class KnownValues {
  private readonly solver = new Solver<Answer>(NOTHING);
  private readonly inFunction = new Map<Value, Map<Path, Question<Answer>>>();
  private given = new Map<Instance, Map<Path, Question<Answer>>>();
  private readonly pieces = new Map<object, Piece>();

  constructor(private readonly findFunction: (signature: Signature) => PlacedFunction | undefined) {}

  /** What the value may be when its function is called as that instance is. */
  of(instance: Instance, value: Value, path: Path = ITSELF): Known[] {
    const summary = [...this.summary(instance.function, value, path).values()];
    const found = this.filledIn(summary, (index, inner) => this.parameter(instance, index, inner));
    return [...grown(NOTHING, found).values()];
  }

  /** Call it when an instance that was asked about has got another caller. */
  forgetCallers(): void {
    this.given = new Map();
  }

  private parameter(instance: Instance, index: number, path: Path): Answer {
    return this.ask(this.given, instance, `${index}/${path}`, (key) => {
      const inner = key.slice(key.indexOf("/") + 1);
      const found = instance.callers.flatMap(({ caller, call }) => {
        const argument = call.arguments[index];
        return argument ? this.of(caller, argument, inner) : UNKNOWN;
      });
      return instance.hasAllCallers ? found : [...found, UNKNOWN];
    });
  }

  private summary(owner: PlacedFunction, value: Value, path: Path): Answer {
    if (value.kind === "constant") return NOTHING;
    return this.ask(this.inFunction, value, path, (key, revisions) => this.summarize(owner, value, key, revisions));
  }

  private ask<Subject>(
    questions: Map<Subject, Map<Path, Question<Answer>>>,
    subject: Subject,
    wanted: Path,
    compute: (path: Path, revisions: number) => readonly Known[],
  ): Answer {
    const byPath = questions.get(subject) ?? new Map<Path, Question<Answer>>();
    questions.set(subject, byPath);
    const path = byPath.size < MAX_PATHS || byPath.has(wanted) ? wanted : shortened(wanted, 2);
    const question =
      byPath.get(path) ?? this.solver.question(({ answer, revisions }) => grown(answer, compute(path, revisions)));
    byPath.set(path, question);
    return this.solver.ask(question);
  }

  private summarize(owner: PlacedFunction, value: Value, path: Path, revisions: number): readonly Known[] {
    const found: Known[] = [];
    const add = (same: Value, inner: Path): void => {
      for (const known of this.summary(owner, same, inner).values()) found.push(known);
    };
    if (forEachSame(value, path, add)) {
      const isPicked = value.kind === "either" && value.isFiltered && (found.length > 1 || found.some(hasParameter));
      return isPicked ? found.map(unsure) : found;
    }
    // A path that was cut short mixes the parts below it.
    const only = (piece: Piece): Known[] => [{ pieces: [piece], isWhole: true, isSure: path === ITSELF }];
    switch (value.kind) {
      case "text":
        return only(this.piece(value.literal, { kind: "literal", owner, literal: value.literal }));
      case "function": {
        const placed = this.findFunction(value.signature);
        return placed ? only(this.piece(placed.checked, { kind: "function", function: placed })) : [UNKNOWN];
      }
      case "parameter": {
        const piece: Piece = { kind: "parameter", index: value.index, path, id: `${value.index}/${path}` };
        return [{ pieces: [piece], isWhole: true, isSure: true }];
      }
      case "joined": {
        const parts = value.parts.slice(0, MAX_PIECES).map((part) => [...this.summary(owner, part, ITSELF).values()]);
        const isCut = revisions > MAX_REVISIONS || parts.length < value.parts.length;
        return joined(isCut ? [...parts.slice(0, revisions > MAX_REVISIONS ? 1 : undefined), [UNKNOWN]] : parts);
      }
      case "computed":
        return value.isNumeral ? only(NUMERAL) : [UNKNOWN];
      case "call":
        return value.callee ? this.resultOf(owner, value, value.callee, path, revisions) : [UNKNOWN];
      default:
        return [UNKNOWN];
    }
  }

  private resultOf(owner: PlacedFunction, call: Call, callee: Value, path: Path, revisions: number): Known[] {
    return [...this.summary(owner, callee, ITSELF).values()].flatMap(({ pieces: [piece], isSure }) => {
      if (piece?.kind !== "function") return UNKNOWN;
      const summary = [...this.summary(piece.function, valueGraphOf(piece.function.checked).result, path).values()];
      const results = this.filledIn(revisions > MAX_REVISIONS ? summary.map(startOnly) : summary, (index, inner) => {
        const argument = call.arguments[index];
        return argument ? this.summary(owner, argument, inner) : NOTHING;
      });
      return isSure ? results : results.map(unsure);
    });
  }

  private filledIn(summary: readonly Known[], argument: (index: number, path: Path) => Answer): Known[] {
    return summary.flatMap((known) => {
      if (!hasParameter(known)) return known;
      const parts = known.pieces.map((piece) =>
        piece.kind === "parameter"
          ? [...argument(piece.index, piece.path).values()]
          : [{ pieces: [piece], isWhole: true, isSure: true }],
      );
      return joined([...parts, [{ ...known, pieces: [] }]]);
    });
  }

  private piece(key: object, piece: PlacedLiteral | { kind: "function"; function: PlacedFunction }): Piece {
    const known = this.pieces.get(key) ?? { id: String(this.pieces.size), ...piece };
    this.pieces.set(key, known);
    return known;
  }
}

/** Every way to take one alternative for each part, in order. */
function joined(parts: readonly (readonly Known[])[]): Known[] {
  let texts: Known[] = [{ pieces: [], isWhole: true, isSure: true }];
  for (const part of parts) {
    const isTooMany = texts.length * part.length > 2 * MAX_ALTERNATIVES;
    // Two choices may depend on each other, as two fields of one item do.
    const isSure = texts.length === 1 || part.length === 1;
    texts = texts.flatMap((start): Known | Known[] => {
      if (!start.isWhole) return { ...start, isSure: start.isSure && part.some((rest) => rest.isSure) };
      if (isTooMany) return { ...start, isWhole: false };
      return part.map((rest) => ({
        pieces: [...start.pieces, ...rest.pieces].slice(0, MAX_PIECES),
        isWhole: rest.isWhole && start.pieces.length + rest.pieces.length <= MAX_PIECES,
        isSure: start.isSure && rest.isSure && isSure,
      }));
    });
  }
  return texts;
}

function grown(answer: Answer, found: readonly Known[]): Answer {
  let more: Map<string, Known> | undefined;
  for (const each of found) {
    const known = (more ?? answer).size < MAX_ALTERNATIVES || (more ?? answer).has(keyOf(each)) ? each : UNKNOWN;
    const key = keyOf(known);
    const old = (more ?? answer).get(key);
    if (old && (old.isSure || !known.isSure)) continue;
    more ??= new Map(answer);
    more.set(key, known);
  }
  return more ?? answer;
}

function keyOf({ pieces, isWhole }: Known): string {
  let key = isWhole ? "" : WHOLE;
  for (const { id } of pieces) key += ` ${id}`;
  return key;
}

function hasParameter({ pieces }: Known): boolean {
  return pieces.some(({ kind }) => kind === "parameter");
}

function unsure(known: Known): Known {
  return { ...known, isSure: false };
}

function startOnly(known: Known): Known {
  return known.pieces.length > 1 ? { ...known, pieces: known.pieces.slice(0, 1), isWhole: false } : known;
}
