import type { IToken } from "chevrotain";
import { type Arm, compact, type Expression, type FieldValue, type If, type Name, type Wrapper } from "../ast";
import { endOf, spanOf, startOf } from "../lexer";
import * as t from "../vocabulary";
import { EMPTY_PAYLOAD, expectedValue, FORMS } from "./messages";
import { isCapitalized, nameOf } from "./recovering-parser";
import { StatementRules } from "./statement-rules";

/** Chevrotain records a rule by calling it without arguments. */
const NO_NAME: Name = { text: "", start: 0, end: 0 };

const PRIMARY_STARTS = [
  ...[t.Identifier, t.Numeral, t.Text, t.Constant, t.Wrapper, t.If, t.Match],
  ...[t.OpenParen, t.OpenBracket, t.OpenBrace, t.Spawn, t.Emit, t.Send, t.Receive],
];

export abstract class ExpressionRules extends StatementRules {
  protected readonly primary: () => Expression = this.RULE("primary", () => {
    if (this.RECORDING_PHASE || PRIMARY_STARTS.some(this.isNext)) return this.OR(this.primaryForms);
    this.reportMissing("a value", undefined, expectedValue(this.LA(1)));
    return this.missing();
  });

  /** Most operands begin with a name, and are spared a rule and its choice. */
  protected primaryOperand(): Expression {
    return this.at(t.Identifier) ? this.named(this.CONSUME(t.Identifier)) : this.SUBRULE(this.primary);
  }

  private readonly primaryForms: { ALT: () => Expression }[] = [
    { ALT: () => this.named(this.CONSUME(t.Identifier)) },
    { ALT: () => this.number(this.CONSUME(t.Numeral)) },
    { ALT: () => this.string(this.CONSUME(t.Text)) },
    { ALT: () => this.constant(this.CONSUME(t.Constant)) },
    { ALT: () => this.SUBRULE(this.wrap) },
    { ALT: () => this.SUBRULE(this.ifExpression) },
    { ALT: () => this.SUBRULE(this.match) },
    { ALT: () => this.SUBRULE(this.parenthesized) },
    { ALT: () => this.SUBRULE(this.list) },
    { ALT: () => this.SUBRULE(this.blockOrMap) },
    { ALT: () => this.SUBRULE(this.effect) },
    { ALT: () => ({ kind: "receive", ...spanOf(this.CONSUME(t.Receive)) }) },
  ];

  private readonly wrap = this.RULE("wrap", (): Expression => {
    const keyword = this.CONSUME(t.Wrapper);
    const opener = this.expect(0, t.OpenParen, "`(` and the value");
    const { value, end } = opener ? this.payload(opener) : { value: this.missing(), end: this.missing().end };
    return { kind: "wrap", start: startOf(keyword), end, wrapper: keyword.image as Wrapper, value };
  });

  private readonly ifExpression = this.RULE("ifExpression", (): Expression => {
    const start = startOf(this.CONSUME(t.If));
    const branches = [this.branch(0)];
    this.repeatWhile(this.atElseIf, () => {
      const keywords = { start: startOf(this.CONSUME(t.Else)), end: endOf(this.CONSUME1(t.If)) };
      this.extend("else-if", keywords);
      this.limitChain(branches.length + 1, keywords);
      branches.push(this.branch(1));
    });
    const otherwise = this.accept(1, t.Else) && this.SUBRULE2(this.body);
    return { kind: "if", start, end: (otherwise ?? branches.at(-1)?.body)?.end ?? start, branches, otherwise };
  });

  private readonly atElseIf = (): boolean => this.at(t.Else) && this.at(t.If, 2);

  private readonly match = this.RULE("match", (): Expression => {
    const start = startOf(this.CONSUME(t.Match));
    const subject = this.expressionIn("condition");
    const opener = this.expectOpenBrace(FORMS.match);
    const arms: Arm[] = [];
    if (!opener) return { kind: "match", start, end: this.missing().end, subject, arms };
    const arm = (): Arm => this.SUBRULE(this.arm, { ARGS: [opener] });
    do {
      while (this.atMember(opener, arm)) arms.push(arm());
      if (this.at(t.OpenBracket) && this.isInside(opener)) {
        this.reportUnexpected({
          fact: "There are no list patterns.",
          wayOut: "Match on `list_len(list)` or `list_head(list)`.",
        });
      }
    } while (this.isInside(opener) && this.skipElement(opener, "a pattern", FORMS.pattern));
    return { kind: "match", start, end: this.close(opener, t.CloseBrace), subject, arms: compact(arms) };
  });

  private readonly arm = this.RULE("arm", (opener: IToken): Arm => {
    const start = startOf(this.LA(1));
    this.resume();
    const pattern = this.SUBRULE(this.pattern);
    if (!this.RECORDING_PHASE && !this.at(t.FatArrow)) {
      if (this.at(t.If))
        this.reportUnexpected({ fact: "An arm has no `if` guard.", wayOut: "Test the condition inside the arm." });
      this.reportMissing("`=>`", this.at(t.Arrow) || this.at(t.Colon) ? FORMS.match : FORMS.pattern);
      while (this.isInside(opener) && !this.at(t.FatArrow) && !this.at(t.Comma) && !this.atLineStart())
        this.skipGroup();
    }
    const body = this.expect(0, t.FatArrow) ? this.expressionIn(start) : this.missing();
    if (this.at(t.Assign))
      this.reportUnexpected({ fact: "An assignment is a statement, not a value.", wayOut: "Put braces around it." });
    this.accept(0, t.Comma);
    return { start, end: body.end, pattern, body };
  });

  private readonly parenthesized = this.RULE("parenthesized", (): Expression => {
    const opener = this.CONSUME(t.OpenParen);
    const start = startOf(opener);
    if (this.at(t.CloseParen)) {
      const unit = { kind: "unit", start, end: this.close(opener, t.CloseParen) } as const;
      this.extend("unit", unit);
      return unit;
    }
    const { value, end } = this.payload(opener);
    return { kind: "parenthesized", start, end, inner: value };
  });

  private readonly list = this.RULE("list", (): Expression => {
    const opener = this.CONSUME(t.OpenBracket);
    const items = this.commaSeparated(opener, t.CloseBracket, "a value", this.innerExpression);
    return { kind: "list", start: startOf(opener), end: this.close(opener, t.CloseBracket), items };
  });

  private readonly effect = this.RULE("effect", (): Expression => {
    const start = startOf(this.LA(1));
    return this.OR<Expression>([
      {
        ALT: () => {
          this.CONSUME(t.Spawn);
          const target = this.effectOperand(0);
          return { kind: "spawn", start, end: target.end, target };
        },
      },
      {
        ALT: () => {
          this.CONSUME(t.Emit);
          const value = this.effectOperand(1);
          return { kind: "emit", start, end: value.end, value };
        },
      },
      {
        ALT: () => {
          this.CONSUME(t.Send);
          const target = this.effectOperand(2);
          const message = this.effectOperand(3);
          return { kind: "send", start, end: message.end, target, message };
        },
      },
    ]);
  });

  private readonly variantLiteral = this.RULE("variantLiteral", (enumName: Name = NO_NAME): Expression => {
    const colons = this.CONSUME(t.DoubleColon);
    const name = this.expectName(0, "the name of a variant");
    const opener = this.continuesExpression() ? this.accept(0, t.OpenParen) : undefined;
    if (opener && this.at(t.CloseParen)) this.reportUnexpected(EMPTY_PAYLOAD);
    const payload = opener && this.payload(opener);
    const end = payload?.end ?? name?.end ?? endOf(colons);
    if (this.atFields() && !this.at(t.Send, -3)) {
      this.reportUnexpected({
        fact: "A variant has no named fields.",
        wayOut: "Give it one value in `()`, which may be a record.",
      });
      this.skipGroup();
    }
    return { kind: "variant-literal", start: enumName.start, end, enumName, name, payload: payload?.value };
  });

  private readonly recordLiteral = this.RULE("recordLiteral", (name: Name = NO_NAME): Expression => {
    const opener = this.CONSUME(t.OpenBrace);
    const base = this.OPTION(() => {
      this.CONSUME(t.Spread);
      const value = this.expressionIn("brackets");
      this.accept(1, t.Comma);
      return value;
    });
    const fields = this.commaSeparated(
      opener,
      t.CloseBrace,
      "the name of a field",
      (): FieldValue => {
        const field = nameOf(this.CONSUME(t.Identifier));
        if (!this.atLineStart() && (this.at(t.Comma) || this.at(t.CloseBrace))) {
          this.report(field, {
            fact: "This field needs `:` and a value.",
            wayOut: `Write \`${field.text}: ${field.text}\`.`,
          });
        }
        const value = this.expect(0, t.Colon, "`:` and a value", FORMS.recordLiteral)
          ? this.expressionIn("brackets", 1)
          : this.missing();
        if (this.at(t.Comma) && this.at(t.Spread, 2))
          this.report(spanOf(this.LA(2)), { fact: "`..` must come before the fields." });
        return { start: field.start, end: value.end, name: field, value };
      },
      FORMS.recordLiteral,
    );
    return { kind: "record-literal", start: name.start, end: this.close(opener, t.CloseBrace), name, base, fields };
  });

  private effectOperand(index: number): Expression {
    this.descend();
    const operand = this.subrule(index, this.primary);
    this.depth--;
    return operand;
  }

  private named(token: IToken): Expression {
    const start = startOf(token);
    const end = endOf(token);
    const mayBeLiteral = this.RECORDING_PHASE || this.at(t.DoubleColon) || this.at(t.OpenBrace);
    return (mayBeLiteral && this.namedLiteral(token)) || { kind: "reference", start, end, text: token.image };
  }

  private namedLiteral(token: IToken): Expression | undefined {
    const name = nameOf(token);
    if (this.RECORDING_PHASE) return this.recordNamedLiterals();
    if (this.at(t.DoubleColon)) return this.SUBRULE(this.variantLiteral, { ARGS: [name] });
    return this.startsRecord(token) ? this.SUBRULE(this.recordLiteral, { ARGS: [name] }) : undefined;
  }

  private recordNamedLiterals(): undefined {
    this.OPTION(() => this.SUBRULE(this.variantLiteral));
    this.OPTION1(() => this.SUBRULE(this.recordLiteral));
  }

  private startsRecord(name: IToken): boolean {
    if (!isCapitalized(name)) {
      if (!this.atFields() || this.setting === "condition" || this.at(t.Send, -1)) return false;
      this.report(spanOf(name), { fact: "Only a record whose name starts with a capital letter can be built." });
      return true;
    }
    if (this.setting !== "condition" || this.at(t.Colon, 3) || this.at(t.Spread, 2) || this.at(t.CloseBrace, 2))
      return true;
    this.report(spanOf(name), {
      fact: "A capitalized name before `{` starts a record.",
      wayOut: "Put the name in parentheses.",
    });
    return false;
  }

  private atFields(): boolean {
    return this.at(t.OpenBrace) && this.at(t.Identifier, 2) && this.at(t.Colon, 3) && !this.atLineStart();
  }

  private branch(index: number): If["branches"][number] {
    return { condition: this.expressionIn("condition", index), body: this.subrule(index, this.body) };
  }

  private payload(opener: IToken): { value: Expression; end: number } {
    const isSend = this.at(t.Send, -1);
    const value = this.expressionIn("brackets");
    if (this.at(t.Comma) && isSend)
      this.reportUnexpected({ fact: "`send` is no function.", wayOut: "Write `send actor message`." });
    else if (this.at(t.Comma))
      this.reportUnexpected({ fact: "Only one value fits here.", wayOut: "To hold several, use a record." });
    return { value, end: this.close(opener, t.CloseParen) };
  }
}
