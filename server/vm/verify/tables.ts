import type { Program, TypeEntry, TypeIndex } from "../bytecode";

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
