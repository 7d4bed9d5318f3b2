import { type Ordering, TYPE, type TypeIndex } from "../bytecode";
import type { ValueType } from "../value-type";
import { equal } from "../values/equal";
import { sameInt } from "../values/int";
import { orderingPart, SHORT_TEXT, sameText } from "../values/text";
import { Variant } from "../values/value";
import { type FunctionWriter, type Operand, operandList } from "./function-writer";

export function translateOrdering(writer: FunctionWriter, operator: Ordering, type: TypeIndex): void {
  if (type !== TYPE.string) {
    const operands = writer.popMany(2);
    writer.pushExpression(operands.map(({ code }) => code).join(operator), operands);
    return;
  }
  const [right, left] = [writer.popAtom(), writer.popAtom()];
  const side = (...texts: Operand[]): string => `${writer.name(orderingPart)}(${operandList(texts)})`;
  writer.pushExpression(side(left, right) + operator + side(right, left), [left, right]);
}

export function translateEquality(writer: FunctionWriter, typeIndex: TypeIndex, site: number): void {
  const type = writer.runtime.linked.types[typeIndex] as ValueType;
  const operands = [writer.popAtom(), writer.popAtom()].reverse();
  const [left, right] = operands.map(({ code }) => code);
  const inPlace = equalityInPlace(writer, type, operands, `${left}`, `${right}`);
  if (inPlace !== undefined) {
    writer.pushExpression(inPlace, operands);
    return;
  }
  const call = `${writer.name(equal)}(${operandList(operands)},${writer.name(type)},${writer.name(writer.runtime.counter)})`;
  writer.compute(operands, (target) => `at=${site};${target}=${call};`);
}

function equalityInPlace(
  writer: FunctionWriter,
  type: ValueType,
  operands: readonly Operand[],
  left: string,
  right: string,
): string | undefined {
  const same = `${left}===${right}`;
  switch (type.kind) {
    case "int":
      if (operands.some(({ bound }) => bound !== undefined)) return same;
      return `typeof ${left}==="number"?${same}:${writer.name(sameInt)}(${left},${right})`;
    case "string":
      if (operands.some(({ constant }) => typeof constant === "string" && constant.length <= SHORT_TEXT)) return same;
      return `typeof ${left}==="string"&&typeof ${right}==="string"?${same}:${writer.name(sameText)}(${left},${right})`;
    case "float":
    case "bool":
    case "unit":
    case "actor":
      return same;
    default: {
      const hasNoPayload =
        operands.some(({ constant }) => constant instanceof Variant) ||
        (type.kind === "enum" && type.variants.every(({ payload }) => !payload));
      return hasNoPayload ? `${left}.tag===${right}.tag` : undefined;
    }
  }
}
