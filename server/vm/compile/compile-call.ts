import { type Call, type Emit, type Reference, type Send, type Spawn, withoutParentheses } from "../../../grammar/ast";
import { CAPABILITIES, type Capability } from "../../capabilities/capabilities";
import { NO_CAPABILITIES } from "../../capabilities/capability-set";
import type { Builtin, PureBuiltinName } from "../../language/builtins";
import { inFile } from "../../language/location";
import { type FunctionType, listOf, type Type } from "../../language/types";
import { type Code, type Instruction, TYPE, type TypeIndex } from "../bytecode";
import { type CompileValue, compileOperand, type FunctionBuilder } from "./function-builder";

export function compileCall(code: FunctionBuilder, call: Call, value: CompileValue): void {
  const callee = withoutParentheses(call.callee);
  const referent = callee.kind === "reference" ? code.checked.referentOf(callee) : undefined;
  for (const argument of call.arguments) value(code, argument);
  if (code.isDead) return;
  if (referent?.kind === "builtin") {
    compileBuiltin(code, call, referent.builtin);
  } else if (referent?.kind === "function") {
    code.emit({ op: "call", function: code.program.functionIndex(referent.signature), site: code.site(call) });
  } else {
    compileOperand(code, callee, value);
    code.emit({ op: "call-value", type: code.typeIndexOf(callee), site: code.site(call) });
  }
}

export function compileKeyword(code: FunctionBuilder, expression: Spawn | Send | Emit, value: CompileValue): void {
  const capability = (CAPABILITIES.find(({ keyword }) => keyword === expression.kind) as Capability).name;
  const pass = (parameters: readonly TypeIndex[], result: TypeIndex): void =>
    code.capability({ capability, origin: "keyword", name: expression.kind, parameters, result }, expression);
  if (expression.kind === "send") {
    value(code, expression.target);
    value(code, expression.message);
    pass([TYPE.actor, code.typeIndexOf(expression.message)], TYPE.unit);
  } else if (expression.kind === "spawn") {
    const { signature } = code.referent(withoutParentheses(expression.target) as Reference, "function");
    code.emit({ op: "function", function: code.program.functionIndex(signature) });
    pass([code.typeIndex({ kind: "function", parameters: [], result: signature.result })], TYPE.actor);
  } else {
    value(code, expression.value);
    const local = code.keep(code.checked.typeOf(expression.value));
    code.emit({ op: "get", local });
    pass([code.typeIndexOf(expression.value)], TYPE.unit);
    code.emit({ op: "drop" });
    code.emit({ op: "get", local });
  }
}

function compileBuiltin(code: FunctionBuilder, call: Call, { name, capability, extraArguments }: Builtin): void {
  const parameters = call.arguments.map((argument) => code.typeIndexOf(argument));
  const result = code.typeIndexOf(call);
  if (name === "list_sort_by") {
    code.emit({ op: "call", function: sortingFunction(code, call), site: code.site(call) });
    return;
  }
  if (!capability) {
    code.emit({ op: "builtin", name: name as PureBuiltinName, parameters, result, site: code.site(call) });
    return;
  }
  for (const extra of extraArguments) {
    code.constant("string", extra);
    parameters.push(TYPE.string);
  }
  code.capability({ capability, origin: "builtin", name, parameters, result }, call);
}

/** `list_sort_by` is a function that declares nothing, so the gateway holds its key function to being pure. */
function sortingFunction(code: FunctionBuilder, call: Call): number {
  const { program, checked } = code;
  const [list, key] = call.arguments.map((argument) => checked.typeOf(argument)) as [Type, FunctionType];
  const locals = [list, key, listOf(key.result), ...key.parameters].map((type) => code.typeIndex(type));
  const [listType, keyType, keysType] = locals as [TypeIndex, TypeIndex, TypeIndex];
  const [LIST, KEY, KEYS, ITEM] = [0, 1, 2, 3];
  const get = (local: number): Instruction => ({ op: "get", local });
  const span = inFile(call, code.offset);
  return program.addFunction((index) => {
    const site = program.sites.push({ function: index, ...span }) - 1;
    const addKey: Code = [
      ...[KEYS, ITEM, KEY].map(get),
      { op: "call-value", type: keyType, site },
      { op: "builtin", name: "list_push", parameters: [keysType, code.typeIndex(key.result)], result: keysType, site },
      { op: "set", local: KEYS },
    ];
    return {
      name: "list_sort_by",
      file: checked.signature.file,
      span,
      id: program.declarations.functionId(checked),
      type: code.typeIndex({ kind: "function", parameters: [list, key], result: list }),
      declared: NO_CAPABILITIES,
      isHost: false,
      locals,
      variables: [],
      body: [
        { op: "list", type: keysType, count: 0 },
        { op: "set", local: KEYS },
        get(LIST),
        { op: "for", local: ITEM, body: addKey, site },
        ...[LIST, KEYS].map(get),
        { op: "sort", type: listType, keys: keysType, site },
      ],
    };
  });
}
