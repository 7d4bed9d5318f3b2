import { findCapability } from "../../capabilities/capabilities";
import { type Builtin, findBuiltin, findTestBuiltin } from "../../language/builtins";
import { partsOf, STRING, type Type } from "../../language/types";
import { type Effect, type Program, TYPE, type TypeEntry, type TypeIndex } from "../bytecode";

export class InvalidBytecode extends Error {
  constructor(problem: string) {
    super(`invalid bytecode: ${problem}`);
  }
}

export function ensure(holds: boolean, problem: string): asserts holds {
  if (!holds) throw new InvalidBytecode(problem);
}

/** Indices end up in generated code, so nothing but a whole number within the table will do. */
export function entryAt<Entry>(table: readonly Entry[], index: unknown, what: string): Entry {
  const entry = Number.isInteger(index) ? table[index as number] : undefined;
  if (entry === undefined) throw new InvalidBytecode(`there is no ${what} ${String(index)}`);
  return entry;
}

export function partsOfKind(program: Program, type: TypeIndex, kind: TypeEntry["kind"]): readonly TypeIndex[] {
  const entry = entryAt(program.types, type, "type");
  if (entry.kind !== kind) throw new InvalidBytecode(`type ${type} is no ${kind}`);
  return entry.parts;
}

/** Handlers go by an effect's name and signature, so those must be the ones of the capability that the gateway judges. */
export function verifyEffect(program: Program, { capability, origin, name, parameters, result, site }: Effect): void {
  const known = findCapability(capability);
  ensure(known?.name === capability, `there is no capability ${capability}`);
  entryAt(program.sites, site, "site");
  for (const type of [...parameters, result]) entryAt(program.types, type, "type");
  if (origin === "builtin") {
    ensure(verifyBuiltin(program, name, parameters, result).capability === capability, `${name} is not ${capability}`);
  } else if (origin === "keyword") {
    ensure(known.keyword === name, `${name} is not ${capability}`);
    const isSpawn = name === "spawn";
    const fits =
      parameters.length === (name === "send" ? 2 : 1) &&
      result === (isSpawn ? TYPE.actor : TYPE.unit) &&
      (name !== "send" || parameters[0] === TYPE.actor) &&
      (!isSpawn || partsOfKind(program, parameters[0] as TypeIndex, "function").length === 1);
    ensure(fits, `${name} has the wrong signature`);
  } else if (origin === "parameter") {
    ensure(
      capability === "step.input" && parameters.join() === `${TYPE.string}`,
      "a parameter is not read as an input",
    );
  } else {
    ensure(origin === "host", "an effect has no origin");
  }
}

export function verifyBuiltin(
  program: Program,
  name: string,
  parameters: readonly TypeIndex[],
  result: TypeIndex,
): Builtin {
  const builtin = findBuiltin(name) ?? findTestBuiltin(name);
  ensure(builtin?.name === name, `there is no builtin ${name}`);
  const variables = new Map<string | undefined, TypeIndex>();
  const allFit = (patterns: readonly Type[], types: readonly TypeIndex[]): boolean =>
    patterns.length === types.length && patterns.every((pattern, index) => fits(pattern, types[index] as TypeIndex));
  const fits = (pattern: Type, type: TypeIndex): boolean => {
    const { kind, parts } = entryAt(program.types, type, "type");
    if (pattern.kind === "record")
      return (
        kind === "record" &&
        allFit(
          pattern.fields.map((field) => field.type),
          parts,
        )
      );
    if (pattern.kind !== "unknown") return pattern.kind === kind && allFit(partsOf(pattern), parts);
    if (!variables.has(pattern.name)) variables.set(pattern.name, type);
    return variables.get(pattern.name) === type;
  };
  const expected = [...builtin.parameters.map(({ type }) => type), ...builtin.extraArguments.map(() => STRING)];
  ensure(allFit([...expected, builtin.result], [...parameters, result]), `${name} has the wrong signature`);
  return builtin;
}
