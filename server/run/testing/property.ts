// A test with parameters runs on generated values, and a failure is shrunk to the least values that still fail.
import * as fc from "fast-check";
import { showType } from "../../language/show";
import { counted } from "../../protocol/text";
import { forEachInstruction, type Program, TYPE } from "../../vm/bytecode";
import { emptyValue } from "../../vm/convert/empty-value";
import { showValue } from "../../vm/convert/show";
import { entryTypeOf } from "../../vm/link";
import { type ValueType, variantsOf } from "../../vm/value-type";
import { type Int, intOf } from "../../vm/values/int";
import { listFrom } from "../../vm/values/list";
import { EMPTY_MAP, withEntry } from "../../vm/values/map";
import { recordFrom } from "../../vm/values/record";
import { encode, type Text } from "../../vm/values/text";
import { TypedValue, type Value, ValueError, Variant } from "../../vm/values/value";
import type { FilePlan } from "../plan";
import { failedReport, Reporter } from "../reporter";
import type { Trial } from "./execute-test";
import type { PlannedTest } from "./plan-tests";

const RUNS = 100;
const MAX_SKIPS_PER_RUN = 50;
const MAX_SHRINKS = 3000;
/** Each run that meets the limit on steps takes long, so fewer of those are spent on shrinking. */
const MAX_ENDLESS_RUNS = 20;
/** The most items of a List or a Map, by how many others hold it. Deeper down, every value is empty. */
const MAX_LENGTHS = [12, 6, 3, 2, 2, 2];
const [LEAST_INT, GREATEST_INT] = [-(2n ** 63n), 2n ** 63n - 1n];
const FLOAT_EDGES = [0, -0, 1, -1, Number.NaN, Infinity, -Infinity, Number.MAX_VALUE, Number.MIN_VALUE];
const CHARACTERS = [..."abcxyzABZ0129 -_.,:/@%&=?#+*<>[]{}'\"\\\n\t\r\0éßİ日😀\u0301\u00a0"];

type Run = (values: readonly TypedValue[]) => Promise<Trial>;

export async function checkProperty(
  plan: FilePlan,
  test: PlannedTest,
  runs: { search: Run; show: Run },
): Promise<Trial> {
  const { program, basis } = plan;
  const { parameters } = entryTypeOf(program);
  const location = new Reporter(basis).location(test.location);
  const unrun = (...lines: string[]): Trial => {
    const report = failedReport(basis, { kind: "TestFailed", message: lines.join("\n"), location: test.location });
    return { report, failure: { lines, location }, error: undefined };
  };
  let generators: fc.Arbitrary<TypedValue>[];
  try {
    const generatorOf = generatorsFor(program);
    generators = parameters.map((type) => generatorOf(type, 0).map((value) => new TypedValue(value, type)));
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return unrun(`The test's values cannot be generated: ${error.message}.`, "Give it parameters that hold only data.");
  }

  const show = (values: readonly TypedValue[]): string =>
    values.map((value, index) => `${program.inputs[index]?.name} = ${showValue(value, 2000)}`).join(", ");
  const met = new Set<string>();
  const found: { passing?: TypedValue[]; failing?: TypedValue[]; trial?: Trial } = {};
  let [shrinks, endless] = [0, 0];
  const holds = async (values: TypedValue[]): Promise<boolean> => {
    const isStopped = found.trial?.error?.kind === "Interrupted";
    if (found.failing && (isStopped || ++shrinks > MAX_SHRINKS || endless > MAX_ENDLESS_RUNS)) return true;
    const trial = await runs.search(values);
    fc.pre(!isUnmet(trial, test));
    if (met.size < 2) met.add(show(values));
    if (trial.error?.kind === "ExecutionLimitExceeded") endless += 1;
    Object.assign(found, trial.failure ? { failing: values, trial } : { passing: values });
    return !trial.failure;
  };
  const property = fc.asyncProperty(fc.tuple(...generators), holds);
  const details = await fc.check(property, { seed: test.seed, numRuns: RUNS, maxSkipsPerRun: MAX_SKIPS_PER_RUN });

  if (found.failing && found.trial) {
    const trial = found.trial.error?.kind === "Interrupted" ? found.trial : await runs.show(found.failing);
    const lines = [
      `It fails for ${show(found.failing)}.`,
      `To get the same values again, pass \`--seed ${test.seed}\`.`,
    ];
    return { ...trial, failure: trial.failure && { ...trial.failure, lines: [...trial.failure.lines, ...lines] } };
  }
  if (details.errorInstance) throw details.errorInstance;
  if (!details.failed && found.passing && (met.size > 1 || details.numSkips === 0)) return runs.show(found.passing);
  const tried = counted(details.numRuns + details.numSkips, "generated value");
  const share = details.numRuns === 0 ? "none" : met.size > 1 ? `only ${details.numRuns}` : `only ${[...met][0]}`;
  return unrun(
    `Too few values meet the test's \`requires\`: of ${tried}, ${share} did.`,
    "Loosen it, or compute a fitting value from the parameter, as with `n % 100`.",
  );
}

/**
 * Whether the run ended in the test's own `requires`. A value that makes it overflow, or break the contract of a function
 * that it calls, does not meet it either. Any other error in such a function is a failure.
 */
function isUnmet({ error }: Trial, { conditions }: PlannedTest): boolean {
  const place = error?.stack.at(-1)?.location;
  if (!place || error.kind === "Interrupted" || error.kind === "ExecutionLimitExceeded") return false;
  if (error.stack.length > 1 && error.kind !== "ArithmeticOverflow" && error.kind !== "ContractViolation") return false;
  return conditions.some(({ start, end }) => start <= place.start && place.end <= end);
}

/** Gives each edge once, and then draws from a mixture. It shrinks over the whole range, wherever a value came from. */
class Mixture<Item> extends fc.Arbitrary<Item> {
  private readonly parts: fc.Arbitrary<Item>;
  private drawn = 0;

  constructor(
    private readonly whole: fc.Arbitrary<Item>,
    private readonly edges: readonly Item[],
    parts: readonly fc.Arbitrary<Item>[],
  ) {
    super();
    this.parts = fc.oneof(whole, fc.constantFrom(...edges), ...parts);
  }

  generate(random: fc.Random): fc.Value<Item> {
    return new fc.Value(this.edges[this.drawn++] ?? this.parts.generate(random, undefined).value, undefined);
  }

  canShrinkWithoutContext(value: unknown): value is Item {
    return this.whole.canShrinkWithoutContext(value);
  }

  shrink(value: Item, context: unknown): fc.Stream<fc.Value<Item>> {
    return this.whole.shrink(value, context);
  }
}

/** Mistakes gather at the edges of a type, and around the literals that the code compares with. */
function simpleGenerators(program: Program): Partial<Record<ValueType["kind"], fc.Arbitrary<Value>>> {
  const [ints, floats, texts] = [new Set([0n]), new Set([0]), new Set([""])];
  for (const { body } of program.functions) {
    forEachInstruction(body, (each) => {
      if (each.op !== "constant") return;
      if (each.type === TYPE.int) ints.add(BigInt(each.value as bigint));
      if (each.type === TYPE.float) floats.add(each.value as number);
      if (each.type === TYPE.string) texts.add(each.value as string);
    });
  }
  const among = <Item>(items: readonly Item[]) => fc.nat(items.length - 1).map((index) => items[index] as Item);
  const near = [...ints]
    .flatMap((int) => [int, int - 1n, int + 1n, -int])
    .filter((int) => BigInt.asIntN(64, int) === int);
  const between = <Item extends bigint | number>(
    items: readonly Item[],
    range: (min: Item, max: Item) => fc.Arbitrary<Item>,
  ) =>
    fc.tuple(among(items), among(items)).chain(([one, other]) => (one < other ? range(one, other) : range(other, one)));
  const ranges = [10n, 100n, 100_000n].map((most) => fc.bigInt(-most / 2n, most));
  const edges = [0n, 1n, -1n, LEAST_INT, GREATEST_INT];
  const int = new Mixture(
    fc.bigInt(LEAST_INT, GREATEST_INT),
    [...edges, ...near.slice(4, 24)],
    [...ranges, among(near), between([...ints], fc.bigInt)],
  );
  const part = fc.nat(1000).map((thousandths) => thousandths / 1000);
  const float = new Mixture(fc.double(), FLOAT_EDGES, [
    fc.integer({ min: -100_000, max: 100_000 }).map((hundredths) => hundredths / 100),
    among([...floats]),
    between([...floats], (min, max) => part.map((share) => min + share * (max - min))),
  ]);
  const pieces = fc.array(
    fc.oneof(
      { withCrossShrink: true },
      { arbitrary: among(CHARACTERS), weight: 6 },
      { arbitrary: among([...texts]), weight: 1 },
    ),
    { maxLength: 40, size: "max" },
  );
  const few = fc.array(among(CHARACTERS), { maxLength: 4 });
  const text = fc.oneof(
    { withCrossShrink: true },
    few,
    pieces,
    among([...texts]).map((literal) => [literal]),
  );
  return {
    int: int.map((whole) => intOf(whole) as Int),
    float,
    string: text.map((all) => encode(all.join(""))),
    bool: fc.boolean(),
    unit: fc.constant(null),
  };
}

/** The function throws a `ValueError` for a type that has no values, or whose values are no data. */
function generatorsFor(program: Program): (type: ValueType, depth: number) => fc.Arbitrary<Value> {
  const simple = simpleGenerators(program);
  const known = MAX_LENGTHS.map(() => new Map<ValueType, fc.Arbitrary<Value>>());

  function generatorOf(type: ValueType, depth: number): fc.Arbitrary<Value> {
    const byType = known[depth];
    const generator = simple[type.kind] ?? byType?.get(type) ?? compound(type, depth);
    byType?.set(type, generator);
    return generator;
  }

  function compound(type: ValueType, depth: number): fc.Arbitrary<Value> {
    if (type.kind === "function" || type.kind === "actor") throw new ValueError(`\`${showType(type)}\` is no data`);
    // This also refuses a record that holds itself, which would be followed for ever below.
    const { value: empty } = emptyValue(type);
    const maxLength = MAX_LENGTHS[depth];
    const least = fc.constant(0).map(() => empty);
    if (maxLength === undefined) return least;
    const inner = (part: ValueType) => generatorOf(part, depth + 1);
    if (type.kind === "list")
      return fc.array(inner(type.item), { maxLength, size: "max" }).map((items) => listFrom([...items]));
    if (type.kind === "map") {
      const entries = fc.array(fc.tuple(inner({ kind: "string" }), inner(type.value)), { maxLength });
      return entries.map((all) => all.reduce((map, [key, value]) => withEntry(map, key as Text, value), EMPTY_MAP));
    }
    if (type.kind === "record")
      return fc
        .tuple(...type.fields.map((field) => generatorOf(field.type, depth)))
        .map((fields) => recordFrom(fields));
    const variants = variantsOf(type).map(({ payload }, tag) =>
      (payload ? inner(payload) : fc.constant(null)).map((value) => new Variant(tag, value)),
    );
    // A failure shrinks towards the first of these.
    return fc.oneof({ withCrossShrink: true }, least, ...variants);
  }

  return generatorOf;
}
