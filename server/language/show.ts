import { type CapabilitySet, namesIn } from "../capabilities/capability-set";
import type { Builtin } from "./builtins";
import type { Signature } from "./module";
import type { Type, TypedSlot } from "./types";

/** A few lines of source can infer a type with billions of parts. */
const MOST_PARTS_SHOWN = 300;

/** As it is written in source. What is not known shows as `_`. */
export function showType(type: Type): string {
  let partsShown = 0;
  const show = (part: Type): string => {
    if (++partsShown > MOST_PARTS_SHOWN) return "…";
    switch (part.kind) {
      case "list":
        return `List<${show(part.item)}>`;
      case "option":
        return `Option<${show(part.value)}>`;
      case "map":
        return `Map<String, ${show(part.value)}>`;
      case "result":
        return `Result<${show(part.ok)}, ${show(part.error)}>`;
      case "function":
        return `Fn(${part.parameters.map(show).join(", ")}) -> ${show(part.result)}`;
      case "record":
      case "enum":
        return part.name;
      case "unknown":
        return part.name ?? "_";
      default:
        return PLAIN_NAMES[part.kind];
    }
  };
  return show(type);
}

const PLAIN_NAMES = {
  int: "Int",
  float: "Float",
  bool: "Bool",
  string: "String",
  unit: "Unit",
  actor: "ActorId",
  never: "_",
};

/** `fn name(a: Int) -> Int !{random}`. `name` picks among a builtin's spellings. */
export function showSignature(
  callee: Signature | Builtin,
  name: string = "shortName" in callee ? callee.shortName : callee.name,
): string {
  const result = callee.result.kind === "unit" ? "" : ` -> ${showType(callee.result)}`;
  const annotation = callee.declared ? ` ${showNeeds(callee.declared)}` : "";
  return `fn ${name}(${callee.parameters.map(showSlot).join(", ")})${result}${annotation}`;
}

/** `name: Type`, as it stands in a signature or a record. */
export function showSlot(slot: TypedSlot): string {
  return `${slot.name}: ${showType(slot.type)}`;
}

/** `!{net.fetch, random}`, or undefined for the empty set. */
export function showNeeds(needs: CapabilitySet): string | undefined {
  return needs ? `!{${namesIn(needs).join(", ")}}` : undefined;
}
