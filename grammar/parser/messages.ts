import { type IToken, tokenMatcher } from "chevrotain";
import { End, Numeral, Text, Unknown } from "../vocabulary";

const LONGEST_QUOTED_NAME = 40;

const CHARACTER_HINTS: ReadonlyMap<string, string> = new Map([
  ["'", 'Write a string in double quotes: `"text"`.'],
  ["#", "A comment starts with `//`."],
  ["&", "Write `&&` for “and”."],
  ["|", "Write `||` for “or”. In a `match`, give each pattern its own arm."],
  ["?", "Use `match` to take an Option or a Result apart."],
  ["“", 'Write a string in straight quotes: `"text"`.'],
]);

const DECLARATION_HINTS: ReadonlyMap<string, string> = new Map([
  ...["func", "function", "def", "fun"].map((word) => [word, "A function starts with `fn`."] as const),
  ...["struct", "record", "class", "interface"].map((word) => [word, "A record starts with `type`."] as const),
  ...["let", "const", "var"].map((word) => [word, "For a constant, write a function that returns it."] as const),
  ["pub", "Write `export`, or nothing: every declaration is visible."],
  ["use", 'Write `import "name"`.'],
]);

const ANONYMOUS_FUNCTION =
  "There are no anonymous functions. Declare the function at the top level, and pass its name.";

export const SEMICOLON = "Statements do not end with `;`. Remove it, or start a new line.";
export const BLOCK_COMMENT = "There are no `/* */` comments. Start each line of a comment with `//`.";
export const UNCLOSED_STRING = 'This string is never closed. Add a `"` where it ends.';
export const INDEXING = "There is no indexing with `[]`. Write `list_get(list, index)`.";

export const EMPTY_PAYLOAD =
  "A variant without a value takes no `()`. Remove the parentheses, or put the value in them.";

export function expected(what: string, found: IToken): string {
  return `Expected ${what}, but found ${describe(found)}.`;
}

export function expectedDeclaration(found: IToken): string {
  if (found.image === "}") return "This `}` closes nothing. Remove it, or add the `{` that it belongs to.";
  const hint = DECLARATION_HINTS.get(found.image);
  return `${expected("`fn`, `type`, `enum` or `import`", found)}${hint ? ` ${hint}` : ""}`;
}

/** For a token that stands where a statement should begin. */
export function expectedStatement(found: IToken): string {
  switch (found.image) {
    case "=":
      return "Only a name can be assigned. To change a field, build a new record: `Point { ..old, x: 1 }`.";
    case "else":
      return "This `else` does not follow the block of an `if`.";
    case "=>":
      return "`=>` belongs between the pattern and the value of an arm, inside `match value { ... }`.";
    case ":":
      return 'Unexpected `:`. A variable starts with `let`, and a map needs braces of its own: `{"key": 1}`.';
    case "fn":
    case "type":
    case "enum":
    case "import":
      return `\`${found.image}\` cannot stand inside a function. Move the declaration to the top level.`;
    default:
      return expected("a statement", found);
  }
}

export function expectedValue(found: IToken): string {
  switch (found.image) {
    case "fn":
      return ANONYMOUS_FUNCTION;
    case "return":
    case "break":
    case "continue":
      return `\`${found.image}\` is a statement, not a value. Put braces around it.`;
    default:
      return expected("a value", found);
  }
}

export function keywordAsName({ image }: IToken, before: IToken): string {
  return before.image === "::" && /^[A-Z]/.test(image)
    ? `\`${image}\` takes no name before it. Write \`${image}\` alone.`
    : `\`${image}\` is a keyword, so it cannot be a name. Choose another name.`;
}

export function unknownCharacter(token: IToken, nextButOne: IToken): string {
  const isClosure = token.image === "|" && /^[|,:]$/.test(nextButOne.image);
  const hint = isClosure ? ANONYMOUS_FUNCTION : CHARACTER_HINTS.get(token.image.charAt(0));
  const letters = /^\p{L}/u.test(token.image) ? " Names use only ASCII letters, digits and `_`." : "";
  return `Unexpected ${describe(token)}.${hint ? ` ${hint}` : letters}`;
}

export function describe(token: IToken): string {
  if (token.tokenType === End) return "nothing";
  if (tokenMatcher(token, Text)) return "a string";
  if (tokenMatcher(token, Numeral)) return "a number";
  if (token.tokenType !== Unknown) return token.image.length > LONGEST_QUOTED_NAME ? "a name" : `\`${token.image}\``;
  const code = token.image.codePointAt(0) ?? 0;
  const character = String.fromCodePoint(code);
  const isVisible = character !== "`" && /[\p{L}\p{N}\p{P}\p{S}]/u.test(character);
  return `character ${isVisible ? `\`${character}\`` : `U+${code.toString(16).toUpperCase().padStart(4, "0")}`}`;
}
