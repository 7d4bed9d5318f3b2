import { type Node, type ParseError, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { codePointName } from "../../protocol/text";
import type { FileProblem, JsonDocument, JsonText } from "./document";
import { locationOf, valueAt, writtenText } from "./nodes";
import type { Format } from "./shape";
import { validate } from "./validate";

/** Bad JSON or an unknown version is the document's only problem, since nothing else in it can then be judged. */
export function readDocument(json: JsonText, format: Format): JsonDocument {
  const { tree, problem } = parseJson(json);
  const { names, problems, omissions } = validate(json, tree, format);
  const fatal = problem ?? versionProblem(json, tree, format);
  const { file, text } = json;
  if (fatal) return { file, text, format, tree, root: undefined, names, problems: [fatal], omissions: [] };
  return { file, text, format, tree, root: tree, names, problems, omissions };
}

function versionProblem(json: JsonText, tree: Node | undefined, { version, title }: Format): FileProblem | undefined {
  const node = version && valueAt(tree, version.key);
  if (!version || !node || !/^\d+$/.test(writtenText(json, node)) || version.known.includes(node.value))
    return undefined;
  const newest = Math.max(...version.known);
  const wayOut = node.value > newest ? "Update boruna-ax, or write the file in that version" : `Write ${newest}`;
  return {
    kind: "version",
    severity: "error",
    location: locationOf(json, node),
    fact: `This ${title} has \`${version.key}\` ${writtenText(json, node)}, but ${newest} is the newest that boruna-ax reads.`,
    wayOut: `${wayOut}.`,
  };
}

const MAX_DEPTH = 128;
const STRICT = { disallowComments: true, allowTrailingComma: false };

const EXPLANATIONS: Readonly<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: "text must stand in double quotes",
  InvalidNumberFormat: "this is no number",
  PropertyNameExpected: "a key in double quotes is expected here",
  ValueExpected: "a value is expected here",
  ColonExpected: "a `:` is missing before this",
  CommaExpected: "a `,` is missing before this",
  CloseBraceExpected: "a closing `}` is missing",
  CloseBracketExpected: "a closing `]` is missing",
  EndOfFileExpected: "the file should end before this",
  InvalidCommentToken: "JSON has no comments",
  UnexpectedEndOfComment: "JSON has no comments",
  UnexpectedEndOfString: "this string has no closing quote",
  UnexpectedEndOfNumber: "this number is incomplete",
  InvalidUnicode: "`\\u` takes four hexadecimal digits",
  InvalidEscapeCharacter:
    "this string has an unknown escape (write `/` in a path, and elsewhere a backslash as `\\\\`)",
  InvalidCharacter: "a tab or another control character in a string must be escaped",
  "<unknown ParseErrorCode>": "this cannot be read",
};

/** Strict JSON. Only the first fault is told, since the rest mostly follow from it. */
function parseJson(json: JsonText): {
  readonly tree: Node | undefined;
  readonly problem: FileProblem | undefined;
} {
  const start = offsetPastMaxDepth(json.text);
  if (start !== undefined) {
    const location = { file: json.file, start, end: start + 1 };
    return {
      tree: undefined,
      problem: {
        kind: "too-deep",
        severity: "error",
        location,
        fact: `This is nested deeper than the limit of ${MAX_DEPTH} levels.`,
      },
    };
  }
  const errors: ParseError[] = [];
  const tree = parseTree(json.text, errors, STRICT);
  return { tree, problem: errors[0] && syntaxProblem(json, errors[0]) };
}

/** The parser recurses, so it is stopped from inside before it goes too deep. */
export function offsetPastMaxDepth(text: string): number | undefined {
  let depth = 0;
  const enter = (offset: number): void => {
    if (++depth > MAX_DEPTH) throw offset;
  };
  const leave = (): void => void depth--;
  try {
    visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave }, STRICT);
    return undefined;
  } catch (thrown) {
    if (typeof thrown === "number") return thrown;
    throw thrown;
  }
}

function syntaxProblem({ file, text }: JsonText, { error, offset, length }: ParseError): FileProblem {
  const code = printParseErrorCode(error);
  const problem = (start: number, end: number, explanation: string): FileProblem => ({
    kind: "syntax",
    severity: "error",
    // In an unclosed comment the scanner steps past the end.
    location: { file, start, end: Math.min(end, text.length) },
    fact: `This is not valid JSON: ${explanation}.`,
  });
  const stray = strayCharacter({ file, text }, offset, length, code);
  if (stray) return { ...problem(stray.start, stray.end, stray.explanation), fix: stray.fix };
  const before = text.slice(0, offset).trimEnd().length;
  if (text.trim() === "") return problem(0, 0, "the file is empty");
  if (text[before - 1] === "," && (text[offset] === "]" || text[offset] === "}")) {
    const fix = { title: "Remove the comma", edits: [{ file, start: before - 1, end: before, text: "" }] };
    return { ...problem(before - 1, before, "no comma may follow the last item"), fix };
  }
  if (length === 0)
    return problem(before - 1, before, EXPLANATIONS[code].replace("here", "after this").replace("before", "after"));
  const found = problem(
    offset,
    offset + length,
    explainToken(text.slice(offset, offset + length)) ?? EXPLANATIONS[code],
  );
  if (code !== "CommaExpected") return found;
  if (text[offset] === "]" || text[offset] === "}" || text[offset] === ":") {
    return problem(offset, offset + 1, `\`${text[offset]}\` does not belong here`);
  }
  return { ...found, fix: { title: "Add the comma", edits: [{ file, start: before, end: before, text: "," }] } };
}

const DOUBLE_QUOTES = /[“”„‟]/;
const LOOKALIKES = /[“”„‟‘’]|(?! )[\p{Z}\p{Cf}]/u;

/** Word processors and web pages put in characters that look like JSON's own. */
function strayCharacter({ file, text }: JsonText, offset: number, length: number, code: keyof typeof EXPLANATIONS) {
  const token = text.slice(offset, offset + length);
  // A string that is closed may hold any character.
  const found =
    (code === "UnexpectedEndOfString" && DOUBLE_QUOTES.exec(token)) ||
    (code === "InvalidSymbol" && LOOKALIKES.exec(token));
  if (!found) return undefined;
  const [character] = found;
  const start = offset + found.index;
  const end = start + character.length;
  if (/\p{P}/u.test(character)) {
    return { start, end, explanation: `\`${character}\` is a typographic quote (write a straight \`"\`)` };
  }
  const name = character === "\u00A0" ? "a no-break space" : "an invisible character";
  const fix = { title: "Change to a plain space", edits: [{ file, start, end, text: " " }] };
  return { start, end, explanation: `this is ${name}, ${codePointName(character)} (write a plain space)`, fix };
}

/** For what other programs write, where quotes would not help. */
function explainToken(token: string): string | undefined {
  if (token.startsWith("```")) return "remove the lines of the Markdown code fence";
  return token === "NaN" || token === "Infinity" ? `JSON has no \`${token}\`` : undefined;
}
