import type { IToken } from "chevrotain";
import {
  type Block,
  compact,
  type Expression,
  type MapLiteral,
  type Name,
  type Reference,
  type Statement,
} from "../ast";
import { endOf, spanOf, startOf } from "../lexer";
import * as t from "../vocabulary";
import { isExpression } from "../walk";
import { expectedStatement, FORMS, SEMICOLON } from "./messages";
import { OperatorRules } from "./operator-rules";
import { nameOf } from "./recovering-parser";

export abstract class StatementRules extends OperatorRules {
  /** The body of a function, a branch or a loop. */
  protected readonly body: () => Block = this.RULE("body", (): Block => {
    const opener = this.expectOpenBrace(FORMS.body);
    if (!opener) return { ...this.missing(), kind: "block", statements: [] };
    return this.blockOf(opener, this.statements(opener, false));
  });

  /** Only the `:` after the first expression tells a map from a block. */
  protected readonly blockOrMap: () => Expression = this.RULE("blockOrMap", () => {
    const opener = this.CONSUME(t.OpenBrace);
    const statements = this.statements(opener, true);
    const key = this.at(t.Colon) ? asKey(statements) : undefined;
    const map = this.OPTION({ GATE: () => key !== undefined, DEF: () => this.mapFrom(opener, key ?? this.missing()) });
    return map && !this.RECORDING_PHASE ? map : this.blockOf(opener, statements);
  });

  private readonly statement: () => Statement = this.RULE("statement", () => {
    const outer = this.setting;
    this.setting = startOf(this.LA(1));
    this.resume();
    const statement = this.OR(this.statementForms);
    this.setting = outer;
    return statement;
  });

  private readonly nextStatement = (): Statement => this.SUBRULE(this.statement);

  private readonly statementForms: { ALT: () => Statement }[] = [
    { ALT: () => this.SUBRULE(this.letStatement) },
    { ALT: () => this.SUBRULE(this.returnStatement) },
    { ALT: () => this.SUBRULE(this.whileLoop) },
    { ALT: () => this.SUBRULE(this.forLoop) },
    { ALT: () => jumpOf(this.CONSUME(t.Jump)) },
    { ALT: () => this.expressionOrAssignment() },
  ];

  private readonly letStatement = this.RULE("letStatement", (): Statement => {
    const start = startOf(this.CONSUME(t.Let));
    const isMutable = this.accept(0, t.Mut) !== undefined;
    const wildcard = this.accept(1, t.Underscore);
    if (wildcard) this.extend("let-wildcard", spanOf(wildcard));
    const name = wildcard && !this.RECORDING_PHASE ? nameOf(wildcard) : this.expectName(0, "a name", FORMS.let);
    const type = this.accept(2, t.Colon) && this.SUBRULE(this.type);
    const value = this.expect(0, t.Assign, "`=` and a value", FORMS.let)
      ? this.SUBRULE(this.expression)
      : this.missing();
    return { kind: "let", start, end: value.end, isMutable, name, type, value };
  });

  private readonly returnStatement = this.RULE("returnStatement", (): Statement => {
    const keyword = this.CONSUME(t.Return);
    const value = this.OPTION(() => this.SUBRULE(this.expression));
    if (!value && !this.at(t.CloseBrace) && !this.at(t.Semicolon)) this.reportMissing("a value or `}`");
    return { kind: "return", start: startOf(keyword), end: value?.end ?? endOf(keyword), value };
  });

  private readonly whileLoop = this.RULE("whileLoop", (): Statement => {
    const start = startOf(this.CONSUME(t.While));
    this.descend();
    const condition = this.expressionIn("condition");
    const body = this.SUBRULE(this.body);
    this.depth--;
    return { kind: "while", start, end: body.end, condition, body };
  });

  private readonly forLoop = this.RULE("forLoop", (): Statement => {
    const start = startOf(this.CONSUME(t.For));
    this.descend();
    if (this.at(t.In)) this.reportMissing("a name", FORMS.for);
    const name = this.at(t.In) ? undefined : this.expectName(0, "a name", FORMS.for);
    const list = this.expect(0, t.In, "`in`", FORMS.for) ? this.expressionIn("condition") : this.missing();
    if (this.at(t.Spread))
      this.reportUnexpected({ fact: "There are no ranges.", wayOut: "Loop over a List, or count with `while`." });
    const body = this.SUBRULE(this.body);
    this.depth--;
    return { kind: "for", start, end: body.end, name, list, body };
  });

  private expressionOrAssignment(): Statement {
    const left = this.SUBRULE(this.expression);
    if (left.kind !== "reference" && !this.RECORDING_PHASE) return left;
    const { start, end, text } = left as Extract<Expression, { kind: "reference" }>;
    const operator = this.accept(0, t.Assignment);
    if (!operator) return left;
    if (operator.tokenType === t.CompoundAssign) {
      const spelledOut = `${text} = ${text} ${operator.image.slice(0, -1)} ...`;
      this.note(spanOf(operator), { fact: `There is no \`${operator.image}\`.`, wayOut: `Write \`${spelledOut}\`.` });
    }
    const value = this.SUBRULE1(this.expression);
    return { kind: "assignment", start, end: value.end, target: { text, start, end }, value };
  }

  /** If something else comes first, the brace is looked for on the rest of the line. */
  protected expectOpenBrace(form: string): IToken | undefined {
    if (!this.at(t.OpenBrace)) this.reportMissing("`{`", this.at(t.Assign) ? "Write `==` to compare." : form);
    while (!this.RECORDING_PHASE && !this.at(t.OpenBrace) && !this.atLineStart()) {
      if (this.at(t.End) || this.at(t.Closer)) break;
      this.skipGroup();
    }
    this.isBalanced &&= this.at(t.OpenBrace);
    return this.expect(0, t.OpenBrace);
  }

  private statements(opener: IToken, mayBeMap: boolean): Statement[] {
    const statements: Statement[] = [];
    do while (this.atMember(opener, this.nextStatement, 1)) statements.push(this.SUBRULE(this.statement));
    while (
      this.isInside(opener) &&
      !(mayBeMap && this.at(t.Colon) && asKey(statements)) &&
      this.skipNonStatement(opener, statements)
    );
    return statements;
  }

  private skipNonStatement(opener: IToken, before: readonly Statement[]): boolean {
    this.resume();
    const isDeclaration = this.at(t.Fn) || this.at(t.Type) || this.at(t.Enum);
    // One arm outside a `match` is seldom alone.
    const isArm = this.at(t.FatArrow);
    const misspelled = this.at(t.Else) ? misspelledElseIf(before) : undefined;
    if (this.at(t.Semicolon)) this.note(spanOf(this.LA(1)), SEMICOLON);
    else if (misspelled)
      this.report(misspelled, { fact: `There is no \`${misspelled.text}\`.`, wayOut: "Write `else if`." });
    else this.reportUnexpected(expectedStatement(this.LA(1)));
    // A `:` here stands for braces, or lacks those of its map.
    this.isBalanced &&= !this.at(t.Colon);
    do this.skipGroup();
    while (this.isInside(opener) && (isArm || (isDeclaration && !this.at(t.CloseBrace, 0) && !this.atLineStart())));
    return true;
  }

  private blockOf(opener: IToken, statements: readonly Statement[]): Block {
    return {
      kind: "block",
      start: startOf(opener),
      end: this.close(opener, t.CloseBrace),
      statements: compact(statements),
    };
  }

  private mapFrom(opener: IToken, firstKey: Expression): MapLiteral {
    const entry = (key: Expression, index: number): MapLiteral["entries"][number] => ({
      key,
      value: this.expect(index, t.Colon) ? this.expressionIn("brackets", index) : this.missing(),
    });
    const first = entry(firstKey, 1);
    if (!this.accept(2, t.Comma) && this.isInside(opener)) this.reportMissing("`,` or `}`");
    const rest = this.commaSeparated(opener, t.CloseBrace, "a key", () => entry(this.expressionIn("brackets"), 2));
    const end = this.RECORDING_PHASE ? 0 : this.close(opener, t.CloseBrace);
    this.extend("map-literal", { start: startOf(opener), end });
    return { kind: "map", start: startOf(opener), end, entries: [first, ...rest] };
  }
}

function jumpOf(keyword: IToken): Statement {
  return { kind: keyword.image === "break" ? "break" : "continue", ...spanOf(keyword) };
}

/** `elif a { 1 }` reads as three statements, and `elif (a) { 1 }` as two, so only a later `else` shows the mistake. */
function misspelledElseIf(statements: readonly Statement[]): Name | undefined {
  return statements
    .slice(-3)
    .map((statement) => (statement.kind === "call" ? statement.callee : statement))
    .find((word): word is Reference => word.kind === "reference" && /^el(?:se|s)?if$/.test(word.text));
}

function asKey(statements: readonly Statement[]): Expression | undefined {
  const [only] = statements;
  return statements.length === 1 && only && isExpression(only) ? only : undefined;
}
