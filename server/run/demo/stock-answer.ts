import type { CapabilityName } from "../../capabilities/capabilities";
import { emptyValue } from "../../vm/convert/empty-value";
import type { CapabilityCall, CapabilitySite } from "../../vm/handlers";
import type { ValueType } from "../../vm/value-type";
import type { TypedValue } from "../../vm/values/value";

type Answers = { readonly [Kind in ValueType["kind"]]?: (call: CapabilityCall) => unknown };

/** By the type of the result. */
const STOCK_ANSWERS: { readonly [Name in CapabilityName]?: Answers } = {
  "net.fetch": { string: (call) => `{"mock": true, "url": ${JSON.stringify(textAt(call, 0) ?? "")}}` },
  "llm.call": {
    string: (call) =>
      `{"mock": true, "model": "${textAt(call, 1) ?? "demo"}", "prompt_chars": ${countCharacters(textAt(call, 0) ?? "")}}`,
  },
  "fs.read": { string: (call) => `mock file content for ${textAt(call, 0) ?? ""}` },
  "fs.write": { bool: () => true },
  "time.now": { int: () => 1_700_000_000_000 },
  random: {
    float: () => 0.42,
    int: ({ site: { parameters }, values }) =>
      parameters[0]?.kind === "int" && parameters[1]?.kind === "int" ? values[0] : 0,
  },
};

/** The capability's demo answer if it has the type that the call expects, else that type's empty value. */
export function stockAnswerer({ capability, result }: CapabilitySite): (call: CapabilityCall) => unknown {
  let empty: TypedValue | undefined;
  return STOCK_ANSWERS[capability]?.[result.kind] ?? (() => (empty ??= emptyValue(result)));
}

function textAt(call: CapabilityCall, index: number): string | undefined {
  return call.site.parameters[index]?.kind === "string" ? (call.arguments[index] as string) : undefined;
}

function countCharacters(text: string): number {
  let count = 0;
  for (const _ of text) count += 1;
  return count;
}
