import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decodeJson, encodeJson } from "../../server/vm/convert/json";
import { fromPlain, toPlain } from "../../server/vm/convert/plain";
import { showValue } from "../../server/vm/convert/show";
import { fromTagged, loadJsonParser, toTaggedJson } from "../../server/vm/convert/tagged";
import { capabilitySitesOf } from "../../server/vm/link";
import { decode, encode } from "../../server/vm/values/text";
import { ValueError } from "../../server/vm/values/value";
import { programOf, run, shown } from "./harness";

const DECLARATIONS = `enum Shape { Dot, Circle(Float) }
  type Order { id: Int, type_: String, note: Option<String> }
  type Nothing {}
  type Tree { children: List<Tree> }`;

const typeFrom = (type, declarations = DECLARATIONS) =>
  capabilitySitesOf(programOf(`${declarations} fn main() -> ${type} !{random} {}`))[0].result;

/** The value as it is shown, or the message of the `Err`. */
function decoded(type, text, pointer = "") {
  try {
    return showValue(decodeJson(encode(text), typeof type === "string" ? typeFrom(type) : type, encode(pointer)));
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return error.message;
  }
}

describe("decoding", () => {
  test.each([
    ["List<Int>", "[3.0, -0, 1e3, 120E-1, 0e999999999999, -0.0]", "[3, 0, 1000, 12, 0, 0]"],
    ["List<Int>", "[9223372036854775807, -9223372036854775808]", "[9223372036854775807, -9223372036854775808]"],
    [
      "List<Int>",
      "[9007199254740993, 8999999999999999999, 9007199254740993.0]",
      "[9007199254740993, 8999999999999999999, 9007199254740993]",
    ],
    ["Int", "9223372036854775808", "expected Int, got 9223372036854775808"],
    ["Int", "3.0000000000000000001", "expected Int, got 3.0000000000000000001"],
    ["Int", "1e-400", "expected Int, got 1e-400"],
    ["Int", "1e999999999", "expected Int, got 1e999999999"],
    ["Int", '"1"', "expected Int, got a string"],
    ["List<Float>", "[3, -0, 0.1, -2.5e-1, 12345678901234567890]", "[3.0, -0.0, 0.1, -0.25, 12345678901234567000.0]"],
    ["String", String.raw`"\u00e9é\ud83d\ude00\/\n\\u"`, String.raw`"éé😀/\n\\u"`],
    ["Bool", "\ufeff \r\n\ttrue ", "true"],
    ["Bool", "1", "expected Bool, got 1"],
    ["List<Option<Unit>>", '[null, {"Some": null}]', "[None, Some(())]"],
    ["Order", '{"x": [{"id": []}], "type": "a", "\\u0069d": 1, "id": 2}', 'Order { id: 2, type_: "a", note: None }'],
    ["Order", '{"id": 1, "type_": "a"}', "expected String at `/type`, got nothing"],
    ["Order", '{"id": null}', "expected Int at `/id`, got null"],
    ["Map<String, Int>", '{"b": 1, "__proto__": 2, "b": 3}', '{"__proto__": 2, "b": 3}'],
    ["Map<String, List<Int>>", '{"é/~": [1, {}]}', "expected Int at `/é~1~0/1`, got an object"],
    ["List<Shape>", '["Dot", {"Circle": 1}]', "[Shape::Dot, Shape::Circle(1.0)]"],
    ["Shape", '{"Circle": true}', "expected Float at `/Circle`, got true"],
    ["Result<Int, String>", '{"Err": "no"}', 'Err("no")'],
  ])("%s from %s", (type, text, expected) => {
    expect(decoded(type, text)).toBe(expected);
  });

  test.each(['"Circle"', '"dot"', "{}", '{"Dot": null}', '{"Circle": 1, "Circle": 2}', '{"Circle": 1, "x": 2}'])(
    "%s is no variant",
    (text) => {
      expect(decoded("List<Shape>", `[${text}]`)).toMatch('expected Shape ("Dot", {"Circle": …}) at `/0`, got another');
    },
  );

  test.each([
    ["", "invalid JSON (line 1, column 1): expected a value, got the end of the text"],
    ["<html>", "invalid JSON (line 1, column 1): expected a value, got `<`"],
    ['{"a": [1,]}', "invalid JSON at `/a` (line 1, column 10): expected a value, got `]`"],
    ['{"é": 1\n  "b": 2}', 'invalid JSON (line 2, column 3): expected `,` or `}`, got `"`'],
    ["{“a”: 1}", "invalid JSON (line 1, column 2): expected a key in double quotes, got `“`"],
    ['{"é":\u00a01}', "invalid JSON at `/é` (line 1, column 6): expected a value, got U+00A0"],
    ['{"a": 01}', "invalid JSON at `/a` (line 1, column 7): a number has no leading zeros"],
    ['{"a": "\\ud83d"}', "invalid JSON at `/a` (line 1, column 8): this escape is half of a surrogate pair"],
    ['{"a": "\\x"}', "invalid JSON at `/a` (line 1, column 8): JSON has no such escape"],
    ['{"a": "\n"}', "invalid JSON at `/a` (line 1, column 8): expected an escape, got U+000A"],
    ["{} {}", "invalid JSON (line 1, column 4): expected the end of the text, got `{`"],
  ])("%j is not JSON, even where it is ignored", (text, message) => {
    expect(decoded("Nothing", text)).toBe(message);
  });

  test("nesting ends at 512 levels", () => {
    const ignored = (levels) => `{"a": ${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}}`;
    const tree = (levels) => '{"children": ['.repeat(levels / 2) + "]}".repeat(levels / 2);
    expect(decoded("Nothing", ignored(512))).toBe("Nothing {}");
    expect(decoded("Tree", tree(512))).toMatch(/^Tree/);
    for (const message of [decoded("Nothing", ignored(513)), decoded("Tree", tree(100_000))]) {
      expect(message).toMatch("nested more than 512 levels");
    }
  });

  test.each([
    ["Int", "/a~1b/1/~0", "5"],
    ["Int", "/", "7"],
    ["Int", "/twice/n", "2"],
    ["Option<Int>", "/twice/other", "None"],
    ["Int", "/twice/other", "expected Int at `/twice/other`, got nothing"],
    ["Option<Int>", "/other/n", "expected an array or an object at `/other`, got nothing"],
    ["Int", "/a~1b/01", "expected Int at `/a~1b/01`, got nothing"],
    ["Int", "/a~1b/0/n", "expected an array or an object at `/a~1b/0`, got a string"],
    ["List<Int>", "/a~1b", "expected Int at `/a~1b/0`, got a string"],
    ["Int", "twice", expect.stringContaining("`twice` is not a JSON Pointer")],
    ["Int", "/~2", expect.stringContaining("`/~2` is not a JSON Pointer")],
  ])("%s at the pointer %s", (type, pointer, expected) => {
    const text = '{"a/b": ["x", {"~": 5}], "": 7, "twice": {"n": 1}, "twice": {"n": 2}}';
    expect(decoded(type, text, pointer)).toEqual(expected);
  });

  test("the text after a pointer's part must be JSON too", () => {
    expect(decoded("Int", '{"a": 1, "b": ', "/a")).toMatch("invalid JSON");
  });

  test("a damaged text is JSON here exactly if it is for JavaScript", () => {
    const type = typeFrom("Nothing");
    const damage = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom("", ...'{}[],:"\\-+.eE01 \ntu'));
    fc.assert(
      fc.property(fc.json({ maxDepth: 3 }), damage, (json, [at, cut, put]) => {
        const start = at % json.length;
        const text = `{"a":${json.slice(0, start)}${put}${json.slice(start + cut)}}`;
        const result = decoded(type, text);
        if (result === "Nothing {}") expect(() => JSON.parse(text)).not.toThrow();
        else expect(() => JSON.parse(text)).toThrow();
      }),
      { seed: 8259, numRuns: 2000 },
    );
  });
});

describe("encoding", () => {
  test.each([
    ['Order { note: Some("é\\"\u0001"), type_: "", id: -1 }', String.raw`{"id":-1,"type":"","note":"é\"\u0001"}`],
    ["[Shape::Dot, Shape::Circle(2.0), Shape::Circle(-0.0)]", '["Dot",{"Circle":2.0},{"Circle":-0.0}]'],
    ['{"b": Ok(()), "9": Err(Nothing {}), "10": Ok(())}', '{"10":{"Ok":null},"9":{"Err":{}},"b":{"Ok":null}}'],
    ["[None]", "[null]"],
  ])("%s", async (expression, expected) => {
    const { value } = await run(`${DECLARATIONS} fn main() -> String { json_encode(${expression}) }`);
    expect(toPlain(value)).toBe(expected);
  });

  test("an infinity ends the run", async () => {
    expect(await shown('json_encode(float_parse("-inf"))')).toBe("JSON cannot hold the Float -inf");
  });

  test("a value that is endless on paper ends at the largest String", async () => {
    const { text } = await run(`type Tree { text: String, children: List<Tree> } fn main() -> String {
      let mut tree = Tree { text: "${"x".repeat(5000)}", children: [] }
      for n in list_range(0, 99) { tree = Tree { ..tree, children: [tree, tree] } }
      json_encode(tree) }`);
    expect(text).toBe("String too large (max 64 MiB)");
  });
});

/** A generated type: its spelling, the declarations that it needs, and its plain values. */
const simple = (type, values) => fc.constant({ write: () => type, values });
const TEXT = fc.oneof(fc.string({ unit: "binary", maxLength: 6 }), fc.string({ maxLength: 6 }));
const members = (part, names) =>
  fc.uniqueArray(fc.tuple(fc.constantFrom(...names), part), { selector: ([name]) => name, minLength: 1, maxLength: 3 });
const declare = (declarations, keyword, parts) => {
  const name = `T${declarations.length}`;
  declarations.push(`${keyword} ${name} { ${parts.join(", ")} }`);
  return name;
};

const { type: TYPES } = fc.letrec((tie) => ({
  type: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      simple("Int", fc.oneof(fc.integer(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n))),
      simple(
        "Float",
        fc.oneof(
          fc.double({ noNaN: true, noDefaultInfinity: true }),
          fc.integer().map((n) => n / 100),
        ),
      ),
      simple("String", TEXT),
      simple("Bool", fc.boolean()),
      simple("Unit", fc.constant(null)),
    ),
    tie("type").map(({ write, values }) => ({
      write: (all) => `List<${write(all)}>`,
      values: fc.array(values, { maxLength: 3 }),
    })),
    tie("type").map(({ write, values }) => ({
      write: (all) => `Map<String, ${write(all)}>`,
      values: fc.array(fc.tuple(TEXT, values), { maxLength: 3 }).map((entries) => new Map(entries)),
    })),
    tie("type")
      .filter(({ write }) => !/^(Option|Unit)/.test(write([])))
      .map(({ write, values }) => ({ write: (all) => `Option<${write(all)}>`, values: fc.option(values) })),
    fc.tuple(tie("type"), tie("type")).map(([ok, error]) => ({
      write: (all) => `Result<${ok.write(all)}, ${error.write(all)}>`,
      values: fc.oneof(
        ok.values.map((Ok) => ({ Ok })),
        error.values.map((Err) => ({ Err })),
      ),
    })),
    members(tie("type"), ["a", "ab", "type_", "type__", "__proto__", "constructor"]).map((fields) => ({
      write: (all) =>
        declare(
          all,
          "type",
          fields.map(([name, { write }]) => `${name}: ${write(all)}`),
        ),
      values: fc
        .tuple(...fields.map(([name, { values }]) => values.map((value) => [name, value])))
        .map((entries) => new Map(entries)),
    })),
    members(fc.option(tie("type"), { freq: 2 }), ["A", "B", "Null"]).map((variants) => ({
      write: (all) =>
        declare(
          all,
          "enum",
          variants.map(([name, payload]) => (payload ? `${name}(${payload.write(all)})` : name)),
        ),
      values: fc.oneof(
        ...variants.map(([name, payload]) => payload?.values.map((value) => ({ [name]: value })) ?? fc.constant(name)),
      ),
    })),
  ),
}));

test("any value of any data type comes back from JSON, from its plain form and from tagged JSON", async () => {
  const parseExactly = await loadJsonParser();
  const cases = TYPES.chain(({ write, values }) =>
    fc.tuple(fc.constant(write), fc.array(values, { minLength: 4, maxLength: 4 })),
  );
  fc.assert(
    fc.property(cases, ([write, plains]) => {
      const declarations = [];
      const type = typeFrom(write(declarations), declarations.join("\n"));
      for (const value of plains.map((plain) => fromPlain(plain, type))) {
        const text = encodeJson(value);
        const copies = [decodeJson(text, type), fromPlain(toPlain(value), type)];
        expect(() => JSON.parse(decode(text))).not.toThrow();
        // The exact parser cannot hold such a key.
        if (!text.includes("__proto__")) copies.push(fromTagged(parseExactly(toTaggedJson(value)), type));
        for (const copy of copies) expect(showValue(copy)).toBe(showValue(value));
      }
    }),
    { seed: 6901, numRuns: 200 },
  );
});
