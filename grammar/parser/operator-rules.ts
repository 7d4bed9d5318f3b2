import type { IToken } from "chevrotain";
import { type BinaryOperator, type ChainLink, compact, type Expression, type Span } from "../ast";
import { endOf, spanOf, startOf } from "../lexer";
import { MAX_CHAIN_TERMS, PRECEDENCE } from "../notation";
import * as t from "../vocabulary";
import { isLeastInt } from "./literal-rules";
import { FORMS, indexing } from "./messages";
import { PatternRules } from "./pattern-rules";

/** Where the statement or arm around an expression began. Brackets and conditions have no statements to start. */
type Setting = number | "brackets" | "condition";

/** Each precedence in an expression deepens the tree. One that mixes more than these counts as a level of nesting. */
const FREE_PRECEDENCES = 2;

/** Operators, calls and field reads, and with them the question of where an expression ends. */
export abstract class OperatorRules extends PatternRules {
  protected setting: Setting = "brackets";
  protected abstract readonly primary: () => Expression;
  protected abstract primaryOperand(): Expression;

  protected readonly expression: () => Expression = this.RULE("expression", () => {
    const deepestOutside = this.deepest;
    this.deepest = 0;
    const first = this.SUBRULE(this.operand);
    const expression = this.RECORDING_PHASE || this.at(t.Operator) ? this.withOperators(first) : first;
    if (deepestOutside > this.deepest) this.deepest = deepestOutside;
    return expression;
  });

  private readonly operand: () => Expression = this.RULE("operand", () => {
    const deepestOutside = this.deepest;
    this.deepest = 0;
    this.descend();
    let operand = this.RECORDING_PHASE || this.at(t.Prefix) ? this.OR(this.operandForms) : this.primaryOperand();
    if (this.RECORDING_PHASE || this.at(t.Suffix) || this.at(t.OpenBracket)) operand = this.withSuffixes(operand);
    this.depth--;
    if (deepestOutside > this.deepest) this.deepest = deepestOutside;
    return operand;
  });

  private readonly operandForms = [{ ALT: () => this.prefixed() }, { ALT: () => this.SUBRULE(this.primary) }];

  private prefixed(): Expression {
    const token = this.CONSUME(t.Prefix);
    const operator = token.tokenType === t.Minus ? "-" : "!";
    if (operator === "-" && isLeastInt(this.LA(1))) return this.number(this.CONSUME(t.Int), token);
    const operand = this.SUBRULE(this.operand);
    return { kind: "unary", start: startOf(token), end: operand.end, operator, operand };
  }

  /** A line that starts with `-` or `(` continues an expression only if it is indented deeper than the statement. */
  protected readonly continuesExpression = (): boolean => {
    const next = this.LA(1);
    if (typeof this.setting !== "number" || (next.tokenType !== t.Minus && next.tokenType !== t.OpenParen)) return true;
    if (!this.atLineStart()) return true;
    return !this.atSignedPattern() && !this.lines.isOutdented(startOf(next), this.setting);
  };

  private readonly atOperator = (): boolean => this.at(t.Operator) && this.continuesExpression();
  private readonly atSuffix = (): boolean => this.at(t.Suffix) && this.continuesExpression();
  protected readonly innerExpression = (): Expression => this.expressionIn("brackets");

  /** Reads an expression in another setting. */
  protected expressionIn(setting: Setting, index = 0): Expression {
    const outer = this.setting;
    this.setting = setting;
    const expression = this.subrule(index, this.expression);
    this.setting = outer;
    return expression;
  }

  protected limitChain(terms: number, at: Span): void {
    if (terms <= MAX_CHAIN_TERMS) return;
    this.giveUp(at, { fact: "This chain has more than 10,000 terms.", wayOut: "Split it into parts." });
  }

  private withOperators(first: Expression): Expression {
    const links: ChainLink[] = [];
    const terms: number[] = [];
    this.repeatWhile(this.atOperator, () => {
      const token = this.CONSUME(t.Operator);
      const operator = token.image as BinaryOperator;
      if (!this.RECORDING_PHASE) this.limitChain(countTerm(terms, PRECEDENCE[operator]), spanOf(token));
      links.push({ start: startOf(token), end: endOf(token), operator, operand: this.SUBRULE1(this.operand) });
    });
    if (this.at(t.Minus)) this.noteNewStatement();
    if (links.length > FREE_PRECEDENCES && precedencesIn(links) > FREE_PRECEDENCES) this.reach(this.deepest + 1);
    return this.RECORDING_PHASE ? first : this.group(first, links.reverse(), 0);
  }

  private withSuffixes(primary: Expression): Expression {
    let operand = primary;
    if (primary.kind === "missing" && !this.RECORDING_PHASE) return operand;
    do {
      this.repeatWhile(this.atSuffix, () => {
        // A suffix puts all that came before it one level deeper.
        this.reach(this.deepest + 1);
        if (this.at(t.End)) return;
        const token = this.CONSUME(t.Suffix);
        operand = token.tokenType === t.Dot ? this.fieldRead(operand, token) : this.call(operand, token);
      });
    } while (this.skipIndex());
    if (this.at(t.OpenParen)) this.noteNewStatement();
    return operand;
  }

  private call(callee: Expression, opener: IToken): Expression {
    const values = this.commaSeparated(opener, t.CloseParen, "an argument", this.innerExpression, FORMS.argument);
    this.noteTrailingComma();
    return { kind: "call", start: callee.start, end: this.close(opener, t.CloseParen), callee, arguments: values };
  }

  private fieldRead(record: Expression, dot: IToken): Expression {
    const name = this.expectName(0, "the name of a field");
    return { kind: "field", start: record.start, end: name?.end ?? endOf(dot), record, name };
  }

  /** After a space, or after a block, a `[` starts a list. */
  private skipIndex(): boolean {
    if (!this.at(t.OpenBracket) || !this.isTouching() || this.at(t.CloseBrace, 0)) return false;
    this.reportUnexpected(indexing(this.LA(2)));
    this.skipGroup();
    return true;
  }

  private atSignedPattern(): boolean {
    return this.at(t.FatArrow, 3) && (this.at(t.Minus) ? this.at(t.Numeral, 2) : this.at(t.CloseParen, 2));
  }

  /** The reference would have gone on with the expression here, unless an arm begins. */
  private noteNewStatement(): void {
    const span = spanOf(this.LA(1));
    if (this.atSignedPattern() || this.extensions.at(-1)?.start === span.start) return;
    this.extend("line-starts-statement", span);
  }

  /** Takes links from the end of `pending` while they bind tighter than `looser`, and nests them by precedence. */
  private group(first: Expression, pending: ChainLink[], looser: number): Expression {
    let left = first;
    for (let level = nextLevel(pending); level > looser; level = nextLevel(pending)) {
      const links: ChainLink[] = [];
      let end = left.end;
      for (let link = pending.at(-1); link && PRECEDENCE[link.operator] === level; link = pending.at(-1)) {
        pending.pop();
        const operand = this.group(link.operand, pending, level);
        links.push(operand === link.operand ? link : { ...link, operand });
        end = operand.end;
      }
      left = { kind: "chain", start: left.start, end, first: left, links: compact(links) };
    }
    return left;
  }
}

/** `terms` has the length of the open chain of each precedence. An operator adds to its own, and ends the tighter ones. */
function countTerm(terms: number[], level: number): number {
  terms.fill(1, level + 1);
  terms[level] = (terms[level] ?? 1) + 1;
  return terms[level];
}

function precedencesIn(links: readonly ChainLink[]): number {
  return new Set(links.map(({ operator }) => PRECEDENCE[operator])).size;
}

function nextLevel(pending: readonly ChainLink[]): number {
  const link = pending.at(-1);
  return link ? PRECEDENCE[link.operator] : 0;
}
