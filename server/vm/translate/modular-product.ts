import { type Code, type Instruction, TYPE } from "../bytecode";
import { productRemainder } from "../values/int";
import type { FunctionWriter } from "./function-writer";

/**
 * Hashes, random generators and modular powers compute `a * b % m` or `(a * b + c) % m`, where only the value in the
 * middle is wide. This skips making it. `translate` writes the usual code, which serves all other cases.
 * Gives the number of instructions taken, which is 0 if there is no such expression at the position.
 */
export function translateModularProduct(
  writer: FunctionWriter,
  code: Code,
  position: number,
  translate: (instruction: Instruction) => void,
): number {
  if (!isOperation(code[position], "*")) return 0;
  const hasAddend = isOperation(code[position + 2], "+");
  const length = hasAddend ? 5 : 3;
  const addend = hasAddend ? atomOf(writer, code[position + 1]) : "0";
  const modulus = atomOf(writer, code[position + length - 2]);
  if (!addend || !modulus || !isOperation(code[position + length - 1], "%")) return 0;

  const [right, left] = [writer.popAtom(), writer.popAtom()];
  const target = writer.variables.takeTemporary();
  const areNumbers = [left.code, right.code, addend, modulus].map((atom) => `typeof ${atom}==="number"`).join("&&");
  const shortcut = `${target}=${writer.name(productRemainder)}(${left.code},${right.code},${addend},${modulus})`;
  writer.write(`if(!(${areNumbers}&&${left.code}*${right.code}>${Number.MAX_SAFE_INTEGER}&&(${shortcut})>=0)){`);
  writer.stack.push(left, right);
  for (const instruction of code.slice(position, position + length)) translate(instruction);
  const result = writer.pop();
  writer.write(`${target}=${result.code};}`, result);
  writer.pushTemporary(target, result.bound);
  return length;
}

function isOperation(instruction: Instruction | undefined, operator: string): boolean {
  return instruction?.op === "arithmetic" && instruction.type === TYPE.int && instruction.operator === operator;
}

function atomOf(writer: FunctionWriter, instruction: Instruction | undefined): string | undefined {
  if (instruction?.op === "get") return writer.variables.local(instruction.local);
  return instruction?.op === "constant" && typeof instruction.value === "number" ? `${instruction.value}` : undefined;
}
