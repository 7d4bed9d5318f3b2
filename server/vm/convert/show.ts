import { replaceEach, shorten } from "../../protocol/text";
import { floatLiteral } from "../values/float";
import { decode, flatten, type Text } from "../values/text";
import type { FunctionValue, TypedValue } from "../values/value";
import { ValueWriter } from "./write";

/** Room for the largest String and for the longest List of small Ints. */
const MAX_SHOWN_LENGTH = 100_000_000;

/** The value in source syntax. A text longer than wanted, or than is ever shown, is cut, and ends in an ellipsis. */
export function showValue(value: TypedValue, wantedLength = MAX_SHOWN_LENGTH): string {
  const maxLength = Math.min(wantedLength, MAX_SHOWN_LENGTH);
  return shorten(SOURCE.write(value, maxLength), maxLength);
}

const SOURCE = new ValueWriter({
  separator: ", ",
  simple(value, kind, maxLength) {
    switch (kind) {
      case "float":
        return floatLiteral(value as number);
      case "string":
        return quote(decode(flatten(value as Text).slice(0, 4 * maxLength + 4) as Text));
      case "actor":
        return `Actor#${value}`;
      case "function":
        return (value as FunctionValue).name;
      case "int":
      case "bool":
        return String(value);
      case "unit":
        return "()";
      default:
        // Only a debugger meets one: a message that the program never looks into.
        return "<a value of undecided type>";
    }
  },
  brackets({ type, names, parts }, tag) {
    if (type.kind === "record") return parts.length === 0 ? [type.name, " {}"] : [`${type.name} { `, " }"];
    if (type.kind === "list" || type.kind === "map") return type.kind === "list" ? ["[", "]"] : ["{", "}"];
    const name = `${type.kind === "enum" ? `${type.name}::` : ""}${names[tag]}`;
    return parts[tag] ? [`${name}(`, ")"] : [name, ""];
  },
  fieldLabel: ({ names }, index) => `${names[index]}: `,
  keyLabel: (key) => `${quote(decode(key))}: `,
});

const ESCAPES = new Map([
  ["\\", "\\\\"],
  ['"', '\\"'],
  ["\n", "\\n"],
  ["\t", "\\t"],
  ["\r", "\\r"],
]);

/** Other control characters have no escape in the language, but must not reach a terminal as they are. */
function quote(text: string): string {
  const spell = (character: string): string => ESCAPES.get(character) ?? `\\u{${character.charCodeAt(0).toString(16)}}`;
  return `"${replaceEach(text, /[\\"\p{Cc}]/gu, spell)}"`;
}
