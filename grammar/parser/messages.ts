import { type IToken, tokenMatcher } from "chevrotain";
import { type Explanation, joinSentences } from "../explanation";
import { Assignment, End, Numeral, Text, Unknown } from "../vocabulary";

const LONGEST_QUOTED_NAME = 40;

/** How each construct is written. A problem inside one shows this, which helps whatever the mistake was. */
export const FORMS = {
  function: "A function is written `fn name(a: Int) -> Int !{net.fetch} { … }`.",
  parameter: "A parameter is written `name: Int`, with no default value.",
  argument: "Arguments go by position, as in `f(1, 2)`.",
  capabilities: "Capabilities are written `!{net.fetch, random}`.",
  record: "A record is declared as `type Point { x: Int, y: Int }`.",
  enum: "An enum is declared as `enum Shape { Dot, Circle(Float) }`.",
  import: 'Write `import "name"`, which brings in all of a package.',
  type: "Types are written like `Int`, `Unit`, `List<Int>`, `Option<Int>` and `Fn(Int) -> Int`.",
  let: "A `let` gives one name its value: `let n = 1` or `let n: Int = 1`.",
  for: "A loop is written `for item in list { … }`.",
  body: "Branches and loops always have braces: `if a { … } else { … }`.",
  match: "A `match` is written `match value { pattern => result, … }`.",
  pattern: "A pattern is `_`, a name, one literal, or a variant such as `Some(n)`. Give each pattern its own arm.",
  recordLiteral: "A record is built as `Point { x: 1, y: 2 }`.",
} as const;

/** Where a value or an operator is due. */
const CHARACTER_HINTS: ReadonlyMap<string, string> = new Map([
  ["&", "Write `&&` for “and”. There are no references or bit operators."],
  ["|", "Write `||` for “or”."],
  ["?", "Choose a value with `if`, and take an Option or a Result apart with `match`."],
]);

const DECLARATION_HINTS: ReadonlyMap<string, string> = new Map([
  ...["func", "function", "def", "fun"].map((word) => [word, "A function starts with `fn`."] as const),
  ...["struct", "record", "class", "interface"].map((word) => [word, "A record starts with `type`."] as const),
  ...["let", "const", "var"].map((word) => [word, "For a constant, write a function that returns it."] as const),
  ["pub", "Write `export`, or nothing: every declaration is visible."],
  ...["use", "from", "as"].map((word) => [word, FORMS.import] as const),
  ...["impl", "trait"].map((word) => [word, "There are no methods. Write a function that takes the value."] as const),
  ...["if", "for", "while", "match", "return"].map((word) => [word, "Put it inside a function."] as const),
  ["async", "Remove it: every call waits for its result."],
  ["{", `A declaration has one pair of braces. ${FORMS.capabilities}`],
]);

export const SEMICOLON = {
  fact: "Statements do not end with `;`.",
  wayOut: "Remove it, or start a new line.",
  isSemicolon: true,
};
export const BLOCK_COMMENT = {
  fact: "There are no `/* */` comments.",
  wayOut: "Start each line of a comment with `//`.",
};
export const UNCLOSED_STRING = { fact: "This string is never closed.", wayOut: 'Add a `"` where it ends.' };

/** The parser knows no types, but a literal index shows whether a List or a Map was meant. */
export function indexing(index: IToken): Explanation {
  const fact = "There is no indexing with `[]`.";
  if (tokenMatcher(index, Numeral)) return { fact, wayOut: "Write `list_get(list, index)`." };
  if (tokenMatcher(index, Text)) return { fact, wayOut: "Write `map_get(map, key)`, which gives an Option." };
  return { fact, wayOut: "Write `list_get(list, index)` for a List, or `map_get(map, key)` for a Map." };
}

export const EMPTY_PAYLOAD = {
  fact: "A variant without a value takes no `()`.",
  wayOut: "Remove the parentheses, or put the value in them.",
};

export function expected(what: string, found: IToken): Explanation {
  return { fact: `Expected ${what}, but found ${describe(found)}.` };
}

export function expectedDeclaration(found: IToken): Explanation {
  if (found.image === "}")
    return { fact: "This `}` closes nothing.", wayOut: "Remove it, or add the `{` that it belongs to." };
  return { ...expected("`fn`, `type`, `enum` or `import`", found), wayOut: DECLARATION_HINTS.get(found.image) };
}

/** For a token that stands where a statement should begin. */
export function expectedStatement(found: IToken): Explanation {
  switch (tokenMatcher(found, Assignment) ? "=" : found.image) {
    case "=":
      return {
        fact: "Only a name can be assigned.",
        wayOut: "To change a field, build a new record: `Point { ..old, x: 1 }`.",
      };
    case "else":
      return { fact: "This `else` does not follow the block of an `if`." };
    case "=>":
      return { fact: "`=>` belongs between the pattern and the value of an arm, inside `match value { ... }`." };
    case ":":
      return {
        fact: "Unexpected `:`.",
        cause: 'A variable starts with `let`, and a map needs braces of its own: `{"key": 1}`.',
      };
    case "fn":
    case "type":
    case "enum":
    case "import":
      return {
        fact: `\`${found.image}\` cannot stand inside a function.`,
        wayOut: "Move the declaration to the top level.",
      };
    default:
      return expected("a statement", found);
  }
}

export function expectedValue(found: IToken): Explanation {
  return /^(?:return|break|continue)$/.test(found.image)
    ? { fact: `\`${found.image}\` is a statement, not a value.`, wayOut: "Put braces around it." }
    : expected("a value", found);
}

export function keywordAsName({ image }: IToken, before: IToken): Explanation {
  return before.image === "::" && /^[A-Z]/.test(image)
    ? { fact: `\`${image}\` takes no name before it.`, wayOut: `Write \`${image}\` alone.` }
    : { fact: `\`${image}\` is a keyword, so it cannot be a name.`, wayOut: "Choose another name." };
}

/** A habit explains the problem better than what the grammar expected, and so does a character that is no token. */
export function unexpected(found: IToken, usual: Explanation, form?: string, habit?: Explanation): Explanation {
  const hint = form ?? CHARACTER_HINTS.get(found.image);
  if (found.tokenType !== Unknown) return habit ?? { ...usual, wayOut: joinSentences(usual.wayOut, hint) };
  return { fact: `Unexpected ${describe(found)}.`, cause: habit?.fact, wayOut: habit ? habit.wayOut : hint };
}

export function describe(token: IToken): string {
  if (token.tokenType === End) return "nothing";
  if (tokenMatcher(token, Text)) return "a string";
  if (tokenMatcher(token, Numeral)) return "a number";
  if (token.tokenType !== Unknown) return token.image.length > LONGEST_QUOTED_NAME ? "a name" : `\`${token.image}\``;
  const code = token.image.codePointAt(0) ?? 0;
  const character = String.fromCodePoint(code);
  if (character === "`") return "backtick";
  const isVisible = /[\p{L}\p{N}\p{P}\p{S}]/u.test(character);
  return `character ${isVisible ? `\`${character}\`` : `U+${code.toString(16).toUpperCase().padStart(4, "0")}`}`;
}
