import fc from "fast-check";
import { tokenize } from "../../grammar/tokens";

/** Uses every construct of the language. */
export const SAMPLE = `// An order desk.
module shop
import "std-money" // prices
import std-http

export type Order { id: Int, tags: List<String>, check: Fn(Int, Int) -> Result<Int, String> }
enum Status { Open, Paid(Int) }

// Sums the lines.
fn total(order: Order, lines: List<Int>) -> Int !{net.fetch, actor.send}
intent "adds \\"all\\" lines"
requires order.id > 0 && !(order.id == 7)
ensures result >= -9223372036854775808 {
    let mut sum: Int = 0
    let _ = {"a": 1.5, "b": 2.0}
    for line in lines {
        if line < 0 { continue } else if line > 99 { break } else { sum = sum + line * 2 }
    }
    while false { return 1 }
    let text = "two
fn lines() { // no comment
"
    let deeper = sum
        - 3
    -deeper
    (sum + 1) * 2
}

fn main() {
    let child = spawn worker
    send child [Order { ..base, id: 1 }, Status::Paid(2), Status::Open, (), {}, None]
    emit (receive)
    match Some(Ok(1)) {
        Some(Ok(-1)) => f(a, b).c,
        Status::Paid(n) => { return }
        -2.5 => true
        "text" => Err("no"),
        () => 1,
        _ => 0,
    }
}
`;

const words = (...parts) => fc.tuple(...parts.map(arbitrary)).map((each) => each.join(" "));
const arbitrary = (part) => (typeof part === "string" ? fc.constant(part) : part);
const some = (part, separator = " , ") => fc.array(part, { maxLength: 3 }).map((each) => each.join(separator));
const maybe = (...parts) => fc.oneof(fc.constant(""), words(...parts));
const name = fc.constantFrom("a", "total", "important", "a_name_that_is_long_enough_to_make_its_line_wrap");
const literal = fc.constantFrom("1", "007", "2.50", '"s"', '"a\\"//"', '"two \n lines"', "true", "None", "( )");
const nested = (leaf, ...others) =>
  fc.oneof({ maxDepth: 5, depthSize: "large", depthIdentifier: "program" }, leaf, ...others);

const { item } = fc.letrec((tie) => ({
  type: nested(
    fc.constant("Int"),
    words("List <", tie("type"), ">"),
    words("Fn (", some(tie("type")), ") ->", tie("type")),
  ),
  pattern: nested(
    fc.oneof(name, literal, fc.constantFrom("_", "- 1", "V", "E :: V")),
    words(fc.constantFrom("Some (", "V (", "E :: V ("), tie("pattern"), ")"),
  ),
  value: nested(
    fc.oneof(name, literal, fc.constantFrom("( E :: V )", "receive", "{ }")),
    words(tie("value"), fc.constantFrom("-", "+", "*", "++", "==", "<", "&&", "||"), tie("value")),
    words(fc.constantFrom("-", "!"), tie("value")),
    words(fc.constantFrom("(", "Some (", "E :: V (", "emit (", "send a ("), tie("value"), ")"),
    words(tie("value"), "(", some(tie("value")), ")"),
    words(tie("value"), ".", name),
    words("[", some(tie("value")), "]"),
    words("{", tie("value"), ":", tie("value"), "}"),
    words("P {", maybe("..", name, ","), some(words(name, ":", tie("value"))), "}"),
    words("if", tie("value"), tie("block"), maybe("else if", name, tie("block")), maybe("else", tie("block"))),
    words("match", tie("value"), "{", some(words(tie("pattern"), "=>", tie("value"))), "}"),
    tie("block"),
  ),
  statement: nested(
    fc.oneof(tie("value"), fc.constant("break")),
    words("let", maybe("mut"), name, maybe(":", tie("type")), "=", tie("value")),
    words(fc.constantFrom("a =", "return"), tie("value")),
    words(fc.constantFrom("while", "for a in"), tie("value"), tie("block")),
  ),
  block: words("{", some(tie("statement"), "\n"), "}"),
  item: fc.oneof(
    words("import", fc.constantFrom('"std-a"', "std-b")),
    words(maybe("export"), "type T {", some(words(name, ":", tie("type"))), "}"),
    words("enum E {", some(words("V", maybe("(", tie("type"), ")"))), "}"),
    {
      weight: 6,
      arbitrary: words(
        words("fn f (", some(words(name, ":", tie("type"))), ")", maybe("->", tie("type"))),
        maybe("! {", some(fc.constantFrom("random", "actor . send")), "}"),
        words(maybe('intent "why"'), maybe("requires", tie("value")), tie("block")),
      ),
    },
  ),
}));

/** Texts that parse, though they mean nothing. */
export const programs = fc.array(item, { minLength: 1, maxLength: 3 }).map((items) => items.join("\n"));

/** Rewrites the space before each token that has any. */
export function respace(text, spaceBefore) {
  const tokens = tokenize(text);
  const isSpaced = (token, index) => token.start !== tokens[index - 1]?.end;
  return tokens.map((token, index) => (isSpaced(token, index) ? spaceBefore(index) : "") + token.text).join("");
}

const INSERTIONS = ["", "", " ", "\n", "\t", "x", '"', "\\", "//", "/*", "*/", "fn ", "\nfn g() ", "\ntype", "export "];

/** Replacements of a few characters, for `applyEdit`. */
export const edits = fc.record({
  at: fc.noBias(fc.nat(1_000_000)),
  removed: fc.constantFrom(0, 0, 1, 1, 2, 9, 60),
  inserted: fc.constantFrom(...INSERTIONS, ..."{}()[]-.,:;=!<#é😀", "\r\n", "let ", "match ", "=>", "::"),
});

export function applyEdit(text, { at, removed, inserted }) {
  const offset = at % (text.length + 1);
  return text.slice(0, offset) + inserted + text.slice(offset + removed);
}

const LAYOUT_KEYS = new Set(["start", "end", "signatureEnd", "comments", "extensions"]);

const withoutParentheses = (node) => (node?.kind === "parenthesized" ? withoutParentheses(node.inner) : node);

/** Operators apply from the left, so `(a + b) * c` can be told as one row. */
function asRow(chain) {
  const first = withoutParentheses(chain.first);
  return first.kind === "chain" ? asRow({ ...first, links: [...first.links, ...chain.links] }) : chain;
}

/** The tree without what depends on the layout. */
export function meaningOf(tree) {
  const plain = (key, value) => {
    if (LAYOUT_KEYS.has(key)) return undefined;
    const node = withoutParentheses(value);
    return typeof node === "bigint" ? `${node}` : node?.kind === "chain" ? asRow(node) : node;
  };
  return JSON.stringify(
    tree.items.filter(({ kind }) => kind !== "stray"),
    plain,
  );
}

export const problemsOf = (tree) => tree.items.flatMap(({ problems }) => problems);
