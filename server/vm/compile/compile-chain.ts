import type { Chain, ChainLink } from "../../../grammar/ast";
import type { Type } from "../../language/types";
import { TYPE } from "../bytecode";
import { type CompileValue, compileOperand, type FunctionBuilder } from "./function-builder";

export function compileChain(code: FunctionBuilder, chain: Chain, value: CompileValue): void {
  compileOperand(code, chain.first, value);
  let left = code.checked.typeOf(chain.first);
  for (const link of chain.links) {
    compileLink(code, link, left, value);
    left = code.checked.typeOf(link);
  }
}

function compileLink(code: FunctionBuilder, link: ChainLink, left: Type, value: CompileValue): void {
  const { operator, operand } = link;
  if (operator === "&&" || operator === "||") {
    const evaluated = code.nested(() => compileOperand(code, operand, value));
    const skipped = code.nested(() => code.constant("bool", operator === "||"));
    const [body, otherwise] = operator === "&&" ? [evaluated, skipped] : [skipped, evaluated];
    code.emit({ op: "if", result: TYPE.bool, body, otherwise });
    return;
  }
  const result = code.checked.typeOf(link);
  if (result.kind === "float" && left.kind === "int") code.emit({ op: "to-float" });
  compileOperand(code, operand, value);
  if (result.kind === "float" && code.checked.typeOf(operand).kind === "int") code.emit({ op: "to-float" });
  switch (operator) {
    case "==":
    case "!=":
      code.emit({ op: "equal", type: code.typeIndex(left), site: code.site(link) });
      if (operator === "!=") code.emit({ op: "not" });
      break;
    case "<":
    case "<=":
    case ">":
    case ">=":
      code.emit({ op: "compare", operator, type: code.typeIndex(left) });
      break;
    default:
      if (operator === "++" || result.kind === "string") code.emit({ op: "concat", site: code.site(link) });
      else code.emit({ op: "arithmetic", operator, type: code.typeIndex(result), site: code.site(link) });
  }
}
