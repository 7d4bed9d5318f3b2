import { type IToken, tokenMatcher } from "chevrotain";
import { Text } from "../vocabulary";

const TOKENS_BEHIND = 4;
const TOKENS_AHEAD = 10;
const LONGEST_WORD = 12;

const ANONYMOUS_FUNCTION =
  "There are no anonymous functions. Declare the function at the top level, and pass its name.";

/** Each pattern reads the tokens around a problem, with a space between them and `‸` before the one that does not fit. */
const HABITS: readonly (readonly [RegExp, string])[] = [
  [/‸['`]/, 'Write a string in double quotes, as in `"text"`, and join strings with `++`.'],
  [/‸[“”‘’]/, 'Write a string in straight quotes: `"text"`.'],
  [/‸# \[|‸@/, "There are no attributes or decorators."],
  [/‸#/, "A comment starts with `//`."],
  [/‸(?![\0-\x7f])\p{L}/u, "Names use only ASCII letters, digits and `_`."],
  [/‸(?! )[\p{Z}\p{C}]/u, "It is invisible. Remove it, or put a plain space in its place."],
  [/‸[^\0-\x7f]/, "Only strings and comments can hold it."],

  [/‸and /, "There is no `and`. Write `&&`."],
  [/‸or /, "There is no `or`. Write `||`."],
  [/ not ‸/, "There is no `not`. Write `!`."],
  [/‸is |[=!]= ‸= /, "The only tests for equality are `==` and `!=`."],
  [/(?: if|[=&|]) \S+ ‸in /, "There is no `in` operator. Use `str_contains`, `__builtin_map_contains_key` or a loop."],
  [/\* ‸\* |< ‸< |> ‸> |‸[~^]/, "There are no operators for powers or bits."],
  [/[{,] (?:\.\. ‸|‸\.\. )\. \S+ [,}]/, "A spread has two dots: `Point { ..old, x: 1 }`."],
  [/ \d+ \. ‸|‸\. \d/, "A Float has digits on both sides of its point."],
  [/ \w+ ! \( \S+ ‸, /, "There are no macros. To print a value, call `__builtin_debug(value)`."],
  [/:: [a-z]\w* \( ‸\)|:: ‸< /, "`::` only names a variant of an enum. Call a function by its name alone."],

  [/‸fn \( .*\) (?:-> \S+ )?\{|[=(,] ‸\|\| |[=(,] ‸\| \w+ [|,:]| lambda (?:\w+ )?‸[:,] /, ANONYMOUS_FUNCTION],
  [/[=(,] (?:\w+|\( (?:\w+ )?\)) ‸=> |[=(,] \( \w+ ‸[,:][^()]*\) => /, ANONYMOUS_FUNCTION],
  [/ (?:fn|type|enum) \w+ ‸< /, "There are no type parameters. Declare one version for each type."],
  [/ (?:type|enum) \w+ ‸= /, "There are no type aliases. List the members in `{}`, with no `=`."],
  [/ (?:if|while) ‸let /, "There is no `if let` or `while let`. Use `match`."],
  [/ case [\w"]+ ‸: |[{,] case ‸[\w"]/, "There is no `case`. Write `match value { pattern => result }`."],
  [/ for ‸_ /, "A loop variable needs a name, such as `_item`."],
  [/‸for \w+ in .*\]/, "There are no comprehensions. Fill the List with `list_push` in a `for` loop."],
  [/[<,] \w+ (?:> )*‸>= /, "Put a space between `>` and `=`."],
];

/** What to write instead, if the tokens around a problem show a habit from another language. */
export function habitAt(tokenAt: (ahead: number) => IToken): string | undefined {
  let context = " ";
  for (let ahead = 1 - TOKENS_BEHIND; ahead <= TOKENS_AHEAD; ahead++) {
    const token = tokenAt(ahead);
    const spelling = tokenMatcher(token, Text) ? '"' : token.image.slice(0, LONGEST_WORD).replaceAll("‸", "¤");
    context += `${ahead === 1 ? "‸" : ""}${spelling} `;
  }
  return HABITS.find(([pattern]) => pattern.test(context))?.[1];
}
