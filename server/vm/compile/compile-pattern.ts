import type { Pattern } from "../../../grammar/ast";
import { partsOf, type Type } from "../../language/types";
import { WRAPPER_TAGS } from "../values/value";
import type { FunctionBuilder, Label } from "./function-builder";

/** Takes a value of the type from the stack, and leaves `miss` unless the pattern fits it. */
export function compilePattern(code: FunctionBuilder, pattern: Pattern, type: Type, miss: Label): void {
  const unwrap = (tag: number): void =>
    code.emit({ op: "unwrap", type: code.typeIndex(type), tag, depth: code.depthOf(miss) });
  if (pattern.kind === "binding") {
    code.emit({ op: "set", local: code.referent(pattern, "local").index });
  } else if (pattern.kind === "wildcard" || pattern.kind === "unit") {
    code.emit({ op: "drop" });
  } else if (type.kind === "unknown" || pattern.kind === "missing") {
    code.unreachable(pattern);
  } else if (pattern.kind === "none") {
    unwrap(WRAPPER_TAGS.None);
  } else if (pattern.kind === "wrap-pattern") {
    unwrap(WRAPPER_TAGS[pattern.wrapper]);
    compilePattern(code, pattern.inner, partsOf(type)[pattern.wrapper === "Err" ? 1 : 0] as Type, miss);
  } else if (pattern.kind === "variant-pattern") {
    const variant = code.referent(pattern.name, "variant");
    const payload = variant.enum.variants[variant.index]?.payload;
    unwrap(variant.index);
    if (payload && pattern.payload) compilePattern(code, pattern.payload, payload, miss);
    else if (payload) code.emit({ op: "drop" });
  } else if ("value" in pattern) {
    code.constant(pattern.kind, pattern.value);
    code.emit({ op: "equal", type: code.typeIndex(type), site: code.site(pattern) });
    code.emit({ op: "branch-unless", depth: code.depthOf(miss) });
  }
}
