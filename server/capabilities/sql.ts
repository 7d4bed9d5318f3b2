/** Comments, quoted text and names, parameters and words as SQLite reads them, then any other character. */
const PIECE =
  /--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?|\?\d*|[:@#]?[\w$\u0080-\uffff]+|[\s\S]/g;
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

function wordsOf(sql: string): string[] {
  return tokensOf(sql).map((token) => token.toLowerCase());
}
