import { expect, test } from "vitest";
import { setOf } from "../../server/capabilities/capability-set";
import { NO_PAYLOAD, SIMPLE_TYPES, TYPE } from "../../server/vm/bytecode";
import { run } from "./harness";

const [MAIN, LIST, RECORD, ENUM] = [7, 8, 9, 10];
const TYPES = [
  ...SIMPLE_TYPES.map((kind) => ({ kind, parts: [] })),
  { kind: "function", parts: [TYPE.int] },
  { kind: "list", parts: [TYPE.int] },
  { kind: "record", parts: [TYPE.int], partNames: ["x"], name: "R", file: "/a.ax", id: 0 },
  { kind: "enum", parts: [NO_PAYLOAD, TYPE.string], partNames: ["A", "B"], name: "E", file: "/a.ax", id: 1 },
];
const CLOCK = {
  capability: "time.now",
  origin: "builtin",
  name: "time_now",
  parameters: [],
  result: TYPE.int,
  site: 0,
};

function code(name, body, declared = 0) {
  const span = { start: 0, end: 1 };
  return {
    name,
    file: "/a.ax",
    span,
    id: 0,
    type: MAIN,
    declared,
    isHost: false,
    locals: [TYPE.int],
    variables: [],
    body,
  };
}

/** `main` has site 0. The second function, which declares `time.now`, has site 1. */
function program(body, changes = {}) {
  const functions = [code("main", body), code("other", [one], setOf("time.now"))];
  const sites = [0, 1].map((index) => ({ function: index, start: 0, end: 1 }));
  return { types: TYPES, functions, entry: 0, inputs: [], sites, effects: [CLOCK], ...changes };
}

const one = { op: "constant", type: TYPE.int, value: 1 };
const yes = { op: "constant", type: TYPE.bool, value: true };
const text = { op: "constant", type: TYPE.string, value: "a" };
const plus = { op: "arithmetic", operator: "+", type: TYPE.int, site: 0 };
const block = (body, result) => ({ op: "block", result, body });
const builtin = (name, parameters) => ({ op: "builtin", name, parameters, result: TYPE.int, site: 0 });

test("a hand-built program runs", async () => {
  expect((await run(program([one, block([one, { op: "branch", depth: 0 }], TYPE.int), plus]))).text).toBe("2");
});

test("a capability instruction outside its function's rights meets the gateway", async () => {
  const { error, handled } = await run(program([{ op: "capability", effect: 0 }]));
  expect([error.denial.function, handled]).toEqual(["main", []]);
});

test.each([
  ["an operand is missing", [one, plus]],
  ["an operand is missing", [one, block([{ op: "drop" }]), one]],
  ["operands are left over", [one, one]],
  ["uses a value of type 3 as type 0", [one, text, plus]],
  ["uses a value of type 2 as type 0", [yes, { op: "return" }]],
  ["uses a value of type 0 as type 7", [one, { op: "call-value", type: MAIN, site: 0 }]],
  ["uses a value of type 3 as type 0", [block([text, { op: "branch", depth: 0 }], TYPE.int)]],
  [
    "uses a value of type 3 as type 0",
    [{ op: "variant", type: ENUM, tag: 0 }, { op: "drop" }, text, { op: "record", type: RECORD }],
  ],
  ["a constant does not have its type", [{ ...one, value: "1" }]],
  ["a constant does not have its type", [{ ...one, value: 0.5 }]],
  ["a constant does not have its type", [{ ...one, value: 2n ** 63n }]],
  ["there is no local 1", [{ op: "get", local: 1 }]],
  ["there is no local length", [one, { op: "set", local: "length" }, one]],
  ["local 0 may not be set", [block([one, { op: "set", local: 0 }]), { op: "get", local: 0 }]],
  ["there is no function 2", [{ op: "call", function: 2, site: 0 }]],
  ["there is no field 1", [one, { op: "record", type: RECORD }, { op: "field", type: RECORD, index: 1 }]],
  ["type 0 is no record", [one, { op: "field", type: TYPE.int, index: 0 }]],
  ["uses a value of type 0 as type 9", [one, { op: "field", type: RECORD, index: 0 }]],
  ["there is no field 1", [one, { op: "record", type: RECORD }, one, { op: "update", type: RECORD, fields: [1] }]],
  [
    "uses a value of type 3 as type 0",
    [one, { op: "record", type: RECORD }, text, { op: "update", type: RECORD, fields: [0] }],
  ],
  ["type 0 is no list", [one, { op: "for", local: 0, body: [], site: 0 }, one]],
  ["no such variant", [{ op: "variant", type: ENUM, tag: 2 }]],
  ["a list lacks its items", [{ op: "list", type: LIST, count: 1e9 }]],
  ["there is no label", [block([{ op: "branch", depth: 1 }]), one]],
  ["lacks its target's result", [block([yes, { op: "branch-unless", depth: 0 }, one], TYPE.int)]],
  ["code follows a jump", [one, { op: "return" }, one]],
  ["no such operator", [one, one, { ...plus, operator: ";" }]],
  ["there is no site text", [one, one, { ...plus, site: "text" }]],
  ["site 1 is another function's", [{ op: "call", function: 1, site: 1 }]],
  ["there is no effect 1", [{ op: "capability", effect: 1 }]],
  ["there is no instruction", [{ op: "jump" }]],
  ["there is no builtin constructor", [builtin("constructor", [])]],
  ["time_now must pass the gateway", [builtin("time_now", [])]],
  ["list_len has the wrong signature", [text, builtin("list_len", [TYPE.string])]],
  ["nested too deeply", Array.from({ length: 601 }).reduce((inner) => [block(inner)], [])],
])("bad code is refused: %s (%#)", async (problem, body) => {
  await expect(run(program(body))).rejects.toThrow(problem);
});

test.each([
  ["there is no function 5", { entry: 5 }],
  ["site 1 is another function's", { effects: [{ ...CLOCK, site: 1 }] }],
  ["time_now is not random", { effects: [{ ...CLOCK, capability: "random" }] }],
  ["there is no capability time", { effects: [{ ...CLOCK, capability: "time" }] }],
  ["spawn is not time.now", { effects: [{ ...CLOCK, origin: "keyword", name: "spawn" }] }],
  ["a parameter is not read as an input", { effects: [{ ...CLOCK, origin: "parameter" }] }],
  ["an input does not fit its parameter", { inputs: [{ name: "n", effect: 0 }] }],
  ["the simple types are not first", { types: TYPES.slice(1) }],
  ["contains itself", { types: [...TYPES, { kind: "list", parts: [TYPES.length] }] }],
  ["declares what is no capability", { functions: [code("main", [one], "1"), code("other", [one])] }],
])("bad tables are refused: %s", async (problem, changes) => {
  await expect(run(program([{ op: "capability", effect: 0 }], changes))).rejects.toThrow(problem);
});
