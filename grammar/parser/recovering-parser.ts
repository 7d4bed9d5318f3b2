import {
  EmbeddedActionsParser,
  type ILookaheadStrategy,
  type IToken,
  LLkLookaheadStrategy,
  type TokenType,
} from "chevrotain";
import { compact, type Missing, type Name, type Span, type SyntaxExtension, type SyntaxProblem } from "../ast";
import type { Explanation } from "../explanation";
import { endOf, retype, spanOf, startOf } from "../lexer";
import { Lines } from "../lines";
import { MAX_NESTING } from "../notation";
import * as t from "../vocabulary";
import { pairBrackets, partnerOf } from "./brackets";
import { habitAt } from "./habits";
import { describe, expected, keywordAsName, unexpected } from "./messages";

/** An item reports no more problems than this, since further ones would only bury the first. */
const MAX_PROBLEMS_IN_ITEM = 50;

/** Keywords that people take for names. Once one is reported, its later uses in the item are read as that name. */
const NAME_LIKE = /^(?:type|enum|module|import|export|intent|requires|ensures|spawn|send|receive|emit)$/;

/** The occurrence index that these helpers use within the calling rule. */
const HELPER = 9;

const confirm = (): boolean => true;

/**
 * Chevrotain recovers by throwing, which loses what a rule had built, while completion needs just that. So no rule here
 * fails: these helpers record the strict grammar, and on broken text they note a problem and let the rule go on.
 */
export abstract class RecoveringParser extends EmbeddedActionsParser {
  protected lines = new Lines("", 0);
  protected problems: SyntaxProblem[] = [];
  protected extensions: SyntaxExtension[] = [];
  protected depth = 0;
  /** The deepest level that the operand being read has reached. */
  protected deepest = 0;
  /** How many problems were met, those that were not reported included. */
  protected failures = 0;
  /** Set by a problem until the parser is sure of its place again, so that one cause gives one problem. */
  private isRecovering = false;
  /** Cleared when a bracket is missing, since nothing after a problem is certain then. */
  protected isBalanced = true;

  constructor(skipValidations: boolean) {
    super([...t.ALL_TOKENS], {
      maxLookahead: 1,
      lookaheadStrategy: new LazyLookahead({ maxLookahead: 1 }),
      skipValidations,
    });
  }

  protected begin(tokens: IToken[], lines: Lines): void {
    this.input = tokens;
    this.lines = lines;
    this.problems = [];
    this.extensions = [];
    this.depth = this.deepest = this.failures = 0;
    this.isRecovering = false;
    this.isBalanced = pairBrackets(tokens, lines);
  }

  protected at(type: TokenType, ahead = 1): boolean {
    const found = this.LA(ahead).tokenTypeIdx;
    return found === type.tokenTypeIdx || (type.isParent === true && type.categoryMatchesMap?.[found] === true);
  }

  protected readonly isNext = (type: TokenType): boolean => this.at(type);

  protected atLineStart(): boolean {
    return this.lines.startsLine(startOf(this.LA(1)));
  }

  /** Whether no space lies between the last token and the next. */
  protected isTouching(): boolean {
    return endOf(this.LA(0)) === startOf(this.LA(1));
  }

  /** An `OPTION` of one token, without the cost of a closure. */
  protected accept(index: number, type: TokenType): IToken | undefined {
    if (this.RECORDING_PHASE) return this.recordOptional(index, type);
    return this.at(type) ? this.consume(index, type) : undefined;
  }

  /**
   * Whether the bracket holds another member next. Chevrotain looks ahead, but the caller then reads the member itself:
   * inside a `MANY`, each level of nesting would take five more stack frames.
   */
  protected atMember(opener: IToken, member: () => unknown, index = HELPER): boolean {
    if (!this.RECORDING_PHASE) return this.isInside(opener) && this.option(index, confirm) === true;
    this.option(index, member);
    return false;
  }

  /** A `MANY` that takes two stack frames, and not five. */
  protected repeatWhile(isNext: () => boolean, turn: () => void): void {
    if (this.RECORDING_PHASE) this.MANY(turn);
    else while (isNext()) turn();
  }

  protected expect(index: number, type: TokenType, what?: string, form?: string): IToken | undefined {
    if (this.RECORDING_PHASE || this.at(type)) return this.consume(index, type);
    this.reportMissing(what ?? `\`${type.LABEL}\``, form);
    return undefined;
  }

  protected expectName(index: number, what: string, form?: string): Name | undefined {
    if (!this.at(t.Identifier) && !this.atLineStart()) this.takeKeywordAsName();
    const token = this.expect(index, t.Identifier, what, form);
    return token && nameOf(token);
  }

  /** A missing part is placed at the next token, so that a cursor in the gap lies inside the surrounding node. */
  protected missing(): Missing {
    const start = startOf(this.LA(1));
    return { kind: "missing", start, end: start };
  }

  /** Whether the next token is still inside the bracket. One that is never closed ends where the indentation does. */
  protected isInside(opener: IToken): boolean {
    const next = this.LA(1);
    const closer = partnerOf(opener);
    if (closer) return startOf(next) < startOf(closer);
    if (this.RECORDING_PHASE || this.at(t.End) || (this.at(t.Closer) && partnerOf(next))) return false;
    return !this.lines.isOutdented(startOf(next), startOf(opener));
  }

  /** Reads the elements up to the closer, with commas between them. The caller then calls `close`. */
  protected commaSeparated<T>(
    opener: IToken,
    closer: TokenType,
    what: string,
    element: () => T,
    form?: string,
  ): readonly T[] {
    const elements: T[] = [];
    do {
      while (this.atMember(opener, element)) {
        this.resume();
        elements.push(element());
        if (!this.accept(HELPER, t.Comma) && this.isInside(opener)) {
          this.reportMissing(`\`,\` or \`${closer.LABEL}\``, form);
        }
      }
    } while (this.isInside(opener) && this.skipElement(opener, what, form));
    return compact(elements);
  }

  /** Called before `close`, in the lists where the reference allows no last comma. */
  protected noteTrailingComma(): void {
    if (this.at(t.Comma, 0)) this.extend("trailing-comma", spanOf(this.LA(0)));
  }

  /** Returns where the bracketed text ends. */
  protected close(opener: IToken, type: TokenType): number {
    const closer = partnerOf(opener);
    if (this.isInside(opener)) {
      this.reportMissing(`\`${type.LABEL}\``);
      while (closer && this.isInside(opener)) this.SKIP_TOKEN();
    }
    if (this.RECORDING_PHASE || this.LA(1) === closer) return endOf(this.consume(HELPER, type));
    this.report(spanOf(opener), {
      fact: `This \`${opener.image}\` is never closed.`,
      wayOut: `Add a \`${type.LABEL}\`.`,
    });
    return startOf(this.LA(1));
  }

  /** Skips what cannot start an element, up to the next comma or line. Returns whether the list goes on. */
  protected skipElement(opener: IToken, what: string, form?: string): boolean {
    const isNamed = this.at(t.Colon, 2) || this.at(t.Comma, 2) || this.at(t.Closer, 2);
    if (isNamed && this.takeKeywordAsName()) return true;
    this.reportUnexpected(expected(what, this.LA(1)), form);
    if (!partnerOf(opener)) return false;
    do this.skipGroup();
    while (this.isInside(opener) && !this.at(t.Comma, 0) && !this.atLineStart());
    return true;
  }

  /** Skips a token, or a pair of brackets with all between them. */
  protected skipGroup(): void {
    const last = partnerOf(this.LA(1)) ?? this.LA(1);
    do this.SKIP_TOKEN();
    while (startOf(this.LA(1)) <= startOf(last) && !this.at(t.End));
  }

  protected skipRest(): void {
    while (!this.RECORDING_PHASE && !this.at(t.End)) this.SKIP_TOKEN();
  }

  /** After a problem, reports start again at a new line or a `let`, where the parser can be sure of its place. */
  protected resume(): void {
    if (this.isRecovering && this.isBalanced && (this.atLineStart() || this.at(t.Let))) this.isRecovering = false;
  }

  /** Enters a level of nesting, which the caller leaves by lowering `depth`. */
  protected descend(): void {
    this.reach(this.depth++);
  }

  protected reach(level: number): void {
    if (level > this.deepest) this.deepest = level;
    if (level <= MAX_NESTING || this.RECORDING_PHASE) return;
    const explanation = {
      fact: `This is nested more than ${MAX_NESTING} levels deep.`,
      wayOut: "Move a part into a `let` or a declaration.",
    };
    this.giveUp(spanOf(this.at(t.End) ? this.LA(0) : this.LA(1)), explanation);
  }

  /** Past a limit the rest of the item goes unread. */
  protected giveUp(span: Span, explanation: Explanation): void {
    if (this.problems.at(-1)?.stage !== "limit") this.problems.push({ stage: "limit", ...explanation, ...span });
    this.failures++;
    this.isRecovering = true;
    this.skipRest();
  }

  /** What is missing at the end of a line is reported there, and not at the innocent line below. */
  protected reportMissing(what: string, form?: string, explanation?: Explanation): void {
    if (this.RECORDING_PHASE) return;
    const last = this.LA(0);
    if ((this.at(t.End) || this.atLineStart()) && !this.at(t.Unknown)) {
      this.report(spanOf(last), { fact: `Expected ${what} after ${describe(last)}.` });
    } else this.reportUnexpected(explanation ?? expected(what, this.LA(1)), form);
  }

  protected reportUnexpected(explanation: Explanation, form?: string): void {
    const next = this.LA(1);
    const habit = this.isSilent() ? undefined : habitAt((ahead) => this.LA(ahead));
    this.report(spanOf(next), unexpected(next, explanation, form, habit), this.at(t.Unknown) ? "lexer" : "parser");
  }

  protected report(span: Span, explanation: Explanation, stage: SyntaxProblem["stage"] = "parser"): void {
    this.note(span, explanation, stage);
    this.isRecovering = true;
  }

  /** For a mistake whose meaning is plain, so that what follows can be trusted. */
  protected note({ start, end }: Span, explanation: Explanation, stage: SyntaxProblem["stage"] = "parser"): void {
    this.failures++;
    if (!this.isSilent()) this.problems.push({ stage, ...explanation, start, end });
  }

  protected extend(kind: SyntaxExtension["kind"], { start, end }: Span): void {
    this.extensions.push({ kind, start, end });
  }

  private isSilent(): boolean {
    return this.isRecovering || this.problems.length >= MAX_PROBLEMS_IN_ITEM;
  }

  private recordOptional(index: number, type: TokenType): IToken | undefined {
    let placeholder: IToken | undefined;
    this.option(index, () => {
      placeholder = this.consume(index, type);
    });
    return placeholder;
  }

  private takeKeywordAsName(): boolean {
    const next = this.LA(1);
    if (!this.at(t.Keyword)) return false;
    this.report(spanOf(next), keywordAsName(next, this.LA(0)));
    for (const token of NAME_LIKE.test(next.image) ? this.input : [next]) {
      if (token.image === next.image) retype(token, t.Identifier);
    }
    return true;
  }
}

export function nameOf(token: IToken): Name {
  return { text: token.image, start: startOf(token), end: endOf(token) };
}

export function isCapitalized({ image }: IToken): boolean {
  return image >= "A" && image < "[";
}

type Alternation = ILookaheadStrategy["buildLookaheadForAlternation"];
type Optional = ILookaheadStrategy["buildLookaheadForOptional"];

/** Works out each decision when it is first met. Doing all of them at once would delay every command, and most go unused. */
class LazyLookahead extends LLkLookaheadStrategy {
  override buildLookaheadForAlternation(...options: Parameters<Alternation>): ReturnType<Alternation> {
    return onFirstUse(() => super.buildLookaheadForAlternation(...options));
  }

  override buildLookaheadForOptional(...options: Parameters<Optional>): ReturnType<Optional> {
    return onFirstUse(() => super.buildLookaheadForOptional(...options));
  }
}

function onFirstUse<This, Argument, Result>(
  build: () => (this: This, argument?: Argument) => Result,
): (this: This, argument?: Argument) => Result {
  let built: ReturnType<typeof build> | undefined;
  return function (argument) {
    built ??= build();
    return built.call(this, argument);
  };
}
