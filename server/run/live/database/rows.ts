// From a host function's arguments to a statement's values, and from its rows to the function's records.
import { jsonKeyOf } from "../../../language/data-types";
import { quotedList } from "../../../protocol/text";
import { fromPlain } from "../../../vm/convert/plain";
import type { CapabilityCall } from "../../../vm/handlers";
import type { RecordValueType, ValueType } from "../../../vm/value-type";
import { type TypedValue, ValueError } from "../../../vm/values/value";
import { failure, successTypeOf } from "../../failures";
import type { Query, QueryAnswer, SqlKind, SqlValue } from "./database";

/** PostgreSQL's exact number, which sums and averages are. Its field decides what it becomes. */
export class Decimal {
  constructor(readonly text: string) {}
}

/** What a value or a column of this type is to SQL, if it can be one. */
export function sqlKindOf(type: ValueType): SqlKind | undefined {
  const { kind } = type.kind === "option" ? type.value : type;
  return kind === "int" || kind === "float" || kind === "bool" || kind === "string" ? kind : undefined;
}

/** The record that each row becomes, unless the result is a count of changes. */
export function rowTypeOf(result: ValueType): RecordValueType | undefined {
  return result.kind === "list" && result.item.kind === "record" ? result.item : undefined;
}

export function queryOf({ site, arguments: [sql, ...rest], location, signal }: CapabilityCall): Query<TypedValue> {
  const result = successTypeOf(site);
  const record = rowTypeOf(result);
  const isList = site.parameters[1]?.kind === "list";
  const given = (isList ? rest[0] : rest) as SqlValue[];
  const kinds = given.map(
    (_, index) => (isList ? "string" : sqlKindOf(site.parameters[index + 1] as ValueType)) as SqlKind,
  );
  const convert = (answer: QueryAnswer): TypedValue => {
    try {
      return fromPlain(record ? recordsOf(answer, record) : answer.changes, result);
    } catch (error) {
      throw error instanceof ValueError
        ? failure(`the rows do not fit \`${record?.name}\`${error.place}`, { detail: error.message })
        : error;
    }
  };
  const values = given.map((value, index) => (kinds[index] === "int" && value !== null ? BigInt(value) : value));
  return { sql: sql as string, values, kinds, wants: record ? "rows" : "changes", location, signal, convert };
}

/** Takes each field from the column of its name. A value of another type is left for the type check to refuse. */
function recordsOf({ columns, rows }: QueryAnswer, record: RecordValueType): unknown[] {
  // A statement that gives no columns, such as an INSERT, has no rows to fit.
  if (columns.length === 0) return [];
  const sources = record.fields.map(({ name, type }) => {
    // SQL names know no case, and `type_` also stands for `type`.
    const named = (wanted: string): string[] => columns.filter((each) => each.toLowerCase() === wanted.toLowerCase());
    const [column, second] = named(name).length > 0 ? named(name) : named(jsonKeyOf(name));
    if (column !== undefined && second === undefined) return { name, type, index: columns.indexOf(column) };
    const problem = column === undefined ? "no such column" : "several such columns (tell them apart with `AS`)";
    const detail = `it gives ${quotedList(columns, "and")}`;
    throw failure(`\`${record.name}\` has the field \`${name}\`, and the query has ${problem}`, { detail });
  });
  return rows.map((row) => {
    const plain = new Map<string, unknown>();
    for (const { name, type, index } of sources) plain.set(name, cellOf(row[index], type, name));
    return plain;
  });
}

function cellOf(cell: unknown, type: ValueType, column: string): unknown {
  if (cell instanceof Uint8Array) throw failure(`the column \`${column}\` holds a BLOB; select its \`hex()\` instead`);
  if (type.kind === "option") return cell === null ? null : cellOf(cell, type.value, column);
  if (cell === null) throw failure(`the column \`${column}\` holds NULL; make its field an Option`);
  if (cell instanceof Decimal) {
    const whole = type.kind === "int" ? /^(-?\d+)(?:\.0*)?$/.exec(cell.text)?.[1] : undefined;
    return whole !== undefined ? BigInt(whole) : type.kind === "float" ? Number(cell.text) : cell.text;
  }
  return type.kind === "bool" && (cell === 0n || cell === 1n) ? cell === 1n : cell;
}
