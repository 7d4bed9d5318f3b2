import { type ArithmeticOperator, type Code, type Instruction, TYPE, type TypeIndex } from "../bytecode";
import {
  add,
  divide,
  divisionByZero,
  multiply,
  negate,
  productRemainder,
  remainder,
  subtract,
  toFloat,
} from "../values/int";
import type { FunctionWriter, Operand } from "./function-writer";

const SAFE = Number.MAX_SAFE_INTEGER;
const MAX_INT32 = 2 ** 31 - 1;
const EXACT = { "+": add, "-": subtract, "*": multiply, "/": divide, "%": remainder };

/**
 * The usual case of each Int operation is written in place, where V8 learns the types of that one site. The exact
 * helper takes the rest.
 */
export function translateArithmetic(
  writer: FunctionWriter,
  operator: ArithmeticOperator,
  type: TypeIndex,
  site: number,
): void {
  if (type === TYPE.float) {
    translateFloat(writer, operator, site);
    return;
  }
  const right = writer.popAtom();
  const left = writer.popAtom();
  const exact = (target: string): string =>
    `{at=${site};${target}=${writer.name(EXACT[operator])}(${left.code},${right.code})}`;
  if (operator === "/" || operator === "%") translateDivision(writer, operator, left, right, exact);
  else translateGrowth(writer, operator, left, right, exact);
}

export function translateNegation(writer: FunctionWriter, type: TypeIndex, site: number): void {
  const value = writer.popAtom();
  if (type === TYPE.float) {
    writer.pushExpression(`-${value.code}`, [value]);
  } else if (typeof value.constant === "number") {
    writer.pushConstant(`(${0 - value.constant})`, 0 - value.constant, value.bound);
  } else {
    const exact = `(at=${site},${writer.name(negate)}(${value.code}))`;
    writer.compute([value], (target) => `${target}=${isNumber(value)}?0-${value.code}:${exact};`, value.bound);
  }
}

export function translateToFloat(writer: FunctionWriter): void {
  const value = writer.pop();
  writer.pushExpression(`${writer.name(toFloat)}(${value.code})`, [value]);
}

function translateFloat(writer: FunctionWriter, operator: ArithmeticOperator, site: number): void {
  const right = operator === "/" ? writer.popAtom() : writer.pop();
  const left = writer.pop();
  if (operator === "/" && !right.constant) {
    writer.write(`if(${right.code}===0){at=${site};throw ${writer.name(divisionByZero)}()}`);
  }
  writer.pushExpression(`${left.code}${operator}${right.code}`, [left, right]);
}

type Exact = (target: string) => string;

function translateGrowth(writer: FunctionWriter, operator: string, left: Operand, right: Operand, exact: Exact): void {
  const [one, other] = [left.bound ?? Infinity, right.bound ?? Infinity];
  const bound = operator === "*" ? one * other : one + other;
  // Adding zero turns a product of -0 into 0.
  const mayBeNegativeZero = operator === "*" && !isPositive(left) && !isPositive(right);
  const result = `${left.code}${operator}${right.code}${mayBeNegativeZero ? "+0" : ""}`;
  if (bound <= SAFE) {
    writer.pushExpression(result, [left, right], bound);
    return;
  }
  const wide = [left, right]
    .filter((operand) => operand.bound === undefined)
    .map((operand) => `!(${isNumber(operand)})||`);
  writer.compute([left, right], (target) => {
    const tooHigh = `(${target}=${result})>${SAFE}`;
    const tooLow = `(${target}=${result})<${-SAFE}`;
    let isUnsafe = `${tooHigh}||${target}<${-SAFE}`;
    if (operator !== "*" && isPositive(right)) isUnsafe = operator === "+" ? tooHigh : tooLow;
    return `if(${wide.join("")}${isUnsafe})${exact(target)}`;
  });
}

/** On safe integers, truncating the Float quotient is exact, and much faster than JavaScript's `%`. */
function translateDivision(
  writer: FunctionWriter,
  operator: string,
  left: Operand,
  right: Operand,
  exact: Exact,
): void {
  const [dividend, divisor] = [left.code, right.code];
  const quotient = `${writer.name(Math.trunc)}(${dividend}/${divisor})`;
  const bound = operator === "/" ? left.bound : (right.bound ?? left.bound);
  let general = operator === "/" ? `${quotient}+0` : `${dividend}-${quotient}*${divisor}`;
  const toSmall =
    bound !== undefined && bound <= MAX_INT32 + (operator === "%" && right.bound === bound ? 1 : 0) ? "|0" : "";
  general += toSmall;
  const isUsual = [isNumber(left), ...(isPositive(right) ? [] : [isNumber(right), `${divisor}>0`])].join("&&");
  const isSmall = [left, right]
    .filter((operand) => !(operand.bound !== undefined && operand.bound <= MAX_INT32))
    .map(({ code }) => `(${code}|0)===${code}`);
  const small = `${dividend}${operator}${divisor}|0`;
  const usual = isSmall.length === 0 ? small : `${isSmall.join("&&")}?${small}:${general}`;
  writer.compute([left, right], (target) => `if(${isUsual})${target}=${usual};else${exact(target)}`, bound);
}

function isNumber({ code }: Operand): string {
  return `typeof ${code}==="number"`;
}

function isPositive({ constant }: Operand): boolean {
  return typeof constant === "number" && constant > 0;
}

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
  writer.write(`if(!(${areNumbers}&&${left.code}*${right.code}>${SAFE}&&(${shortcut})>=0)){`);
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
