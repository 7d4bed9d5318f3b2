import { listOf } from "../../../project/wording";
import type { RecordValueType, ValueType } from "../../../vm/value-type";
import type { QueryAnswer } from "./database";

/** Takes each field from the column of its name. A value of another type is left for the type check to refuse. */
export function recordsOf({ columns, rows }: QueryAnswer, record: RecordValueType): unknown[] {
  // A statement that gives no columns, such as an INSERT, has no rows to fit.
  if (columns.length === 0) return [];
  const sources = record.fields.map(({ name, type }) => {
    // SQL names know no case.
    const [column, second] = columns.filter((each) => each.toLowerCase() === name.toLowerCase());
    if (column !== undefined && second === undefined) return { name, type, column, index: columns.indexOf(column) };
    const problem = column === undefined ? "no such column" : "several such columns (tell them apart with `AS`)";
    throw new Error(
      `\`${record.name}\` has the field \`${name}\`, and the query has ${problem}; it gives ${listOf(columns, "and")}`,
    );
  });
  return rows.map((row) =>
    Object.fromEntries(sources.map(({ name, type, column, index }) => [name, cellOf(row[index], type, column)])),
  );
}

function cellOf(cell: unknown, type: ValueType, column: string): unknown {
  if (cell instanceof Uint8Array)
    throw new Error(`the column \`${column}\` holds a BLOB; select its \`hex()\` instead`);
  if (type.kind === "option") return cell === null ? null : cellOf(cell, type.value, column);
  if (cell === null) throw new Error(`the column \`${column}\` holds NULL; make its field an Option`);
  return type.kind === "bool" && (cell === 0n || cell === 1n) ? cell === 1n : cell;
}
