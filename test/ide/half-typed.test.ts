import { expect, it } from "vitest";
import { definitions, typeDefinitions } from "../../server/ide/definition";
import { toMarkdown } from "../../server/ide/markup";
import { callHierarchyRoot, incomingCalls, outgoingCalls } from "../../server/ide/source/call-hierarchy";
import { complete } from "../../server/ide/source/completion/complete";
import { folds } from "../../server/ide/source/folding";
import { hover } from "../../server/ide/source/hover";
import { inlayHints } from "../../server/ide/source/inlay-hints";
import { highlights, references } from "../../server/ide/source/references";
import { prepareRename, rename } from "../../server/ide/source/rename";
import { semanticTokens } from "../../server/ide/source/semantic-tokens";
import { signatureHelp } from "../../server/ide/source/signature-help";
import { documentSymbols, workspaceSymbols } from "../../server/ide/symbols";
import { fixture } from "../support/fixture";
import { LIBRARY, WORKFLOW } from "./cursor";

const SAMPLE = `module sample
import "acme-http"

// A place, é中😀.
export type Point { x: Int, check: Fn(Int) -> Bool }
enum Shape { Dot, Named(Point) }

fn positive(n: Int) -> Bool intent "sign" requires n != 0 ensures result || n < 0 { n > 0 }

fn main() -> Result<Int, String> !{net.fetch, step.input, actor.spawn, actor.send, ui} {
    let page = load(step_input("page") ++ "\\n
")
    let mut all: Map<String, List<Int>> = {"a": [1, -2]}
    for key in __builtin_map_keys(all) {
        if key == page.url { continue } else if !true { break } else { all = {} }
    }
    let point = Point { x: 1, check: positive } // Beside.
    send (spawn main) emit 1.5
    match Shape::Named(Point { ..point, x: 2 }) {
        Shape::Dot => Err("dot"),
        Named(inner) => { while inner.check(0) { return Ok(receive) } Ok(inner.x) }
    }
}
`;

/** Every span and location in an answer, however deep, that is not a whole number range inside its file. */
function badSpans(answer, lengthOf) {
  if (typeof answer !== "object" || answer === null) return [];
  const { start = answer.offset, end = answer.offset, file = answer.location?.file } = answer;
  const length = lengthOf(file);
  const isGood = start === undefined || (Number.isInteger(start + end) && 0 <= start && start <= end && end <= length);
  const inner = Object.entries(answer).flatMap(([key, value]) =>
    key === "parameters" ? [] : badSpans(value, key === "origin" ? lengthOf : (own = file) => lengthOf(own)),
  );
  return isGood ? inner : [answer, ...inner];
}

function expectValidAnswers({ project, id, read }, offset) {
  const file = id("main.ax");
  const text = read(file);
  const at = [project, file, offset];
  const { items } = complete(...at);
  const tokens = semanticTokens(project, file);
  const symbols = documentSymbols(project, file).flatMap((symbol) => [symbol, ...(symbol.children ?? [])]);
  const hovered = hover(...at);
  const answers = [
    [items.slice(0, 1), tokens, symbols, hovered, signatureHelp(...at), definitions(...at), typeDefinitions(...at)],
    [references(...at), highlights(...at), prepareRename(...at), rename(...at, "Other"), rename(...at, "other")],
    [callHierarchyRoot(...at), incomingCalls(...at), outgoingCalls(...at), workspaceSymbols(project, "")],
    [
      folds(project, file),
      inlayHints(project, file, { start: 0, end: text.length }, { types: true, capabilities: true }),
    ],
  ];
  const isOneLine = ({ start, end }) => !/[\r\n]/.test(text.slice(start, end));
  toMarkdown([...(hovered?.contents ?? []), ...(items[0]?.documentation?.() ?? [])]);
  const faults = [
    ...badSpans(answers, (each = file) => read(each).length),
    ...items.filter(({ replaces }) => !isOneLine(replaces) || offset < replaces.start || offset > replaces.end),
    ...tokens.filter((token, index) => !isOneLine(token) || token.start < (tokens[index - 1]?.end ?? 0)),
    ...symbols.filter(({ location, nameSpan }) => nameSpan.start < location.start || nameSpan.end > location.end),
  ];
  expect(faults, `at ${offset} in:\n${text}`).toEqual([]);
}

it("every request answers with valid spans at the end of every prefix", () => {
  const made = fixture({ ...LIBRARY, ...WORKFLOW });
  for (let length = 0; length <= SAMPLE.length; length++) {
    made.write("main.ax", SAMPLE.slice(0, length));
    expectValidAnswers(made, length);
  }
});

it("every request answers with valid spans where any one character is missing, with CRLF", () => {
  const made = fixture({ ...LIBRARY, ...WORKFLOW });
  const text = SAMPLE.replaceAll("\n", "\r\n");
  for (let offset = 0; offset < text.length; offset++) {
    made.write("main.ax", text.slice(0, offset) + text.slice(offset + 1));
    expectValidAnswers(made, offset);
  }
});

it.each([
  ["deep nesting", `fn f() { ${"(".repeat(10_000)}`],
  ["a long sum", `fn f(a: Int) -> Int { a${" + a".repeat(9_000)}`],
  [
    "a type with billions of parts",
    `fn f() { let a = 1\n${"let a = if true { Ok(a) } else { Err(a) }\n".repeat(200)} a`,
  ],
])("every request answers after %s", (_, text) => {
  expectValidAnswers(fixture({ "main.ax": text }), text.length);
});
