import {
  type Constant,
  type ControlInstruction,
  type FunctionCode,
  type Instruction,
  NO_PAYLOAD,
  payloadOf,
  TYPE,
  type TypeEntry,
  type TypeIndex,
} from "../bytecode";
import { Fault } from "../run-error";
import { intOf } from "../values/int";
import { Slice } from "../values/list";
import { EMPTY_MAP } from "../values/map";
import { concatTexts, encode } from "../values/text";
import { type FunctionValue, Variant } from "../values/value";
import { type FunctionWriter, operandList, waitFor } from "./function-writer";
import { translateArithmetic, translateNegation, translateToFloat } from "./translate-arithmetic";
import {
  translateBuiltin,
  translateCall,
  translateCapability,
  translateContract,
  translateReceive,
  translateSort,
} from "./translate-calls";
import { translateEquality, translateOrdering } from "./translate-comparison";
import { translateField, translateRecord, translateUpdate } from "./translate-records";

export function translateOperation(
  writer: FunctionWriter,
  instruction: Exclude<Instruction, ControlInstruction>,
): void {
  const { program } = writer.runtime.linked;
  switch (instruction.op) {
    case "constant":
      translateConstant(writer, instruction.type, instruction.value);
      break;
    case "function": {
      const code = program.functions[instruction.function] as FunctionCode;
      const value: FunctionValue = { index: instruction.function, id: code.id, name: code.name };
      writer.pushConstant(writer.name(value, code), value);
      break;
    }
    case "get":
      writer.pushLocal(instruction.local);
      break;
    case "set": {
      const value = writer.pop();
      writer.settle();
      writer.write(`${writer.variables.local(instruction.local)}=${value.code};`, value);
      break;
    }
    case "drop":
      writer.release([writer.pop()]);
      break;
    case "return": {
      const value = writer.pop();
      writer.write(`return ${value.code};`, value);
      break;
    }
    case "not": {
      const value = writer.pop();
      writer.pushExpression(`!${value.code}`, [value]);
      break;
    }
    case "to-float":
      translateToFloat(writer);
      break;
    case "negate":
      translateNegation(writer, instruction.type, instruction.site);
      break;
    case "arithmetic":
      translateArithmetic(writer, instruction.operator, instruction.type, instruction.site);
      break;
    case "compare":
      translateOrdering(writer, instruction.operator, instruction.type);
      break;
    case "equal":
      translateEquality(writer, instruction.type, instruction.site);
      break;
    case "concat": {
      const texts = writer.popMany(2);
      writer.compute(
        texts,
        (target) => `at=${instruction.site};${target}=${writer.name(concatTexts)}(${operandList(texts)});`,
      );
      break;
    }
    case "list": {
      const items = writer.popMany(instruction.count);
      writer.pushExpression(`new ${writer.name(Slice)}([${operandList(items)}],0,${items.length})`, items);
      break;
    }
    case "map":
      writer.pushConstant(writer.name(EMPTY_MAP), EMPTY_MAP);
      break;
    case "record":
      translateRecord(writer, instruction.type);
      break;
    case "update":
      translateUpdate(writer, instruction.type, instruction.fields);
      break;
    case "field":
      translateField(writer, instruction.type, instruction.index);
      break;
    case "variant":
      translateVariant(writer, program.types[instruction.type] as TypeEntry, instruction.tag);
      break;
    case "builtin":
      translateBuiltin(writer, instruction);
      break;
    case "sort":
      translateSort(writer, instruction);
      break;
    case "call":
    case "call-value":
      translateCall(writer, instruction);
      break;
    case "capability":
      translateCapability(writer, instruction.effect);
      break;
    case "receive":
      translateReceive(writer, instruction.type, instruction.site);
      break;
    case "contract":
      translateContract(writer, instruction);
      break;
    case "no-match":
      writer.write(`at=${instruction.site};throw ${writer.name(noMatch)}();`);
      break;
    case "statement": {
      const { debugSession, options } = writer.runtime;
      const { site } = instruction;
      if (options.statementCounts) writer.write(`${writer.name(options.statementCounts)}[${site}]++;`);
      if (debugSession) writer.write(`at=${site};${waitFor(`${writer.name(debugSession)}.beforeStatement(${site})`)}`);
    }
  }
}

function translateConstant(writer: FunctionWriter, type: TypeIndex, constant: Constant): void {
  const value =
    typeof constant === "bigint" ? intOf(constant) : typeof constant === "string" ? encode(constant) : constant;
  if (typeof value === "number") {
    const digits = Number.isFinite(value) ? `${Math.abs(value)}` : writer.name(Math.abs(value));
    const code = value < 0 || Object.is(value, -0) ? `(-${digits})` : digits;
    writer.pushConstant(code, value, type === TYPE.int ? Math.abs(value) : undefined);
  } else {
    writer.pushConstant(value === null || typeof value === "boolean" ? `${value}` : writer.name(value), value);
  }
}

function translateVariant(writer: FunctionWriter, type: TypeEntry, tag: number): void {
  if (payloadOf(type, tag) === NO_PAYLOAD) {
    const variant = new Variant(tag, null);
    writer.pushConstant(writer.name(variant, BigInt(tag)), variant);
  } else {
    const payload = writer.pop();
    writer.pushExpression(`new ${writer.name(Variant)}(${tag},${payload.code})`, [payload]);
  }
}

function noMatch(): Fault {
  return new Fault("MatchExhausted", "no match found for value");
}
