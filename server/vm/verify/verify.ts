import { ALL_CAPABILITIES } from "../../capabilities/capability-set";
import { NO_PAYLOAD, type Program, SIMPLE_TYPES, type TypeEntry } from "../bytecode";
import { ensure, entryAt, partsOfKind, verifyEffect } from "./tables";
import { verifyBody } from "./verify-code";

const PART_COUNTS = new Map([
  ["list", 1],
  ["option", 1],
  ["map", 1],
  ["result", 2],
]);

/**
 * Throws `InvalidBytecode` unless every index is in range and every instruction gets values of the types it takes.
 * Permissions are not its business: the gateway judges each call when it is made.
 */
export function verify(program: Program): void {
  ensure(
    SIMPLE_TYPES.every((kind, index) => program.types[index]?.kind === kind),
    "the simple types are not first",
  );
  for (const [index, type] of program.types.entries())
    if (index >= SIMPLE_TYPES.length) verifyType(program, type, index);
  const entry = partsOfKind(program, entryAt(program.functions, program.entry, "function").type, "function");
  for (const [index, input] of program.inputs.entries()) {
    const { origin, result } = entryAt(program.effects, input.effect, "effect");
    ensure(origin === "parameter" && result === entry[index], "an input does not fit its parameter");
  }
  for (const site of program.sites) entryAt(program.functions, site.function, "function");
  for (const effect of program.effects) verifyEffect(program, effect);
  for (const [index, code] of program.functions.entries()) {
    const parameters = partsOfKind(program, code.type, "function").slice(0, -1);
    ensure((code.declared & ALL_CAPABILITIES) === code.declared, "a function declares what is no capability");
    ensure(code.variables.length <= code.locals.length, "a variable has no local");
    for (const type of code.locals) entryAt(program.types, type, "type");
    ensure(
      parameters.every((type, local) => code.locals[local] === type),
      "the first locals are not the parameters",
    );
    verifyBody(program, index);
  }
}

function verifyType(program: Program, type: TypeEntry, index: number): void {
  const { kind, parts } = type;
  for (const part of parts) if (kind !== "enum" || part !== NO_PAYLOAD) entryAt(program.types, part, "type");
  if (type.kind === "record" || type.kind === "enum") {
    ensure(type.partNames.length === parts.length && Number.isInteger(type.id), `type ${index} is malformed`);
    return;
  }
  ensure(kind === "function" ? parts.length > 0 : parts.length === PART_COUNTS.get(kind), `type ${index} is malformed`);
  ensure(
    parts.every((part) => part < index),
    `type ${index} contains itself without a declaration`,
  );
}
