/** Comments, quoted text and names, parameters and words as SQLite reads them, then any other character. */
const PIECE =
  /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*'?|(?:"[^"]*"?)+|`[^`]*`?|\[[^\]]*\]?|\?\d*|[:@#]?[\w$\u0080-\uffff]+|[\s\S]/g;
const BLANK = /^(?:--|\/\*|[ \t\n\f\r])/;

export function piecesOf(sql: string): string[] {
  return sql.match(PIECE) ?? [];
}

/** The pieces less blanks, comments and the semicolons at the end. */
export function tokensOf(sql: string): string[] {
  const tokens = piecesOf(sql).filter((piece) => !BLANK.test(piece));
  while (tokens.at(-1) === ";") tokens.pop();
  return tokens;
}

const WRITING_WORDS: ReadonlySet<string> = new Set(["insert", "update", "delete", "replace", "merge", "into"]);

/** Whether a statement is known only to read. Its start is enough for a `select`, since a call holds one statement. */
export function onlyReads(sql: string, isWhole: boolean): boolean {
  const words = wordsOf(sql);
  const [first] = words;
  if (first === "select" || first === "values") return !words.includes("into") && (isWhole || /\w\W/.test(sql));
  return first === "with" && isWhole && !words.some((word, at) => WRITING_WORDS.has(word) && words[at + 1] !== "(");
}

/** Statements that neither read rows nor change them: they steer a transaction, set up the connection or describe the schema. */
const CHANGES_NOTHING =
  /^(?:(?:begin|start transaction|commit|end|rollback|savepoint|release|show|set|table)(?: |$)|pragma (?:\w+ \. )?(?:(?:table_x?info|table_list|index_x?info|index_list|foreign_keys|foreign_key_list|foreign_key_check|integrity_check|quick_check)(?: |$)|(?:user_version|schema_version|application_id)$))/;

/** Whether a statement may change the database, as far as its words tell. Undefined if that depends on its unknown rest. */
export function mayChangeData(sql: string, isWhole: boolean): boolean | undefined {
  const words = wordsOf(sql);
  if (words.includes(";")) return true;
  const statement = sql.replace(/^[\s(]+/, "");
  if (onlyReads(statement, isWhole)) return false;
  if (isWhole) return !CHANGES_NOTHING.test(words.join(" "));
  const [first = "", second] = wordsOf(`${statement}x`);
  return second === undefined || first === "with" || first === "pragma" || CHANGES_NOTHING.test(first)
    ? undefined
    : true;
}

const CHANGE =
  /(?<!\S)(insert (?:or \w+ )?into|replace into|merge into|delete from|truncate(?: table)?|(?<!do |for )update(?: or \w+)?|(?:create|drop|alter) (?:temp |temporary |unique |virtual )?\w+)(?: if(?: not)? exists| only)? (?!set )([^\s(]+(?: \. \S+)?) /g;

/** What a statement that writes does to which table, as in "delete from customers". Empty if that is not known. */
export function changesIn(sql: string, isWhole: boolean): string[] {
  const words = wordsOf(sql).map((word) => (word.startsWith("'") ? word.replaceAll(" ", "_") : (nameIn(word) ?? word)));
  // A name that the unknown rest may go on with is not followed by a space here.
  const text = words.join(" ") + (isWhole || /\s$/.test(sql) ? " " : "");
  if (!isWhole && words[0] === "with") return [];
  const changes = [...text.matchAll(CHANGE)].map(([, verb, table = ""]) => `${verb} ${table.replace(" . ", ".")}`);
  const upserts = / do update /.test(text) ? changes.map((each) => each.replace(/^insert .*?into/, "update")) : [];
  // It stands beside the plain change, so that losing a `where` is a gain in a diff and adding one is none.
  const isSweeping = isWhole && (words[0] === "delete" || words[0] === "update") && !words.includes("where");
  const sweeps = isSweeping ? changes.map((each) => `${each} (every row)`) : [];
  return changes.length === 0 && isWhole ? [words.slice(0, 2).join(" ")] : [...changes, ...upserts, ...sweeps];
}

/** The tokens in lower case. */
export function wordsOf(sql: string): string[] {
  return tokensOf(sql).map((token) => token.toLowerCase());
}

const NAME = /^(?:[a-z_\u0080-\uffff][\w$\u0080-\uffff]*|".*"|`.*`|\[.*\])$/s;

function nameIn(word: string | undefined): string | undefined {
  return word !== undefined && NAME.test(word) ? word.replace(/^["`[](.*).$/s, "$1") : undefined;
}

/** The words between commas that stand in no bracket. */
function listedIn(words: readonly string[]): string[][] {
  const items: string[][] = [[]];
  let depth = 0;
  for (const word of words) {
    depth += word === "(" ? 1 : word === ")" ? -1 : 0;
    if (word === "," && depth === 0) items.push([]);
    else items.at(-1)?.push(word);
  }
  return items;
}

const CLAUSES: ReadonlySet<string> = new Set(["where", "group", "having", "order", "limit", "returning"]);
const COMPOUNDS: ReadonlySet<string> = new Set(["union", "intersect", "except"]);

/** PostgreSQL ends a nested comment, a dollar quote, an escaped quote or a subscript in another place than `PIECE` does. */
const READS_TWO_WAYS = /\/\*(?:(?!\*\/)[\s\S])*\/\*|\$\w*\$|\\'|\[[^[\]]*['"]/;

/**
 * What a whole statement gives under that name: the `bare` column of that name, a `count` of rows, or `any` column, as
 * `email as plan` may. It is `any` too if a column may be renamed out of sight, as in a subquery or after a `union`.
 */
export function selectedAs(sql: string, column: string): "bare" | "count" | "any" {
  const words = wordsOf(sql);
  const wanted = column.toLowerCase();
  const from = words.findIndex((word, at) => word === "from" && words[at - 1] !== "distinct");
  if (words[0] !== "select" || from < 0 || READS_TWO_WAYS.test(sql)) return "any";
  const tables = tableWords(words.slice(from));
  if (words.some((word) => COMPOUNDS.has(word)) || tables.includes("(")) return "any";
  const list = words.slice(words[1] === "distinct" || words[1] === "all" ? 2 : 1, from);
  if (list.filter((word) => word === "(").length !== list.filter((word) => word === ")").length) return "any";
  const items = listedIn(list);
  const hasStar = items.some((item) => item.at(-1) === "*");
  const givers = items.filter((item) => {
    const name = item.at(-1)?.replace(/^['"`[](.*).$/s, "$1");
    // The database makes up a name for an expression without one, and the field `type_` may take the column `type_`.
    const isUnnamed = hasStar && item.at(-2) !== "as" && !isColumn(item);
    return name === "*" || name === wanted || name === `${wanted}_` || isUnnamed;
  });
  const values = givers.map((item) => (item.at(-2) === "as" ? item.slice(0, -2) : item));
  if (values.length === 0) return "any";
  if (values.every((value) => /^count\([*1]\)$/.test(value.join("")))) return "count";
  const isBare = (value: readonly string[]): boolean => {
    const name = nameIn(value.at(-1)) ?? "*";
    // For a table's name, PostgreSQL gives its whole row.
    const isTable = value.length === 1 && tables.some((word) => nameIn(word) === name);
    return isColumn(value) && !isTable && ["*", wanted, `${wanted}_`].includes(name);
  };
  return values.every(isBare) ? "bare" : "any";
}

/** As `plan`, `c.plan` and `c.*` are. */
function isColumn(words: readonly string[]): boolean {
  return words.length % 2 === 1 && words.every((word, at) => (at % 2 ? word === "." : word === "*" || nameIn(word)));
}

/** The names in a `from` clause, less those in its conditions, with a `(` for each subquery or function. */
function tableWords(words: readonly string[]): string[] {
  const found: string[] = [];
  let [depth, isCondition] = [0, false];
  for (const [at, word] of words.entries()) {
    if (depth === 0) {
      if (CLAUSES.has(word) && words[at - 1] !== ".") break;
      const opensCondition = words[at - 1] === "on" || words[at - 1] === "using";
      isCondition = opensCondition || (isCondition && word !== "join" && word !== ",");
      if (word === "(" ? !opensCondition : !isCondition) found.push(word);
    }
    depth += word === "(" ? 1 : word === ")" ? -1 : 0;
  }
  return found;
}

const VALUE_WORDS =
  /^(?:null|true|false|default|current_(?:date|time|timestamp)|excluded|case|when|then|else|end|and|or|not|is)$/;
const WRITES_NO_VALUES = /^(?:delete|drop|begin|commit|end|rollback|savepoint|release|pragma|vacuum|analyze|reindex)$/;

/** Whether a whole statement that writes could put one column's data into another, as `set plan = email` does. */
export function mayCopyColumns(sql: string): boolean {
  const words = wordsOf(sql);
  const [first = ""] = words;
  if (WRITES_NO_VALUES.test(first)) return false;
  if (READS_TWO_WAYS.test(sql)) return true;
  if (first === "create") return words.some((word) => word === "as" || word === "trigger" || word === "virtual");
  if (!["insert", "replace", "update"].includes(first)) return true;
  if (words.includes("select") || words.includes("table")) return true;
  return words.some((word, start) => {
    if (word !== "set") return false;
    const end = words.findIndex((each, at) => at > start && (each === "where" || each === "returning"));
    return listedIn(words.slice(start + 1, end < 0 ? undefined : end)).some(([target, ...value]) =>
      value.some((each, at) => {
        const isName = nameIn(each) !== undefined && value[at + 1] !== "(" && !VALUE_WORDS.test(each);
        return isName && nameIn(each) !== nameIn(target);
      }),
    );
  });
}
