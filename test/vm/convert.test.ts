import { expect, test } from "vitest";
import { emptyValue } from "../../server/vm/convert/empty-value";
import { fromPlain, toPlain } from "../../server/vm/convert/plain";
import { showValue } from "../../server/vm/convert/show";
import { fromTagged, loadJsonParser, toMcpJson, toTaggedJson } from "../../server/vm/convert/tagged";
import { capabilitySitesOf } from "../../server/vm/link";
import { programOf, run } from "./harness";

const DECLARATIONS = `enum Shape { Dot, Circle(Float) }
  type Point { x: Int, __proto__: Option<Bool> }
  type Nothing {}
  enum Chain { More(Link), End }
  type Link { head: Int, rest: Chain }
  type Fork { left: Option<Fork>, right: Option<Fork> }
  type Endless { next: Endless }
  type Kind { type_: Int }`;

const valueFrom = async (type, body) => (await run(`${DECLARATIONS} fn main() -> ${type} { ${body} }`)).value;
const typeFrom = (type) => capabilitySitesOf(programOf(`${DECLARATIONS} fn main() -> ${type} !{random} {}`))[0].result;

test.each([
  ["Unit", "()", '"Unit"', "null", null],
  ["Int", "-9007199254740993", '{"Int":-9007199254740993}', "-9007199254740993", -9007199254740993n],
  ["Float", "2.0", '{"Float":2.0}', "2.0", 2],
  ["Float", "-0.0", '{"Float":-0.0}', "-0.0", -0],
  ["Float", "0.5000076293945313", '{"Float":0.5000076293945312}', "0.5000076293945312", 65537 / 131072],
  ["Float", "0.00001", '{"Float":0.00001}', "0.00001", 1e-5],
  ["Float", "0.0000015", '{"Float":1.5e-6}', "1.5e-6", 1.5e-6],
  ["Float", "10000000000000000.0", '{"Float":1e+16}', "1e+16", 1e16],
  ["String", '"é\\n\\"😀"', '{"String":"é\\n\\"😀"}', '"é\\n\\"😀"', 'é\n"😀'],
  [
    "List<Option<Int>>",
    "[None, Some(1)]",
    '{"List":["None",{"Some":{"Int":1}}]}',
    '[{"option":"None"},{"option":"Some","value":1}]',
    [null, 1],
  ],
  ["Option<Unit>", "Some(())", '{"Some":"Unit"}', '{"option":"Some","value":null}', { Some: null }],
  ["Result<Int, Bool>", "Err(true)", '{"Err":{"Bool":true}}', '{"result":"Err","value":true}', { Err: true }],
  [
    "Map<String, Int>",
    '{"10": 1, "9": 2, "__proto__": 3}',
    '{"Map":{"10":{"Int":1},"9":{"Int":2},"__proto__":{"Int":3}}}',
    '{"10":1,"9":2,"__proto__":3}',
    { 10: 1, 9: 2, ["__proto__"]: 3 },
  ],
  [
    "Point",
    "Point { x: 1, __proto__: None }",
    '{"Record":{"type_id":1,"fields":[{"Int":1},"None"]}}',
    '{"type":"record","type_id":1,"fields":[1,{"option":"None"}]}',
    { x: 1, ["__proto__"]: null },
  ],
  ["Nothing", "Nothing {}", '{"Record":{"type_id":2,"fields":[]}}', '{"type":"record","type_id":2,"fields":[]}', {}],
  [
    "Shape",
    "Shape::Dot",
    '{"Enum":{"type_id":0,"variant":0,"payload":"Unit"}}',
    '{"type":"enum","type_id":0,"variant":0,"payload":null}',
    "Dot",
  ],
  [
    "Shape",
    "Shape::Circle(0.5)",
    '{"Enum":{"type_id":0,"variant":1,"payload":{"Float":0.5}}}',
    '{"type":"enum","type_id":0,"variant":1,"payload":0.5}',
    { Circle: 0.5 },
  ],
])("the %s %s in every form, and back", async (type, source, tagged, mcp, plain) => {
  const value = await valueFrom(type, source);
  expect([showValue(value), toTaggedJson(value), toMcpJson(value), toPlain(value)]).toEqual([
    source,
    tagged,
    mcp,
    plain,
  ]);
  expect(showValue(fromTagged((await loadJsonParser())(tagged), value.type))).toBe(source);
  expect(showValue(fromPlain(plain, value.type))).toBe(source);
});

test.each([
  ["Int", 1.5, "expected Int, got 1.5"],
  ["Int", 2 ** 53, "expected Int, got 9007199254740992"],
  ["Int", 2n ** 63n, "expected Int, got 9223372036854775808"],
  ["String", undefined, "expected String, got nothing"],
  ["List<Point>", [{ x: 1 }, { y: 1 }], "expected Int at `/1/x`, got nothing"],
  [
    "Map<String, Shape>",
    new Map([["a", "Circle"]]),
    'expected Shape ("Dot", {"Circle": …}) at `/a`, got another string',
  ],
  ["Fn() -> Int", "main", "expected Fn() -> Int, got a string"],
])("a plain value that is no %s is refused (%#)", (type, plain, message) => {
  expect(() => fromPlain(plain, typeFrom(type))).toThrow(message);
});

test("a field named like a keyword has the plain key without its `_`, and takes either", () => {
  const values = [{ type: 1 }, { type_: 1 }, { type: "other", type_: 1 }].map((each) =>
    fromPlain(each, typeFrom("Kind")),
  );
  expect(values.map(toPlain)).toEqual([{ type: 1 }, { type: 1 }, { type: 1 }]);
});

test("tagged JSON of another type is refused", () => {
  expect(() => fromTagged({ Float: 1 }, typeFrom("Int"))).toThrow("expected Int, got an object");
  expect(() => fromTagged({ Enum: { variant: 2 } }, typeFrom("Shape"))).toThrow("expected Shape");
});

test.each([
  ["Result<Point, String>", "Ok(Point { x: 0, __proto__: None })"],
  ["Result<Unit, String>", "Ok(())"],
  ["Map<String, Int>", "{}"],
  ["Float", "0.0"],
  ["Link", "Link { head: 0, rest: Chain::End }"],
  ["Chain", "Chain::End"],
])("the empty %s is %s", (type, expected) => {
  expect(showValue(emptyValue(typeFrom(type)))).toBe(expected);
});

test.each(["Endless", "Fn() -> Int"])("%s has no empty value", (type) => {
  expect(() => emptyValue(typeFrom(type))).toThrow("has no empty value");
});

test("a value far deeper than the JavaScript stack converts and compares", async () => {
  const grow =
    "let mut c = Chain::End let mut i = 0 while i < 50000 { c = Chain::More(Link { head: 7, rest: c }) i = i + 1 }";
  const value = await valueFrom("Chain", `${grow} c`);
  const expected = `${"Chain::More(Link { head: 7, rest: ".repeat(50_000)}Chain::End${" })".repeat(50_000)}`;
  expect(showValue(fromPlain(toPlain(value), value.type)) === expected).toBe(true);
  expect(showValue(fromTagged(JSON.parse(toTaggedJson(value)), value.type)) === expected).toBe(true);
  expect(showValue(await valueFrom("Bool", `${grow} c == c`))).toBe("true");
});

test("shared parts stay shared in the plain form, and back", async () => {
  const body = "let mut f = None let mut i = 0 while i < 200 { f = Some(Fork { left: f, right: f }) i = i + 1 } f";
  const value = await valueFrom("Option<Fork>", body);
  const plain = toPlain(fromPlain(toPlain(value), value.type));
  expect(plain.left === plain.right).toBe(true);
});

test("a text that is cut keeps its characters whole", async () => {
  expect(showValue(await valueFrom("String", '"a😀😀😀😀😀😀"'), 3)).toBe('"a…');
});
