import { mayCopyColumns, onlyReads, selectedAs } from "../../capabilities/sql";
import { type KnownText, UNKNOWN_TEXT } from "../../capabilities/target";
import { NET_REPLY, type Type } from "../types";
import { ANY_FIELD, type Field, fieldsAt, SHAPE } from "./fields";
import { withZeros } from "./known-values";
import type { GatewayCall, Program } from "./program";
import { ITSELF, type Path, SUCCESS, splitPath, WHOLE } from "./values";

/** The fields of the outside world's answer that the call's result has at the path. */
export function answerFields(program: Program, call: GatewayCall, path: Path): Field[] {
  if (path === SUCCESS) return [SHAPE];
  return unwrapped(call.call.type, path, (type, inner) => {
    if (call.capability === "db.query") return columnsOf(statementsOf(program, call), type, inner);
    if (type !== NET_REPLY) return fieldsAt(type, inner);
    const [key, rest] = splitPath(inner) ?? [undefined, ITSELF];
    if (key === "body") return fieldsAt({ kind: "string" }, rest);
    return key === "status" ? [SHAPE] : [ANY_FIELD, SHAPE];
  });
}

/** A failed call's `Err` may quote any part of the answer. */
export function unwrapped(type: Type, path: Path, fieldsOfValue: (type: Type, path: Path) => Field[]): Field[] {
  if (type.kind !== "result") return fieldsOfValue(type, path);
  if (path === WHOLE) return [SHAPE, ANY_FIELD, ...fieldsOfValue(type.ok, WHOLE)];
  const [key, rest] = splitPath(path) ?? [undefined, ITSELF];
  return key === "Ok" ? fieldsOfValue(type.ok, rest) : [key === "Err" ? ANY_FIELD : SHAPE];
}

/** What the SQL of a query may be. */
export function statementsOf(program: Program, call: GatewayCall): KnownText[] {
  const [[, known] = []] = program.targetOf(call);
  return typeof known === "object" ? known.map(withZeros) : [UNKNOWN_TEXT];
}

function columnsOf(statements: readonly KnownText[], type: Type, path: Path): Field[] {
  const countsChanges = type.kind === "int" && statements.every(({ text, isWhole }) => !onlyReads(text, isWhole));
  if (countsChanges) return [SHAPE];
  return fieldsAt(type, path).map((field) => {
    const [column] = field.keys;
    if (column === undefined) return field;
    const selected = statements.map(({ text, isWhole }) => (isWhole ? selectedAs(text, column) : "any"));
    if (selected.length > 0 && selected.every((each) => each === "count")) return SHAPE;
    const isBare = selected.every((each) => each === "bare");
    return isBare ? field : { ...ANY_FIELD, isText: field.isText };
  });
}

/** Whether the query may itself move data from one column to another, where no read of it shows. */
export function copiesColumns(program: Program, call: GatewayCall): boolean {
  return statementsOf(program, call).some(
    ({ text, isWhole }) => !onlyReads(text, isWhole) && (!isWhole || mayCopyColumns(text)),
  );
}
