import type { CapabilityName } from "../../capabilities/capabilities";
import { showType } from "../../language/show";
import { listOf } from "../../project/wording";
import type { CapabilitySite } from "../../vm/handlers";
import type { ValueType } from "../../vm/value-type";

const ROWS = "List<a record>";
const COLUMN_KINDS: readonly ValueType["kind"][] = ["int", "float", "bool", "string"];

/** The host functions that the built-in live handlers serve. */
const SIGNATURES: { readonly [Name in CapabilityName]?: readonly string[] } = {
  "net.fetch": ["(String) -> String", "(String, String, String) -> String"],
  "llm.call": ["(String) -> String", "(String, String) -> String"],
  "fs.read": ["(String) -> String"],
  "fs.write": ["(String, String) -> Bool"],
  "time.now": ["() -> Int"],
  random: ["() -> Float", "(Int, Int) -> Int"],
  "db.query": ["(String)", "(String, List<String>)"].flatMap((taken) => [`${taken} -> ${ROWS}`, `${taken} -> Int`]),
  "ui.render": ["(any value) -> Unit"],
};

/** Why no built-in live handler serves the site, or undefined if one does. */
export function signatureProblem(site: CapabilitySite): string | undefined {
  const { capability, origin, name, parameters, result } = site;
  if (origin !== "host") return undefined;
  const served = SIGNATURES[capability] ?? [];
  const row =
    capability === "db.query" && result.kind === "list" && result.item.kind === "record" ? result.item : undefined;
  const taken = parameters.map((type) => (capability === "ui.render" ? "any value" : showType(type)));
  if (!served.includes(`(${taken.join(", ")}) -> ${row ? ROWS : showType(result)}`)) {
    const choice = served.length > 0 ? `serves only ${listOf(served, "and")}` : "serves no host function";
    return `the host function \`${name}\` has no live handler: \`${capability}\` ${choice}`;
  }
  const field = row?.fields.find(
    ({ type }) => !COLUMN_KINDS.includes((type.kind === "option" ? type.value : type).kind),
  );
  return (
    field &&
    `\`${name}\` cannot read a column into the field \`${field.name}\`: it must be an Int, Float, Bool or String, or an Option of one`
  );
}
