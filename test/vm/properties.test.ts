import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { CAPABILITIES } from "../../server/capabilities/capabilities";
import { ALL_CAPABILITIES, setOf } from "../../server/capabilities/capability-set";
import { INT } from "../../server/language/types";
import { fromPlain } from "../../server/vm/convert/plain";
import { CapabilityGateway } from "../../server/vm/gateway";
import { programs } from "../support/programs";
import { moduleOf, programOf, run } from "./harness";
import { evaluatePlainly, operate } from "./plain-evaluator";

const seeded = (numRuns) => ({ seed: 20_270_102, numRuns });
const lowerBound = (call) => call.arguments[0];
const ignore = () => undefined;

afterEach(() => vi.unstubAllGlobals());

test.each([
  ["as plain functions", 300, { handle: lowerBound }],
  ["while waiting for each call", 60, { handle: async (call) => lowerBound(call), waiting: ALL_CAPABILITIES }],
  ["while giving the event loop turns", 100, { handle: lowerBound, limits: { isResponsive: true } }],
  [
    "under a debugger",
    60,
    { handle: lowerBound, debugger: { statement: ignore, capabilityCall: ignore, failure: ignore } },
  ],
])("generated programs check clean and agree with a plain evaluator, %s", async (_mode, runs, options) => {
  const property = fc.asyncProperty(programs, async (source) => {
    expect(moduleOf(source).functions.flatMap(({ problems }) => problems)).toEqual([]);
    const { text, log } = await run(source, options);
    expect({ text, calls: log.calls.map(({ values }) => `${values[0].value}`) }).toEqual(evaluatePlainly(source));
  });
  await fc.assert(property, seeded(runs));
});

test("no name or string of a program is in its JavaScript", async () => {
  const texts = [];
  const construct = (target, parts) => {
    texts.push(parts.join());
    return new target(...parts);
  };
  vi.stubGlobal("Function", new Proxy(Function, { construct }));
  const options = { debugger: { statement: ignore, capabilityCall: ignore, failure: ignore } };
  await fc.assert(
    fc.asyncProperty(programs, fc.boolean(), async (source, isDebugged) => {
      await run(source, isDebugged ? options : {});
      expect(texts.pop().replaceAll(/"use strict"|"number"|"string"/g, "")).toMatch(/^(?!.*(zq|main))[^"'`\\]+$/s);
    }),
    seeded(40),
  );
});

const nearEdges = fc
  .tuple(fc.constantFrom(0, 8, 26, 31, 32, 51, 52, 53, 54, 62, 63), fc.bigInt(-1100n, 1100n), fc.constantFrom(1n, -1n))
  .map(([power, offset, sign]) => BigInt.asIntN(64, sign * 2n ** BigInt(power) + (offset % 3n ? offset % 3n : offset)));
const ofAnySize = fc.tuple(fc.noBias(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)), fc.noBias(fc.nat(63)));
const ints = fc.oneof(
  nearEdges,
  ofAnySize.map(([value, shift]) => value >> BigInt(shift)),
);

function exactly(compute) {
  try {
    return String(compute());
  } catch ({ message }) {
    return message;
  }
}

test.each(["+", "-", "*", "/", "%", "<", "=="])("%s on Ints agrees with BigInt", async (operator) => {
  const main = (parameters, body) =>
    `fn main(${parameters}) -> ${"<==".includes(operator) ? "Bool" : "Int"} { ${body} }`;
  const general = programOf(main("a: Int, b: Int", `a ${operator} b`));
  const property = fc.asyncProperty(ints, ints, fc.noBias(fc.nat(9)), async (left, right, form) => {
    // The translator has shorter code for what it knows of a constant.
    const literals = [main("a: Int, b: Int", `a ${operator} ${right}`), main("", `${left} ${operator} ${right}`)];
    const outcome = await run(literals[form] ?? general, { arguments: [left, right].map((n) => fromPlain(n, INT)) });
    expect(outcome.text).toBe(exactly(() => operate(operator, left, right)));
    // Each Int has one form, which rules out -0 too.
    if (outcome.value?.type.kind === "int")
      expect(outcome.value.value).toEqual(fromPlain(BigInt(outcome.text), INT).value);
  });
  await fc.assert(property, seeded(1500));
});

test("a product with a remainder agrees with BigInt", async () => {
  const program = programOf("fn main(a: Int, b: Int, c: Int, m: Int) -> Int { (a * b + c) % m }");
  const factors = fc.noBias(fc.bigInt(-(2n ** 20n), 2n ** 32n));
  const property = fc.asyncProperty(factors, factors, ints, ints, async (a, b, c, m) => {
    const expected = exactly(() => operate("%", operate("+", operate("*", a, b), c), m));
    expect((await run(program, { arguments: [a, b, c, m].map((n) => fromPlain(n, INT)) })).text).toBe(expected);
  });
  await fc.assert(property, seeded(1500));
});

test("no handler is reached without all three permissions", async () => {
  const effects = fc.constantFrom(
    ["time.now", "time_now()"],
    ["fs.write", 'fs_delete("x")'],
    ["ui.render", "emit 1"],
    ["db.query", "query()"],
  );
  const mostly = fc.noBias(fc.nat(5)).map((n) => n > 0);
  const links = fc.array(fc.record({ declares: mostly, way: fc.constantFrom("call", "value", "spawn") }), {
    minLength: 1,
    maxLength: 4,
  });
  const property = fc.asyncProperty(
    effects,
    links,
    mostly,
    mostly,
    async ([name, effect], chain, isListed, isAllowed) => {
      const functions = chain.map(({ declares, way }, index) => {
        const next = `f${index + 1}`;
        const onward = { call: `${next}()`, value: `let f = ${next} f()`, spawn: `spawn ${next}` }[way];
        const annotation = `!{actor.spawn${declares ? `, ${name}` : ""}}`;
        return `fn ${index === 0 ? "main" : `f${index}`}() ${annotation} { ${index === chain.length - 1 ? effect : onward} }`;
      });
      const rules = new Map(
        CAPABILITIES.map((each) => [each.name, { allow: each.name !== name || isAllowed, budget: 0 }]),
      );
      const listed = isListed ? ALL_CAPABILITIES : ALL_CAPABILITIES & ~setOf(name);
      const gateway = new CapabilityGateway({ defaultAllow: true, rules }).forStep({
        id: "s",
        listed,
        maxCalls: undefined,
      });
      const { handled, error } = await run(`${functions.join("\n")} fn query() -> Int !{db.query} {}`, { gateway });
      const isDeclared = chain.every(({ declares }) => declares);
      const refuser = !isDeclared ? "function" : !isListed ? "step" : !isAllowed ? "policy" : undefined;
      expect({ handled, by: error?.denial.by }).toEqual({ handled: refuser ? [] : [name], by: refuser });
    },
  );
  await fc.assert(property, seeded(300));
});
