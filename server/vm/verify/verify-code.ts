import {
  type Code,
  type Constant,
  type ControlInstruction,
  endsCode,
  type FunctionCode,
  type Instruction,
  isControl,
  NO_PAYLOAD,
  type Program,
  payloadOf,
  TYPE,
  type TypeIndex,
} from "../bytecode";
import { intOf } from "../values/int";
import { ensure, entryAt, InvalidBytecode, partsOfKind, verifyBuiltin } from "./tables";

/** More than source can nest, and less than a JavaScript parser can. */
const MAX_NESTING = 600;

const OPERATORS = new Map<TypeIndex, readonly string[]>([
  [TYPE.int, ["+", "-", "*", "/", "%", "<", "<=", ">", ">="]],
  [TYPE.float, ["+", "-", "*", "/", "<", "<=", ">", ">="]],
  [TYPE.string, ["<", "<=", ">", ">="]],
]);

const WITH_SITE: ReadonlySet<Instruction["op"]> = new Set([
  "arithmetic",
  "negate",
  "equal",
  "receive",
  "concat",
  "statement",
  "builtin",
  "sort",
  "call",
  "call-value",
  "contract",
  "no-match",
  "while",
  "for",
]);

export function verifyBody(program: Program, index: number): void {
  new BodyVerifier(program, index).verifyBody();
}

class BodyVerifier {
  private readonly program: Program;
  private readonly index: number;
  private readonly code: FunctionCode;
  private readonly result: TypeIndex;
  /** What a branch to each enclosing label takes along, innermost last. */
  private readonly labels: { readonly result: TypeIndex | undefined }[] = [];
  /** A local counts as set until the code that first set it ends. */
  private readonly isSet: boolean[];
  private readonly setInOrder: number[] = [];
  private stack: TypeIndex[] = [];

  constructor(program: Program, index: number) {
    this.program = program;
    this.index = index;
    this.code = program.functions[index] as FunctionCode;
    const signature = partsOfKind(program, this.code.type, "function");
    this.result = signature.at(-1) as TypeIndex;
    this.isSet = this.code.locals.map((_, local) => local < signature.length - 1);
  }

  verifyBody(): void {
    this.verifyCode(this.code.body, this.result);
  }

  private verifyCode(code: Code, result: TypeIndex | undefined): void {
    for (const [position, instruction] of code.entries()) {
      if (WITH_SITE.has(instruction.op)) this.verifySite((instruction as { site: number }).site);
      const given = isControl(instruction) ? this.verifyControl(instruction) : this.verifyInstruction(instruction);
      if (given !== undefined && given !== NO_PAYLOAD) this.stack.push(given);
      if (!endsCode(instruction)) continue;
      ensure(position === code.length - 1, "code follows a jump");
      return;
    }
    if (result !== undefined) this.take([result]);
    ensure(this.stack.length === 0, "operands are left over");
  }

  private verifyNested(code: Code, result: TypeIndex | undefined, label: TypeIndex | undefined, item?: number): void {
    const { stack, setInOrder } = this;
    const setBefore = setInOrder.length;
    if (result !== undefined) entryAt(this.program.types, result, "type");
    ensure(this.labels.push({ result: label }) <= MAX_NESTING, "code is nested too deeply");
    this.stack = [];
    if (item !== undefined) this.markSet(item);
    this.verifyCode(code, result);
    for (const local of setInOrder.splice(setBefore)) this.isSet[local] = false;
    this.stack = stack;
    this.labels.pop();
  }

  /** Takes the instruction's operands and gives the type of its result. */
  private verifyInstruction(instruction: Instruction): TypeIndex | undefined {
    const { program } = this;
    switch (instruction.op) {
      case "constant":
        ensure(isConstantOf(instruction.type, instruction.value), "a constant does not have its type");
        return instruction.type;
      case "function":
        return entryAt(program.functions, instruction.function, "function").type;
      case "get":
        ensure(entryAt(this.isSet, instruction.local, "local"), `local ${instruction.local} may not be set`);
        return this.code.locals[instruction.local];
      case "set":
        this.take([entryAt(this.code.locals, instruction.local, "local")]);
        this.markSet(instruction.local);
        return undefined;
      case "drop":
        this.pop();
        return undefined;
      case "not":
        return this.take([TYPE.bool], TYPE.bool);
      case "to-float":
        return this.take([TYPE.int], TYPE.float);
      case "negate":
        ensure(instruction.type === TYPE.int || instruction.type === TYPE.float, "only numbers can be negated");
        return this.take([instruction.type], instruction.type);
      case "arithmetic":
      case "compare": {
        const { operator, type, op } = instruction;
        const exists = OPERATORS.get(type)?.includes(operator) && /[<>]/.test(operator) === (op === "compare");
        ensure(exists === true, `type ${type} has no such operator`);
        return this.take([type, type], op === "compare" ? TYPE.bool : type);
      }
      case "equal":
        return this.take([instruction.type, instruction.type], TYPE.bool);
      case "concat":
        return this.take([TYPE.string, TYPE.string], TYPE.string);
      case "list": {
        const { type, count } = instruction;
        ensure(Number.isInteger(count) && count >= 0 && count <= this.stack.length, "a list lacks its items");
        return this.take(new Array(count).fill(partsOfKind(program, type, "list")[0]), type);
      }
      case "sort":
        for (const list of [instruction.type, instruction.keys]) partsOfKind(program, list, "list");
        return this.take([instruction.type, instruction.keys], instruction.type);
      case "map":
        partsOfKind(program, instruction.type, "map");
        return instruction.type;
      case "record":
        return this.take(partsOfKind(program, instruction.type, "record"), instruction.type);
      case "update": {
        const { type, fields } = instruction;
        return this.take([type, ...fields.map((index) => this.field(type, index))], type);
      }
      case "field":
        return this.take([instruction.type], this.field(instruction.type, instruction.index));
      case "variant": {
        const payload = this.payload(instruction.type, instruction.tag);
        return this.take(payload === NO_PAYLOAD ? [] : [payload], instruction.type);
      }
      case "builtin": {
        const { name, parameters, result } = instruction;
        ensure(!verifyBuiltin(program, name, parameters, result).capability, `${name} must pass the gateway`);
        ensure(name !== "list_sort_by", `${name} calls a function, and is no instruction`);
        return this.take(parameters, result);
      }
      case "call":
        return this.call(entryAt(program.functions, instruction.function, "function").type);
      case "call-value":
        this.take([instruction.type]);
        return this.call(instruction.type);
      case "capability": {
        const effect = entryAt(program.effects, instruction.effect, "effect");
        this.verifySite(effect.site);
        ensure(effect.origin !== "parameter", "a function reads a parameter of the entry");
        return this.take(effect.parameters, effect.result);
      }
      case "receive":
        entryAt(program.types, instruction.type, "type");
        return instruction.type;
      case "contract":
        ensure(Number.isInteger(instruction.index), "a contract has no number");
        return this.take([TYPE.bool]);
      case "return":
        return this.take([this.result]);
      case "statement":
      case "no-match":
        return undefined;
      default:
        throw new InvalidBytecode(`there is no instruction ${instruction.op}`);
    }
  }

  private verifyControl(instruction: ControlInstruction): TypeIndex | undefined {
    switch (instruction.op) {
      case "block":
        this.verifyNested(instruction.body, instruction.result, instruction.result);
        return instruction.result;
      case "if":
        this.take([TYPE.bool]);
        this.verifyNested(instruction.body, instruction.result, instruction.result);
        this.verifyNested(instruction.otherwise, instruction.result, instruction.result);
        return instruction.result;
      case "while":
        this.verifyNested(instruction.condition, TYPE.bool, undefined);
        this.verifyNested(instruction.body, undefined, undefined);
        return undefined;
      case "for": {
        const [item] = partsOfKind(this.program, this.pop(), "list");
        ensure(entryAt(this.code.locals, instruction.local, "local") === item, "a loop's local does not fit its items");
        this.verifyNested(instruction.body, undefined, undefined, instruction.local);
        return undefined;
      }
      case "branch": {
        const result = this.label(instruction.depth);
        return this.take(result === undefined ? [] : [result]);
      }
      case "branch-unless":
      case "unwrap":
        ensure(this.label(instruction.depth) === undefined, "a conditional branch lacks its target's result");
        if (instruction.op !== "unwrap") return this.take([TYPE.bool]);
        return this.take([instruction.type], this.payload(instruction.type, instruction.tag));
    }
  }

  /** The gateway goes by the sites on the stack, so a function may not borrow another's. */
  private verifySite(site: number): void {
    ensure(entryAt(this.program.sites, site, "site").function === this.index, `site ${site} is another function's`);
  }

  private call(type: TypeIndex): TypeIndex | undefined {
    const signature = partsOfKind(this.program, type, "function");
    return this.take(signature.slice(0, -1), signature.at(-1));
  }

  private label(depth: number): TypeIndex | undefined {
    ensure(Number.isInteger(depth), "a branch has no depth");
    return entryAt(this.labels, this.labels.length - 1 - depth, "label").result;
  }

  private field(type: TypeIndex, index: number): TypeIndex {
    return entryAt(partsOfKind(this.program, type, "record"), index, "field");
  }

  private payload(type: TypeIndex, tag: number): TypeIndex {
    const payload = Number.isInteger(tag) ? payloadOf(entryAt(this.program.types, type, "type"), tag) : undefined;
    ensure(payload !== undefined, `type ${type} has no such variant`);
    return payload;
  }

  private markSet(local: number): void {
    if (!this.isSet[local]) this.setInOrder.push(local);
    this.isSet[local] = true;
  }

  private take(types: readonly TypeIndex[], result?: TypeIndex): TypeIndex | undefined {
    for (let index = types.length - 1; index >= 0; index--) {
      const found = this.pop();
      if (found !== types[index]) {
        throw new InvalidBytecode(`\`${this.code.name}\` uses a value of type ${found} as type ${types[index]}`);
      }
    }
    return result;
  }

  private pop(): TypeIndex {
    const type = this.stack.pop();
    ensure(type !== undefined, "an operand is missing");
    return type;
  }
}

function isConstantOf(type: TypeIndex, value: Constant): boolean {
  if (typeof value === "bigint") return type === TYPE.int && intOf(value) !== undefined;
  if (typeof value === "number") {
    return type === TYPE.float || (type === TYPE.int && Number.isSafeInteger(value) && !Object.is(value, -0));
  }
  if (typeof value === "string") return type === TYPE.string;
  return typeof value === "boolean" ? type === TYPE.bool : value === null && type === TYPE.unit;
}
