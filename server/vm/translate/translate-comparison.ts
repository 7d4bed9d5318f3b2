import { type Ordering, TYPE, type TypeIndex } from "../bytecode";
import { type ValueType, variantsOf } from "../value-type";
import { equal } from "../values/equal";
import { sameInt } from "../values/int";
import { fieldAccess } from "../values/record";
import { orderingPart, SHORT_TEXT, sameText } from "../values/text";
import { Variant } from "../values/value";
import { type FunctionWriter, type Operand, operandList } from "./function-writer";

/** Records and variants up to this size are compared part by part in place, many times as fast as by `equal`. */
const MAX_PARTS_IN_PLACE = 8;
const MAX_DEPTH_IN_PLACE = 2;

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

/**
 * The JavaScript that compares `left` and `right`, or undefined where that takes `equal`. `operands` tell what is known
 * of the two, and are empty for their parts.
 */
function equalityInPlace(
  writer: FunctionWriter,
  type: ValueType,
  operands: readonly Operand[],
  left: string,
  right: string,
  depth = 0,
): string | undefined {
  const part = (partType: ValueType, one: string, other: string): string | undefined => {
    const test = equalityInPlace(writer, partType, [], one, other, depth + 1);
    return test && `(${test})`;
  };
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
    case "record": {
      if (type.fields.length > MAX_PARTS_IN_PLACE || depth === MAX_DEPTH_IN_PLACE) return undefined;
      const fields = type.fields.map((field, index) =>
        part(field.type, fieldAccess(left, index), fieldAccess(right, index)),
      );
      return fields.includes(undefined) ? undefined : ["true", ...fields].join("&&");
    }
    case "enum":
    case "option":
    case "result": {
      const sameTag = `${left}.tag===${right}.tag`;
      const payloads = variantsOf(type).flatMap(({ payload }, tag) => (payload ? [{ payload, tag }] : []));
      if (payloads.length === 0 || operands.some(({ constant }) => constant instanceof Variant)) return sameTag;
      if (payloads.length > MAX_PARTS_IN_PLACE || depth === MAX_DEPTH_IN_PLACE) return undefined;
      const tests = payloads.map(({ payload, tag }) => {
        const test = part(payload, `${left}.payload`, `${right}.payload`);
        return test && `(${left}.tag!==${tag}||${test})`;
      });
      return tests.includes(undefined) ? undefined : [sameTag, ...tests].join("&&");
    }
    default:
      return undefined;
  }
}
