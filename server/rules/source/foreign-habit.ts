import type { Explanation } from "../../../grammar/explanation";
import { BUILTINS, findBuiltin } from "../../language/builtins";
import { closestName } from "../../language/suggest";
import { sameType, type Type } from "../../language/types";
import { choice } from "../finding";
import type { ProblemOf, ProblemSite, Wording } from "./site";

const FOREIGN_KEYWORDS: ReadonlyMap<string, string> = new Map([
  ["and", "&&"],
  ["or", "||"],
  ["not", "!"],
  ["loop", "while true"],
  ["elif", "else if"],
]);

const NO_EXCEPTIONS = "Return a `Result`, and `match` on it.";
const FOREIGN_FEATURES: ReadonlyMap<string, string> = new Map([
  ["try", NO_EXCEPTIONS],
  ["throw", NO_EXCEPTIONS],
  ["raise", NO_EXCEPTIONS],
  ["await", "A call gives its result directly."],
  ["new", "Write a record as `Point { x: 1 }`."],
  ["as", "Convert with a builtin, such as `int_to_string`."],
]);

/** What people guess a builtin is called. `closestName` finds the guesses that are near its real name. */
const GUESSED_NAMES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    net_fetch: ["fetch", "http_get", "net_get", "http_fetch", "get_url"],
    net_request: ["http_post", "http_put", "http_delete", "net_post", "post", "request", "http_request"],
    llm_call: ["llm", "ask_llm", "call_llm", "llm_complete", "complete", "chat", "prompt"],
    fs_read: ["read_file", "file_read", "read_to_string"],
    fs_write: ["write_file", "file_write"],
    time_now: ["now", "time", "timestamp", "current_time"],
    random_int: ["rand", "randint", "random"],
    json_decode: ["json_parse", "parse_json", "from_json"],
    json_encode: ["json_stringify", "to_json", "stringify"],
    list_range: ["range"],
    debug: ["print", "println", "printf", "log", "console_log", "puts"],
  }).flatMap(([builtin, guesses]) => guesses.map((guess) => [guess, builtin] as const)),
);

const GUESSED_QUERIES: ReadonlySet<string> = new Set([
  "db_query",
  "db_execute",
  "db_exec",
  "sql_query",
  "sql",
  "query",
]);

/** Statements need no separator, so much of other languages' syntax parses here, and shows only as an unknown name. */
export function foreignHabit(problem: ProblemOf<"unknown-value">, site: ProblemSite): Wording | undefined {
  const { name, role, start, end } = problem;
  const changeTo = (text: string, explanation: Explanation): Wording => ({
    ...explanation,
    fixes: () => [choice(`Change to \`${text}\``, site.replace(problem, text))],
  });
  if (role === "declaring") {
    const keyword = name === "var" ? "let mut" : "let";
    return changeTo(keyword, { fact: `\`${name}\` does not declare a variable.`, wayOut: `Write \`${keyword}\`.` });
  }
  if (role === "assigned") return undefined;
  if (/\d/.test(site.textOf({ start: start - 1, end: start }))) {
    return {
      fact: `A number cannot go on with \`${name}\`.`,
      wayOut: "Write it in decimal digits, without an exponent or `_`.",
    };
  }
  const keyword = FOREIGN_KEYWORDS.get(name);
  if (keyword) return changeTo(keyword, { fact: `There is no \`${name}\`.`, wayOut: `Write \`${keyword}\`.` });
  const advice = FOREIGN_FEATURES.get(name);
  if (advice && /^ [\w{"]/.test(site.textOf({ start: end, end: end + 2 }))) {
    return { fact: `There is no \`${name}\` in this language.`, wayOut: advice };
  }
  if (role === "called" && GUESSED_QUERIES.has(name)) {
    return {
      fact: `There is no function named \`${name}\` here.`,
      cause:
        "No builtin reaches a database: you declare a function with an empty body, whose result type is your rows.",
      wayOut: `Write \`fn ${name}(sql: String) -> List<Row> !{db.query} {}\`, with a record \`Row\` of the columns.`,
    };
  }
  const next = site.textOf({ start: end, end: end + 1 });
  if (next === ":") {
    return changeTo(`"${name}"`, {
      fact: `There is no variable named \`${name}\` here.`,
      wayOut: `A Map's key is a String: write \`"${name}"\`.`,
    });
  }
  if (next === "." && site.module.imports.some(({ item }) => item.name?.text === name)) {
    return { fact: `\`${name}\` is a package, not a value.`, wayOut: "Use its functions by their names alone." };
  }
  return undefined;
}

export function builtinGuessedAs(name: string, site: ProblemSite): string | undefined {
  const builtin = findBuiltin(GUESSED_NAMES.get(name) ?? "");
  return builtin && site.spell(builtin.name);
}

/** What other languages call the builtins' last words. */
const FOREIGN_METHODS: ReadonlyMap<string, string> = new Map([
  ["length", "len"],
  ["size", "len"],
  ["count", "len"],
  ["first", "head"],
  ["index_of", "find"],
  ["sorted", "sort"],
  ["includes", "contains"],
  ["insert", "set"],
  ["str", "to_string"],
]);

/** The function or builtin that takes such a value first, and does what a method of that name would. */
export function functionFor(method: string, owner: Type, site: ProblemSite): string | undefined {
  const first = site.module.scope.functions.get(method)?.parameters[0];
  if (first && sameType(first.type, owner)) return method;
  const byMethod = new Map<string, string>();
  for (const { names, name, parameters } of BUILTINS) {
    if (parameters[0]?.type.kind !== owner.kind) continue;
    for (const spelling of names)
      byMethod.set(
        spelling.replace(/^(__builtin_)?(list_|map_|string_|str_|int_|float_|bool_)?/, ""),
        site.spell(name),
      );
  }
  return (
    byMethod.get(FOREIGN_METHODS.get(method) ?? method) ?? byMethod.get(closestName(method, byMethod.keys()) ?? "")
  );
}
