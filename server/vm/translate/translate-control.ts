import {
  type Branch,
  type Code,
  type ControlInstruction,
  endsCode,
  type Instruction,
  isBranch,
  isControl,
  NO_PAYLOAD,
  payloadOf,
  type TypeEntry,
} from "../bytecode";
import { itemAt } from "../values/list";
import type { FunctionWriter } from "./function-writer";
import { translateModularProduct } from "./translate-arithmetic";
import { translateOperation } from "./translate-operation";

/** For each enclosing label, innermost last, the variable that takes its result. */
type Labels = readonly (string | undefined)[];

export function translateBody(writer: FunctionWriter): void {
  translateCode(writer, writer.code.body, [], (result) => `return ${result};`);
}

/** `finish` gives the statement that uses the code's result, if it has one. */
function translateCode(writer: FunctionWriter, code: Code, labels: Labels, finish?: (result: string) => string): void {
  const outer = writer.stack;
  writer.stack = [];
  const translateOne = (instruction: Instruction): void => {
    if (isControl(instruction)) translateControl(writer, instruction, labels);
    else translateOperation(writer, instruction);
  };
  for (let position = 0; position < code.length; ) {
    const taken = translateModularProduct(writer, code, position, translateOne);
    if (taken === 0) translateOne(code[position++] as Instruction);
    position += taken;
  }
  const last = code.at(-1);
  if (finish && !(last && endsCode(last))) {
    const result = writer.pop();
    writer.write(finish(result.code), result);
  }
  writer.release(writer.stack);
  writer.stack = outer;
}

function translateControl(writer: FunctionWriter, instruction: ControlInstruction, labels: Labels): void {
  if (isBranch(instruction)) {
    translateBranch(writer, instruction, labels);
    return;
  }
  const operand = instruction.op === "if" || instruction.op === "for" ? writer.pop() : undefined;
  writer.settle();
  const hasResult = (instruction.op === "block" || instruction.op === "if") && instruction.result !== undefined;
  const target = hasResult ? writer.variables.takeTemporary() : undefined;
  const inner = [...labels, target];
  const label = `L${labels.length}:`;
  const assign = target === undefined ? undefined : (result: string): string => `${target}=${result};`;
  const held: string[] = [];
  if (instruction.op === "block") {
    writer.write(`${label}{`);
  } else if (instruction.op === "while") {
    writer.write(`${label}for(;;){`);
    translateCode(writer, instruction.condition, inner, (holds) => `if(!${holds})break;`);
    writer.write(writer.step(instruction.site));
  } else if (instruction.op === "for" && operand) {
    held.push(writer.variables.takeTemporary(), writer.variables.takeTemporary());
    const [list, index] = held;
    writer.write(`${label}for(${list}=${operand.code},${index}=0;${index}<${list}.length;${index}++){`, operand);
    const item = `${writer.variables.local(instruction.local)}=${writer.name(itemAt)}(${list},${index});`;
    writer.write(writer.step(instruction.site) + item);
  } else if (operand) {
    writer.write(`${label}if(${operand.code}){`, operand);
  }
  translateCode(writer, instruction.body, inner, assign);
  if (instruction.op === "if" && instruction.otherwise.length > 0) {
    writer.write("}else{");
    translateCode(writer, instruction.otherwise, inner, assign);
  }
  writer.write("}");
  writer.variables.release(held);
  if (target !== undefined) writer.pushTemporary(target);
}

function translateBranch(writer: FunctionWriter, instruction: Branch, labels: Labels): void {
  const level = labels.length - 1 - instruction.depth;
  const leave = `break L${level};`;
  if (instruction.op === "unwrap") {
    const variant = writer.popAtom();
    const type = writer.runtime.linked.program.types[instruction.type] as TypeEntry;
    writer.write(`if(${variant.code}.tag!==${instruction.tag})${leave}`);
    if (payloadOf(type, instruction.tag) === NO_PAYLOAD) writer.release([variant]);
    else writer.pushExpression(`${variant.code}.payload`, [variant]);
  } else if (instruction.op === "branch" && labels[level] === undefined) {
    writer.write(leave);
  } else {
    const operand = writer.pop();
    const isPlain = instruction.op === "branch";
    writer.write(isPlain ? `${labels[level]}=${operand.code};${leave}` : `if(!${operand.code})${leave}`, operand);
  }
}
