import type { IToken } from "chevrotain";
import type { Pattern, Wrapper } from "../ast";
import { endOf, spanOf, startOf } from "../lexer";
import * as t from "../vocabulary";
import { LiteralRules } from "./literal-rules";
import { EMPTY_PAYLOAD } from "./messages";
import { isCapitalized, nameOf } from "./recovering-parser";

const PATTERN_STARTS = [t.Identifier, t.Underscore, t.Wrapper, t.Constant, t.Text, t.Numeral, t.Minus, t.OpenParen];

export abstract class PatternRules extends LiteralRules {
  protected readonly pattern: () => Pattern = this.RULE("pattern", () => {
    this.descend();
    const isPresent = this.RECORDING_PHASE || PATTERN_STARTS.some(this.isNext);
    if (!isPresent) this.reportMissing("a pattern");
    const pattern = isPresent ? this.OR(this.patternForms) : this.missing();
    this.depth--;
    return pattern;
  });

  private readonly patternForms: { ALT: () => Pattern }[] = [
    { ALT: () => this.SUBRULE(this.namedPattern) },
    { ALT: () => ({ kind: "wildcard", ...spanOf(this.CONSUME(t.Underscore)) }) },
    { ALT: () => this.SUBRULE(this.wrapPattern) },
    { ALT: () => this.constant(this.CONSUME(t.Constant)) },
    { ALT: () => this.string(this.CONSUME(t.Text)) },
    { ALT: () => this.SUBRULE(this.numberPattern) },
    { ALT: () => this.SUBRULE(this.unitPattern) },
  ];

  private readonly namedPattern = this.RULE("namedPattern", (): Pattern => {
    const token = this.CONSUME(t.Identifier);
    const first = nameOf(token);
    const qualified = this.OPTION(() => {
      const colons = this.CONSUME(t.DoubleColon);
      this.extend("qualified-pattern", { start: first.start, end: endOf(colons) });
      return { name: this.expectName(1, "the name of a variant") };
    });
    if (!qualified && !isCapitalized(token) && !this.RECORDING_PHASE) return { kind: "binding", ...first };
    const end = endOf(this.LA(0));
    const opener = this.accept(1, t.OpenParen);
    if (opener && this.at(t.CloseParen)) this.reportUnexpected(EMPTY_PAYLOAD);
    const payload = opener && this.payloadPattern(opener);
    return {
      kind: "variant-pattern",
      start: first.start,
      end: payload?.end ?? end,
      enumName: qualified && first,
      name: qualified ? qualified.name : first,
      payload: payload?.inner,
    };
  });

  private readonly wrapPattern = this.RULE("wrapPattern", (): Pattern => {
    const keyword = this.CONSUME(t.Wrapper);
    const opener = this.expect(0, t.OpenParen);
    const { inner, end } = opener ? this.payloadPattern(opener) : { inner: this.missing(), end: this.missing().end };
    return { kind: "wrap-pattern", start: startOf(keyword), end, wrapper: keyword.image as Wrapper, inner };
  });

  private readonly numberPattern = this.RULE("numberPattern", (): Pattern => {
    const minus = this.accept(0, t.Minus);
    const token = this.expect(0, t.Numeral, "a number");
    if (!token) return this.missing();
    const literal = this.number(token, minus);
    if (literal.kind === "float") this.extend("float-pattern", literal);
    return literal;
  });

  private readonly unitPattern = this.RULE("unitPattern", (): Pattern => {
    const opener = this.CONSUME(t.OpenParen);
    const unit = { kind: "unit", start: startOf(opener), end: this.close(opener, t.CloseParen) } as const;
    this.extend("unit", unit);
    return unit;
  });

  private payloadPattern(opener: IToken): { inner: Pattern; end: number } {
    const inner = this.SUBRULE(this.pattern);
    return { inner, end: this.close(opener, t.CloseParen) };
  }
}
