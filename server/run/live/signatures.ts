import type { CapabilityName } from "../../capabilities/capabilities";
import { partWithoutJson } from "../../language/data-types";
import { showType } from "../../language/show";
import { quotedList } from "../../protocol/text";
import type { CapabilitySite } from "../../vm/handlers";
import type { ValueType } from "../../vm/value-type";
import { successTypeOf } from "../failures";
import { rowTypeOf, sqlKindOf } from "./database/rows";

const ROWS = "List<a record>";
const DATA = "any data";

/** The host functions that the built-in live handlers serve. Each may also return a Result of its type and a String. */
const SIGNATURES: { readonly [Name in CapabilityName]?: readonly string[] } = {
  "net.fetch": ["(String) -> String", "(String, String, String) -> String"],
  "llm.call": [`(String) -> ${DATA}`, `(String, String) -> ${DATA}`],
  "fs.read": ["(String) -> String"],
  "fs.write": ["(String, String) -> Bool"],
  "time.now": ["() -> Int"],
  random: ["() -> Float", "(Int, Int) -> Int"],
  "db.query": ["(String, values…)", "(String, List<String>)"].flatMap((taken) => [
    `${taken} -> ${ROWS}`,
    `${taken} -> Int`,
  ]),
  "ui.render": ["(any value) -> Unit"],
};

/** Why no built-in live handler serves the site, or undefined if one does. */
export function signatureProblem(site: CapabilitySite): string | undefined {
  const { capability, origin, name } = site;
  if (origin !== "host") return undefined;
  const served = SIGNATURES[capability] ?? [];
  const result = successTypeOf(site);
  const row = capability === "db.query" ? rowTypeOf(result) : undefined;
  const isData = capability === "llm.call" && result.kind !== "unit" && !partWithoutJson(result);
  if (!served.includes(`(${parametersOf(site).join(", ")}) -> ${row ? ROWS : isData ? DATA : showType(result)}`)) {
    const choice = served.length > 0 ? `serves only ${quotedList(served, "and")}` : "serves no host function";
    return `the host function \`${name}\` has no live handler: \`${capability}\` ${choice}`;
  }
  const field = row?.fields.find(({ type }) => !sqlKindOf(type));
  return (
    field &&
    `\`${name}\` cannot read a column into the field \`${field.name}\`: it must be an Int, Float, Bool or String, or an Option of one`
  );
}

function parametersOf({ capability, parameters }: CapabilitySite): string[] {
  const [first, ...rest] = parameters;
  if (capability === "db.query" && first && rest.every(sqlKindOf)) return [showType(first), "values…"];
  return parameters.map((type: ValueType) => (capability === "ui.render" ? "any value" : showType(type)));
}
