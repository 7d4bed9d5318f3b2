import { createToken, Lexer, type TokenType } from "chevrotain";
import { blockCommentEnd, LINE_COMMENT, stringEnd } from "./delimited";

const category = (name: string): TokenType => createToken({ name, pattern: Lexer.NA });

export const Keyword = category("Keyword");
export const Wrapper = category("Wrapper");
export const Contract = category("Contract");
export const Jump = category("Jump");
export const Constant = category("Constant");
export const Numeral = category("Numeral");
export const Text = category("Text");
export const Prefix = category("Prefix");
export const Suffix = category("Suffix");
export const Operator = category("Operator");
export const Assignment = category("Assignment");
export const Closer = category("Closer");
/** Follows the last token of an item. Unlike Chevrotain's own end token, it has a position. */
export const End = category("End");

const keywords = new Map<string, TokenType>();

function keyword(word: string, ...categories: TokenType[]): TokenType {
  const type = createToken({ name: `${word}Keyword`, label: word, categories: [Keyword, ...categories] });
  keywords.set(word, type);
  return type;
}

export const Fn = keyword("fn");
export const Let = keyword("let");
export const Mut = keyword("mut");
export const If = keyword("if");
export const Else = keyword("else");
export const Match = keyword("match");
export const Return = keyword("return");
export const Type = keyword("type");
export const Enum = keyword("enum");
export const Module = keyword("module");
export const Import = keyword("import");
export const Export = keyword("export");
export const Intent = keyword("intent");
export const Spawn = keyword("spawn");
export const Send = keyword("send");
export const Receive = keyword("receive");
export const Emit = keyword("emit");
export const While = keyword("while");
export const For = keyword("for");
export const In = keyword("in");
for (const word of ["true", "false", "None"]) keyword(word, Constant);
for (const word of ["Some", "Ok", "Err"]) keyword(word, Wrapper);
for (const word of ["requires", "ensures"]) keyword(word, Contract);
for (const word of ["break", "continue"]) keyword(word, Jump);

export const Underscore = createToken({ name: "Underscore", label: "_" });

/** The lexer reads every word as an `Identifier` and then looks it up here, which beats trying thirty patterns. */
export const RESERVED_WORDS: ReadonlyMap<string, TokenType> = new Map([...keywords, ["_", Underscore]]);

const lexed: TokenType[] = [];

function token(name: string, pattern: RegExp | string, ...categories: TokenType[]): TokenType {
  const type = createToken({ name, pattern, categories, label: typeof pattern === "string" ? pattern : name });
  lexed.push(type);
  return type;
}

function delimited(name: string, opening: string, endOf: typeof stringEnd, ...categories: TokenType[]): TokenType {
  const pattern = (text: string, start: number): [string] | null => {
    const end = text.startsWith(opening, start) ? endOf(text, start) : undefined;
    return end === undefined ? null : [text.slice(start, end)];
  };
  const type = createToken({ name, pattern, categories, start_chars_hint: [opening.charAt(0)], line_breaks: true });
  lexed.push(type);
  return type;
}

// Most gaps are one space, and the lexer matches a single character without a regular expression.
lexed.push(createToken({ name: "Space", pattern: " ", group: Lexer.SKIPPED }));
lexed.push(createToken({ name: "Blanks", pattern: /[\t\r\n][ \t\r\n]*/, group: Lexer.SKIPPED }));
export const Identifier = token("Identifier", /[A-Za-z_]\w*/);
export const Float = token("Float", /\d+\.\d+/, Numeral);
export const Int = token("Int", /\d+/, Numeral);
delimited("ClosedString", '"', stringEnd, Text);
export const UnclosedString = token("UnclosedString", /"[^\n]*/, Text);
export const Comment = token("Comment", LINE_COMMENT);
export const BlockComment = delimited("BlockComment", "/*", (text, start) => blockCommentEnd(text, start).end);
export const Arrow = token("Arrow", "->");
export const FatArrow = token("FatArrow", "=>");
export const CompoundAssign = token("CompoundAssign", /\+\+=|[-+*/%]=/, Assignment);
token("LongOperator", /\+\+|[=!<>]=|&&|\|\|/, Operator);
token("Arithmetic", /[+*/%]/, Operator);
export const Minus = token("Minus", "-", Operator, Prefix);
export const Less = token("Less", "<", Operator);
export const Greater = token("Greater", ">", Operator);
export const Bang = token("Bang", "!", Prefix);
export const Assign = token("Assign", "=", Assignment);
export const Spread = token("Spread", "..");
export const Dot = token("Dot", ".", Suffix);
export const DoubleColon = token("DoubleColon", "::");
export const Colon = token("Colon", ":");
export const Comma = token("Comma", ",");
export const Semicolon = token("Semicolon", ";");
export const OpenParen = token("OpenParen", "(", Suffix);
export const CloseParen = token("CloseParen", ")", Closer);
export const OpenBrace = token("OpenBrace", "{");
export const CloseBrace = token("CloseBrace", "}", Closer);
export const OpenBracket = token("OpenBracket", "[");
export const CloseBracket = token("CloseBracket", "]", Closer);
/** Any other character, so that the lexer never fails. As in a string, a quote after a backslash opens nothing. */
export const Unknown = token("Unknown", /\\["\\]?|[\0-\x7f]|[\x80-\uffff]+/);

/** In the order in which the lexer tries them. */
export const LEXED_TOKENS: readonly TokenType[] = lexed;

export const ALL_TOKENS: readonly TokenType[] = [
  ...[Keyword, Wrapper, Contract, Jump, Constant, Numeral, Text, Prefix, Suffix, Operator, Assignment, Closer, End],
  ...RESERVED_WORDS.values(),
  ...lexed,
];
