import type { TypedName, TypeNode } from "../ast";
import { spaced, tightList } from "./layouts";
import type { Doc, TokenStream } from "./token-stream";

export function printType(tokens: TokenStream, type: TypeNode): Doc {
  const print = (part: TypeNode): Doc => printType(tokens, part);
  const name = tokens.take();
  if (type.kind === "function-type") {
    return [
      name,
      tightList(tokens, type.parameters, print),
      tokens.take(" "),
      spaced(tokens, () => print(type.result)),
    ];
  }
  return type.kind === "named-type" && type.arguments.length > 0
    ? [name, tightList(tokens, type.arguments, print)]
    : name;
}

export function printTypedName(tokens: TokenStream, { type }: TypedName): Doc {
  return [tokens.take(), tokens.take(), spaced(tokens, () => printType(tokens, type))];
}
