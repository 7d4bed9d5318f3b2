import type { TypeEntry, TypeIndex } from "../bytecode";
import { fieldAccess, fieldOf, isWideRecord, recordFrom, recordLiteral } from "../values/record";
import { withValueAt } from "../values/vector";
import { type FunctionWriter, operandList } from "./function-writer";

export function translateRecord(writer: FunctionWriter, type: TypeIndex): void {
  const fields = writer.popMany(fieldCount(writer, type));
  const code = isWideRecord(fields.length)
    ? `${writer.name(recordFrom)}([${operandList(fields)}])`
    : recordLiteral(fields.map(({ code }) => code));
  writer.pushExpression(code, fields);
}

export function translateUpdate(writer: FunctionWriter, type: TypeIndex, fields: readonly number[]): void {
  const count = fieldCount(writer, type);
  const values = writer.popMany(fields.length);
  const base = writer.popAtom();
  if (isWideRecord(count)) {
    writer.compute([base, ...values], (target) => {
      const changes = values.map(
        ({ code }, at) => `${target}=${writer.name(withValueAt)}(${target},${fields[at]},${code});`,
      );
      return `${target}=${base.code};${changes.join("")}`;
    });
    return;
  }
  const field = (_: unknown, index: number): string =>
    values[fields.indexOf(index)]?.code ?? fieldAccess(base.code, index);
  writer.pushExpression(recordLiteral(Array.from({ length: count }, field)), [base, ...values]);
}

export function translateField(writer: FunctionWriter, type: TypeIndex, index: number): void {
  const record = writer.pop();
  const code = isWideRecord(fieldCount(writer, type))
    ? `${writer.name(fieldOf)}(${record.code},${index})`
    : fieldAccess(record.code, index);
  writer.pushExpression(code, [record]);
}

function fieldCount(writer: FunctionWriter, type: TypeIndex): number {
  return (writer.runtime.linked.program.types[type] as TypeEntry).parts.length;
}
