import { hasCapability } from "../../capabilities/capability-set";
import type { Location } from "../../language/location";
import type { Effect, FunctionCode, Instruction, TypeEntry, TypeIndex } from "../bytecode";
import { MAX_STRING_BYTES } from "../limits";
import { implementationOf, LINEAR_BUILTINS } from "../runtime/builtins";
import { contractCheck } from "../runtime/checks-and-debug";
import { BLOCKED, Wait } from "../runtime/fiber";
import type { FunctionValueType, ValueType } from "../value-type";
import { sortBy } from "../values/list-operations";
import { valueCall } from "./conventions";
import { type FunctionWriter, operandList, type Translation, waitFor } from "./function-writer";
import { passedArguments } from "./variables";

type Of<Op> = Extract<Instruction, { op: Op }>;

export function translateCall(writer: FunctionWriter, instruction: Of<"call" | "call-value">): void {
  const { conventions, code } = writer;
  const { debugSession, linked } = writer.runtime;
  const { program, types } = linked;
  const isDirect = instruction.op === "call";
  const type = isDirect ? (program.functions[instruction.function] as FunctionCode).type : instruction.type;
  const node = isDirect ? instruction.function : valueCall(program, type);
  const callee = isDirect ? undefined : writer.popAtom();
  const operands = writer.popMany((program.types[type] as TypeEntry).parts.length - 1);
  const values = passedArguments(
    operands.map((operand) => operand.code),
    (all) => `[${all.join()}]`,
  );
  const callers = conventions.takesCallers[node]
    ? [`{held:r.held&${code.declared},site:${instruction.site},caller:r}`]
    : [];
  const passed = `(${["d", ...values, ...callers].join()})`;
  const call = `${callee ? `f[${callee.code}.index]` : `f${node}`}${passed}`;
  writer.widestCall = Math.max(writer.widestCall, values.length + 2);
  writer.compute(callee ? [...operands, callee] : operands, (target) => {
    const start = `at=${instruction.site};${target}=`;
    if (!conventions.isGenerator[node]) return `${start}${call};`;
    if (debugSession) {
      const { result } = types[type] as FunctionValueType;
      const returned = waitFor(`${writer.name(debugSession)}.afterReturn(${target},${writer.name(result)})`);
      return `${start}yield ${call};${returned}`;
    }
    if (conventions.quick && conventions.isRepeatable[node]) {
      const tried = quickCall(writer, conventions.quick, callee ? `${callee.code}.index` : node, passed, target);
      return `${start}void 0;${tried}if(${target}===void 0)${target}=yield ${call};`;
    }
    if (!callee) return `${start}yield ${call};`;
    return `${start}${call};if(${writer.name(conventions.isGenerator)}[${callee.code}.index])${target}=yield ${target};`;
  });
}

/** Leaves the target as it is if the call is skipped or given up. */
function quickCall(
  writer: FunctionWriter,
  { calls, functions }: NonNullable<Translation["quick"]>,
  index: number | string,
  passed: string,
  target: string,
): string {
  const quick = writer.name(calls);
  const plain = typeof index === "number" ? writer.name(functions[index]) : `${writer.name(functions)}[${index}]`;
  const attempt = `try{${target}=${plain}${passed}}catch(e){${quick}.takeBack(e,${index},w)}`;
  const turn = `if(${quick}.since>0)${waitFor(`${quick}.giveTurn()`)}`;
  return `if(--${quick}.toSkip[${index}]<0){w=${writer.name(writer.runtime.counter)}.steps;${attempt}${turn}}`;
}

export function translateCapability(writer: FunctionWriter, index: number): void {
  const { runtime, conventions } = writer;
  const { capability, parameters, site } = runtime.linked.program.effects[index] as Effect;
  const operands = writer.popMany(parameters.length);
  const instruction = writer.name(runtime.capabilityInstruction(index));
  writer.compute(operands, (target) => {
    const session = runtime.debugSession && writer.name(runtime.debugSession);
    const stop = session ? waitFor(`${session}.beforeCall(${instruction}.describe(r,${target}))`) : "";
    const mayWait = hasCapability(conventions.waiting, capability);
    const wait = mayWait ? `if(${target} instanceof ${writer.name(Wait)})${target}=yield ${target};` : "";
    return `at=${site};${target}=[${operandList(operands)}];${stop}${target}=${instruction}.perform(r,${target});${wait}`;
  });
}

export function translateReceive(writer: FunctionWriter, type: TypeIndex, site: number): void {
  const { scheduler, linked } = writer.runtime;
  const receive = `${writer.name(scheduler)}.receive(${writer.name(linked.types[type])})`;
  writer.compute([], (target) => `at=${site};while((${target}=${receive})===void 0)yield ${writer.name(BLOCKED)};`);
}

export function translateContract(writer: FunctionWriter, { kind, index, site }: Of<"contract">): void {
  const { options, linked } = writer.runtime;
  const { parameters } = linked.types[writer.code.type] as FunctionValueType;
  const check = writer.name(contractCheck({ function: writer.code.name, kind, index, parameters }, writer.runtime));
  const holds = writer.popAtom();
  const report = `{at=${site};${check}(${holds.code},[${writer.variables.locals(writer.parameterCount).join()}])}`;
  writer.write(options.log.keepsEveryEvent ? report : `if(!${holds.code})${report}`, holds);
}

export function translateBuiltin(writer: FunctionWriter, { name, parameters, result, site }: Of<"builtin">): void {
  const { runtime } = writer;
  const { linked, counter } = runtime;
  if (name === "list_len" || name === "__builtin_string_len") {
    const sized = writer.pop();
    writer.pushExpression(`${sized.code}.length`, [sized], MAX_STRING_BYTES);
    return;
  }
  const types = parameters.map((type) => linked.types[type] as ValueType);
  const signature = { parameters: types, result: linked.types[result] as ValueType };
  const builtin = writer.name(implementationOf(name, signature, runtime, counter, linked.locations[site] as Location));
  const operands = parameters.map(() => writer.popAtom()).reverse();
  writer.compute(operands, (target) => {
    const call = `at=${site};${target}=${builtin}(${operandList(operands)});`;
    if (!(name in LINEAR_BUILTINS)) return call;
    const lengths = [hasLength(types[0]) && operands[0]?.code, hasLength(signature.result) && target];
    const work = lengths.flatMap((sized) => (sized ? [`${sized}.length`] : []));
    return `${call}${writer.name(counter)}.spend(${work.join("+")});`;
  });
}

export function translateSort(writer: FunctionWriter, { keys, site }: Of<"sort">): void {
  const { linked, counter } = writer.runtime;
  const lists = writer.popMany(2);
  const rest = `${writer.name(linked.types[keys])},${writer.name(counter)}`;
  writer.compute(lists, (target) => `at=${site};${target}=${writer.name(sortBy)}(${operandList(lists)},${rest});`);
}

function hasLength(type: ValueType | undefined): boolean {
  return type?.kind === "string" || type?.kind === "list";
}
