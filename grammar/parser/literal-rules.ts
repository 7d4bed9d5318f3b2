import type { IToken } from "chevrotain";
import type { FloatLiteral, IntLiteral, Literal, StringLiteral } from "../ast";
import { hasEscape, stringValue } from "../delimited";
import { endOf, spanOf, startOf } from "../lexer";
import * as t from "../vocabulary";
import { UNCLOSED_STRING } from "./messages";
import { TypeRules } from "./type-rules";

const GREATEST_INT = 2n ** 63n - 1n;
const SAFE_DIGITS = 15;

/** Literals, which expressions and patterns share. */
export abstract class LiteralRules extends TypeRules {
  protected constant(token: IToken): Literal {
    const start = startOf(token);
    const end = endOf(token);
    return token.image === "None"
      ? { kind: "none", start, end }
      : { kind: "bool", start, end, value: token.image === "true" };
  }

  protected number(token: IToken, minus?: IToken): IntLiteral | FloatLiteral {
    const start = startOf(minus ?? token);
    const end = endOf(token);
    if (token.tokenType === t.Float) {
      return { kind: "float", start, end, value: minus ? -Number(token.image) : Number(token.image) };
    }
    if (token.image.length <= SAFE_DIGITS || this.RECORDING_PHASE) {
      return { kind: "int", start, end, value: minus ? 0 - Number(token.image) : Number(token.image) };
    }
    let value = magnitudeOf(token);
    if (minus && isLeastInt(token)) this.extend("least-int", { start, end });
    else if (value > GREATEST_INT) {
      this.note(
        spanOf(token),
        { fact: `This number is too large for an Int, which ends at ${GREATEST_INT}.` },
        "lexer",
      );
      value = 0n;
    }
    if (minus) value = -value;
    return { kind: "int", start, end, value: Number.isSafeInteger(Number(value)) ? Number(value) : value };
  }

  protected string(token: IToken): StringLiteral {
    const start = startOf(token);
    const end = endOf(token);
    const isClosed = token.tokenType !== t.UnclosedString;
    const content = isClosed ? token.image.slice(1, -1) : token.image.slice(1).trimEnd();
    if (!isClosed) this.report({ start, end: start + 1 + content.length }, UNCLOSED_STRING, "lexer");
    if (!/[\\\r]/.test(content)) return { kind: "string", start, end, value: content };
    if (hasEscape(content)) this.extend("string-escape", { start, end });
    if (content.replaceAll("\\\\", "").includes("\\\n")) this.extend("escaped-line-break", { start, end });
    if (content.includes("\r\n")) this.extend("crlf-in-string", { start, end });
    return { kind: "string", start, end, value: stringValue(content) };
  }
}

/** Whether the token is the one number that is an Int only with a minus before it. */
export function isLeastInt(token: IToken): boolean {
  return token.tokenType === t.Int && token.image.length > SAFE_DIGITS && magnitudeOf(token) === GREATEST_INT + 1n;
}

/** Twenty digits are already too many, and converting millions would be slow. */
function magnitudeOf(token: IToken): bigint {
  return BigInt(token.image.replace(/^0+/, "").slice(0, 20));
}
