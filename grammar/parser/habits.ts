import { type IToken, tokenMatcher } from "chevrotain";
import type { Explanation } from "../explanation";
import { Text } from "../vocabulary";

const TOKENS_BEHIND = 4;
const TOKENS_AHEAD = 10;
const LONGEST_WORD = 12;

const ANONYMOUS_FUNCTION = {
  fact: "There are no anonymous functions.",
  wayOut: "Declare the function at the top level, and pass its name.",
};

/** Each pattern reads the tokens around a problem, with a space between them and `‸` before the one that does not fit. */
const HABITS: readonly (readonly [RegExp, Explanation])[] = [
  [/‸['`]/, { fact: 'Write a string in double quotes, as in `"text"`, and join strings with `++`.' }],
  [/‸[“”‘’]/, { fact: 'Write a string in straight quotes: `"text"`.' }],
  [/‸# \[|‸@/, { fact: "There are no attributes or decorators." }],
  [/‸#/, { fact: "A comment starts with `//`." }],
  [/‸(?![\0-\x7f])\p{L}/u, { fact: "Names use only ASCII letters, digits and `_`." }],
  [/‸(?! )[\p{Z}\p{C}]/u, { fact: "It is invisible.", wayOut: "Remove it, or put a plain space in its place." }],
  [/‸[^\0-\x7f]/, { fact: "Only strings and comments can hold it." }],

  [/‸and /, { fact: "There is no `and`.", wayOut: "Write `&&`." }],
  [/‸or /, { fact: "There is no `or`.", wayOut: "Write `||`." }],
  [/ not ‸/, { fact: "There is no `not`.", wayOut: "Write `!`." }],
  [/‸is |[=!]= ‸= /, { fact: "The only tests for equality are `==` and `!=`." }],
  [
    /(?: if|[=&|]) \S+ ‸in /,
    { fact: "There is no `in` operator.", wayOut: "Use `str_contains`, `list_contains` or `map_contains_key`." },
  ],
  [/\* ‸\* |< ‸< |> ‸> |‸[~^]/, { fact: "There are no operators for powers or bits." }],
  [/[{,] (?:\.\. ‸|‸\.\. )\. \S+ [,}]/, { fact: "A spread has two dots: `Point { ..old, x: 1 }`." }],
  [/ \d+ \. ‸|‸\. \d/, { fact: "A Float has digits on both sides of its point." }],
  [/ \w+ ! \( \S+ ‸, /, { fact: "There are no macros.", wayOut: "To print a value, call `debug(value)`." }],
  [
    /:: [a-z]\w* \( ‸\)|:: ‸< /,
    { fact: "`::` only names a variant of an enum.", wayOut: "Call a function by its name alone." },
  ],

  [/‸fn \( .*\) (?:-> \S+ )?\{|[=(,] ‸\|\| |[=(,] ‸\| \w+ [|,:]| lambda (?:\w+ )?‸[:,] /, ANONYMOUS_FUNCTION],
  [/[=(,] (?:\w+|\( (?:\w+ )?\)) ‸=> |[=(,] \( \w+ ‸[,:][^()]*\) => /, ANONYMOUS_FUNCTION],
  [
    / (?:fn|type|enum) \w+ ‸< /,
    { fact: "There are no type parameters.", wayOut: "Declare one version for each type." },
  ],
  [/ (?:type|enum) \w+ ‸= /, { fact: "There are no type aliases.", cause: "List the members in `{}`, with no `=`." }],
  [/ (?:if|while) ‸let /, { fact: "There is no `if let` or `while let`.", wayOut: "Use `match`." }],
  [
    / case [\w"]+ ‸: |[{,] case ‸[\w"]/,
    { fact: "There is no `case`.", wayOut: "Write `match value { pattern => result }`." },
  ],
  [/ for ‸_ /, { fact: "A loop variable needs a name, such as `_item`." }],
  [
    /‸for \w+ in .*\]/,
    { fact: "There are no comprehensions.", cause: "Fill the List with `list_push` in a `for` loop." },
  ],
  [/[<,] \w+ (?:> )*‸>= /, { fact: "Put a space between `>` and `=`." }],
];

/** What to write instead, if the tokens around a problem show a habit from another language. */
export function habitAt(tokenAt: (ahead: number) => IToken): Explanation | undefined {
  let context = " ";
  for (let ahead = 1 - TOKENS_BEHIND; ahead <= TOKENS_AHEAD; ahead++) {
    const token = tokenAt(ahead);
    const spelling = tokenMatcher(token, Text) ? '"' : token.image.slice(0, LONGEST_WORD).replaceAll("‸", "¤");
    context += `${ahead === 1 ? "‸" : ""}${spelling} `;
  }
  return HABITS.find(([pattern]) => pattern.test(context))?.[1];
}
