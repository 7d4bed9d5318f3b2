import type { IToken } from "chevrotain";
import {
  type Annotation,
  type Clause,
  compact,
  type Item,
  type Name,
  type Span,
  type SyntaxProblem,
  type TypedName,
  type VariantNode,
} from "../ast";
import { endOf, spanOf, startOf } from "../lexer";
import type { Lines } from "../lines";
import * as t from "../vocabulary";
import { partnerOf } from "./brackets";
import { ExpressionRules } from "./expression-rules";
import { expectedDeclaration, FORMS, SEMICOLON } from "./messages";
import { nameOf } from "./recovering-parser";

type Without<T, Key extends PropertyKey> = T extends unknown ? Omit<T, Key> : never;

/** What the rule for one kind of item knows. */
type Declaration = Without<Item, "start" | "comments" | "problems" | "extensions" | "exported">;

export interface ParsedItem {
  readonly item: Item;
  /** Set when a whole declaration is followed by a line that is none. That line should be an item of its own. */
  readonly strayStart: number | undefined;
}

/** The top of the grammar. Each class that it extends adds one layer: expressions, statements, patterns, types. */
export class ItemParser extends ExpressionRules {
  private startsFile = true;

  constructor(skipValidations: boolean) {
    super(skipValidations);
    this.performSelfAnalysis();
  }

  parse(
    tokens: IToken[],
    lines: Lines,
    startsFile: boolean,
    comments: readonly Span[],
    lexed: SyntaxProblem[],
  ): ParsedItem {
    this.begin(tokens, lines);
    this.startsFile = startsFile;
    const start = startOf(this.LA(1));
    const exported = this.at(t.Export);
    const { declaration, strayStart } = this.item();
    const problems = inOrder(this.problems.concat(lexed));
    const extensions = inOrder(this.extensions);
    return { item: Object.assign(declaration, { start, exported, comments, problems, extensions }), strayStart };
  }

  private readonly item = this.RULE("item", () => {
    const start = startOf(this.LA(1));
    const exported = this.accept(0, t.Export);
    const declaration = this.OR(this.declarationForms);
    if (exported && (declaration ? declaration.kind === "module" : this.at(t.End))) {
      this.report(spanOf(exported), { fact: "Expected `fn`, `type` or `enum` after `export`." });
    }
    const strayStart = this.readRest(declaration && start);
    const end = Math.max(start, endOf(this.LA(0)));
    this.CONSUME(t.End);
    return { declaration: declaration ?? ({ kind: "stray", end } as const), strayStart };
  });

  private readonly declarationForms: { ALT: () => Declaration | undefined }[] = [
    { ALT: () => this.SUBRULE(this.functionItem) },
    { ALT: () => this.SUBRULE(this.recordItem) },
    { ALT: () => this.SUBRULE(this.enumItem) },
    { ALT: () => this.SUBRULE(this.importItem) },
    { ALT: () => this.SUBRULE(this.moduleItem) },
    { ALT: () => undefined },
  ];

  private readonly functionItem = this.RULE("functionItem", (): Declaration => {
    this.CONSUME(t.Fn);
    const name = this.expectName(0, "the function's name");
    const opener = this.expect(0, t.OpenParen, "`(`", FORMS.function);
    let parameters: readonly TypedName[] = [];
    if (opener) {
      const parameter = (): TypedName => this.SUBRULE(this.typedName, { ARGS: [FORMS.parameter] });
      parameters = this.commaSeparated(opener, t.CloseParen, "a parameter", parameter, FORMS.parameter);
      this.noteTrailingComma();
      this.close(opener, t.CloseParen);
    }
    const result = this.accept(0, t.Arrow) && this.SUBRULE(this.type);
    const signatureEnd = endOf(this.LA(0));
    const annotation = this.OPTION1(() => this.SUBRULE(this.annotation));
    const clauses: Clause[] = [];
    this.MANY(() => clauses.push(this.SUBRULE(this.clause)));
    const secondIntent = clauses.filter(({ kind }) => kind === "intent")[1];
    if (secondIntent)
      this.note(secondIntent, { fact: "A function has one `intent` at most.", wayOut: "Join the two." });
    this.skipToBody();
    const isHeaderWhole = this.failures === 0;
    const body = this.at(t.End) ? undefined : this.SUBRULE(this.body);
    const end = body?.end ?? this.missing().end;
    return {
      kind: "function",
      end,
      name,
      parameters,
      result,
      signatureEnd,
      annotation,
      clauses: compact(clauses),
      isHeaderWhole,
      body,
    };
  });

  private readonly annotation = this.RULE("annotation", (): Annotation => {
    const start = startOf(this.CONSUME(t.Bang));
    const opener = this.expect(0, t.OpenBrace, "`{`", FORMS.capabilities);
    if (!opener) return { start, end: start + 1, names: [] };
    const capability = (): Name => this.SUBRULE(this.capability);
    const names = this.commaSeparated(opener, t.CloseBrace, "a capability", capability, FORMS.capabilities);
    this.noteTrailingComma();
    return { start, end: this.close(opener, t.CloseBrace), names };
  });

  private readonly capability = this.RULE("capability", (): Name => {
    const first = this.CONSUME(t.Identifier);
    let text = first.image;
    let hasKeyword = false;
    this.MANY(() => {
      this.CONSUME(t.Dot);
      const keyword = this.accept(0, t.Keyword);
      hasKeyword ||= keyword !== undefined;
      text += `.${(keyword ?? this.expect(1, t.Identifier, "the rest of the capability's name"))?.image ?? ""}`;
    });
    const name = { text, start: startOf(first), end: endOf(this.LA(0)) };
    if (hasKeyword) this.extend("keyword-in-capability", name);
    return name;
  });

  private readonly clause = this.RULE("clause", (): Clause => {
    const start = startOf(this.LA(1));
    return this.OR<Clause>([
      {
        ALT: () => {
          this.CONSUME(t.Intent);
          const token = this.expect(0, t.Text, "a string");
          const text = token ? this.string(token) : ({ ...this.missing(), kind: "string", value: "" } as const);
          return { kind: "intent", start, end: text.end, text };
        },
      },
      {
        ALT: () => {
          const kind = this.CONSUME(t.Contract).image === "requires" ? "requires" : "ensures";
          const condition = this.expressionIn("condition");
          return { kind, start, end: condition.end, condition };
        },
      },
    ]);
  });

  private readonly recordItem = this.RULE("recordItem", (): Declaration => {
    this.CONSUME(t.Type);
    const name = this.expectName(0, "the record's name");
    const field = (): TypedName => this.SUBRULE(this.typedName, { ARGS: [FORMS.record] });
    const { members, end } = this.members("a field", field, FORMS.record);
    return { kind: "record", end, name, fields: members };
  });

  private readonly enumItem = this.RULE("enumItem", (): Declaration => {
    this.CONSUME(t.Enum);
    const name = this.expectName(0, "the enum's name");
    const { members, end } = this.members("a variant", () => this.SUBRULE(this.variant), FORMS.enum);
    return { kind: "enum", end, name, variants: members };
  });

  private readonly variant = this.RULE("variant", (): VariantNode => {
    const name = nameOf(this.CONSUME(t.Identifier));
    let end = name.end;
    const payload = this.OPTION(() => {
      const opener = this.CONSUME(t.OpenParen);
      const type = this.SUBRULE(this.type);
      if (this.at(t.Comma))
        this.reportUnexpected({ fact: "A variant holds one value.", wayOut: "To hold several, use a record." });
      end = this.close(opener, t.CloseParen);
      return type;
    });
    if (this.at(t.OpenBrace))
      this.reportUnexpected({ fact: "A variant has no named fields.", wayOut: "Give it a record in `()`." });
    return { start: name.start, end, name, payload };
  });

  private readonly importItem = this.RULE("importItem", (): Declaration => {
    this.CONSUME(t.Import);
    const quoted = this.accept(0, t.Text);
    if (quoted && !this.RECORDING_PHASE) {
      const { start, end, value } = this.string(quoted);
      const name = { text: value, start: start + 1, end: quoted.tokenType === t.UnclosedString ? end : end - 1 };
      return { kind: "import", end, name, isQuoted: true };
    }
    let name = this.expectName(0, "the name of a package", FORMS.import);
    // Without quotes, a name such as `std-http` is several tokens.
    while (name && this.isTouching() && /^[-.\w]+$/.test(this.LA(1).image)) {
      name = { text: name.text + this.LA(1).image, start: name.start, end: endOf(this.LA(1)) };
      this.SKIP_TOKEN();
    }
    return { kind: "import", end: endOf(this.LA(0)), name, isQuoted: false };
  });

  private readonly moduleItem = this.RULE("moduleItem", (): Declaration => {
    const keyword = this.CONSUME(t.Module);
    if (!this.startsFile) this.report(spanOf(keyword), { fact: "`module` must be the first thing in the file." });
    const name = this.expectName(0, "the module's name");
    return { kind: "module", end: endOf(this.LA(0)), name };
  });

  private members<T>(what: string, member: () => T, form: string): { members: readonly T[]; end: number } {
    const opener = this.expectOpenBrace(form);
    if (!opener) return { members: [], end: this.missing().end };
    const members = this.commaSeparated(opener, t.CloseBrace, what, member, form);
    return { members, end: this.close(opener, t.CloseBrace) };
  }

  /** However broken the header, the body is the next brace that opens no annotation. */
  private skipToBody(): void {
    if (this.RECORDING_PHASE || this.at(t.OpenBrace)) return;
    const isResult = this.at(t.CloseParen, 0) && (this.at(t.Colon) || this.at(t.FatArrow) || this.at(t.Identifier));
    this.reportMissing(isResult ? "`->` before the result type, or `{`" : "`{`", FORMS.function);
    while (!this.at(t.End) && (!this.at(t.OpenBrace) || (this.at(t.Bang, 0) && partnerOf(this.LA(1)))))
      this.skipGroup();
  }

  /** Returns where stray text begins, if that is no part of the declaration which began at `start`. */
  private readRest(start: number | undefined): number | undefined {
    if (this.RECORDING_PHASE || this.at(t.End)) return undefined;
    const next = this.LA(1);
    const standsApart = start !== undefined && this.lines.isOutdented(startOf(next), start) && !this.at(t.Closer);
    const isWhole = this.failures === 0;
    const last = this.input.findLast(({ image }) => image !== "") ?? next;
    // Statements after a whole function mean that a brace closed it too early.
    if (isWhole && start !== undefined && !standsApart && last.tokenType === t.CloseBrace && !partnerOf(last)) {
      this.report(spanOf(last), expectedDeclaration(last));
    } else if (isWhole) this.reportUnexpected(this.at(t.Semicolon) ? SEMICOLON : expectedDeclaration(next));
    this.skipRest();
    return isWhole && standsApart ? startOf(next) : undefined;
  }
}

function inOrder<T extends Span>(spans: T[]): readonly T[] {
  return compact(spans.length > 1 ? spans.sort((one, other) => one.start - other.start) : spans);
}
