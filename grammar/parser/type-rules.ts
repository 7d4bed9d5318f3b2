import { compact, type FunctionTypeNode, type NamedTypeNode, type TypedName, type TypeNode } from "../ast";
import { startOf } from "../lexer";
import { GENERIC_TYPES } from "../notation";
import * as t from "../vocabulary";
import { FORMS } from "./messages";
import { nameOf, RecoveringParser } from "./recovering-parser";

export abstract class TypeRules extends RecoveringParser {
  protected readonly type: () => TypeNode = this.RULE("type", () => {
    this.descend();
    const type = this.RECORDING_PHASE || this.at(t.Identifier) ? this.presentType() : this.missingType();
    // As in `Int?`, `Int[]` and `Int | String`.
    if (this.at(t.Unknown) || (this.at(t.OpenBracket) && !this.atLineStart()))
      this.reportMissing("the type to end", FORMS.type);
    this.depth--;
    return type;
  });

  private readonly functionType = this.RULE("functionType", (): FunctionTypeNode => {
    const start = startOf(this.CONSUME(t.Identifier));
    const opener = this.expect(0, t.OpenParen, "`(` and the parameter types");
    let parameters: readonly TypeNode[] = [];
    if (opener) {
      parameters = this.commaSeparated(opener, t.CloseParen, "a type", () => this.SUBRULE(this.type));
      this.noteTrailingComma();
      this.close(opener, t.CloseParen);
    }
    const result = this.expect(0, t.Arrow, "`->` and the result type") ? this.SUBRULE1(this.type) : this.missing();
    return { kind: "function-type", start, end: result.end, parameters, result };
  });

  /** `Fn` is no keyword, so Chevrotain cannot tell the two forms apart. */
  private presentType(): TypeNode {
    return this.LA(1).image === "Fn" ? this.SUBRULE(this.functionType) : this.namedType();
  }

  private namedType(): NamedTypeNode {
    const name = nameOf(this.CONSUME(t.Identifier));
    const typeArguments: TypeNode[] = [];
    let end = name.end;
    if (this.accept(0, t.Less)) {
      typeArguments.push(this.SUBRULE(this.type));
      while (!this.RECORDING_PHASE && this.accept(1, t.Comma)) {
        if (this.at(t.Greater)) this.noteTrailingComma();
        else typeArguments.push(this.SUBRULE(this.type));
      }
      const closer = this.expect(0, t.Greater);
      end = closer ? startOf(closer) + 1 : this.missing().end;
    }
    const example = GENERIC_TYPES.get(name.text);
    if (typeArguments.length !== (example?.length ?? 0)) {
      const explanation = example
        ? {
            fact: `\`${name.text}\` takes ${example.length === 1 ? "one type" : "two types"}, as in \`${name.text}<${example.join(", ")}>\`.`,
          }
        : { fact: "Only `List`, `Option`, `Result` and `Map` take types in `<>`." };
      this.report(name, explanation);
    }
    return { kind: "named-type", start: name.start, end, name, arguments: compact(typeArguments) };
  }

  protected readonly typedName = this.RULE("typedName", (form?: string): TypedName => {
    const name = nameOf(this.CONSUME(t.Identifier));
    const hasType = this.expect(0, t.Colon, "`:` and a type", form) || (this.at(t.Identifier) && !this.at(t.Colon, 2));
    const type = hasType ? this.SUBRULE(this.type) : this.missing();
    return { start: name.start, end: type.end, name, type };
  });

  private missingType(): TypeNode {
    this.reportMissing("a type", FORMS.type);
    return this.missing();
  }
}
