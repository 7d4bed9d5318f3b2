import type { CapabilityName } from "./capabilities";
import { hostOf } from "./net-policy";
import { type KnownText, pathParts } from "./target";

/** An entry of a policy's `deny_flows`. An end is `CAPABILITY` or `CAPABILITY:TARGET`, where `*` stands for any text. */
export interface FlowRule {
  readonly from: string;
  readonly field: string | undefined;
  readonly to: string;
  readonly exceptTo: readonly string[];
  /** Each is `FILE#FUNCTION`, with the file's path from the project's root. */
  readonly unlessThrough: readonly string[];
}

/** The calls that bring data from outside. Flows start at them, a loop may poll them, and a test must answer them itself. */
export const BRING_DATA: readonly CapabilityName[] = ["net.fetch", "llm.call", "fs.read", "db.query"];
export const SOURCE_NAMES = [...BRING_DATA, "trigger"] as const;
export const SINK_NAMES: readonly CapabilityName[] = [
  "net.fetch",
  "llm.call",
  "fs.read",
  "fs.write",
  "db.query",
  "ui.render",
];

interface End {
  readonly capability: string;
  readonly target: KnownText;
}

export function flowRuleToJson({ from, field, to, exceptTo, unlessThrough }: FlowRule): Record<string, unknown> {
  return {
    from,
    ...(field !== undefined && { field }),
    to,
    ...(exceptTo.length > 0 && { except_to: exceptTo }),
    ...(unlessThrough.length > 0 && { unless_through: unlessThrough }),
  };
}

/** As in "email from db.query to llm.call, except to llm.call:local/*". */
export function describeFlowRule({ from, field, to, exceptTo, unlessThrough }: FlowRule): string {
  const clause = (lead: string, entries: readonly string[]): string =>
    entries.length > 0 ? `, ${lead} ${entries.join(" or ")}` : "";
  return `${field ?? "anything"} from ${from} to ${to}${clause("except to", exceptTo)}${clause("unless through", unlessThrough)}`;
}

export function splitEnd(written: string): [capability: string, target: string | undefined] {
  const colon = written.indexOf(":");
  return colon < 0 ? [written, undefined] : [written.slice(0, colon), written.slice(colon + 1)];
}

export function isRuleSource(
  rule: FlowRule,
  source: End,
  field: { name: string | null; keys: readonly string[] },
): boolean {
  // SQL does not tell `email` from `EMAIL`, and a record's field `type_` has the key `type`.
  const wanted = rule.field?.toLowerCase() ?? "";
  const isNamed = (key: string): boolean => wanted === `${key}_` || matchesWildcard(wanted, key.toLowerCase());
  const isField = rule.field === undefined || field.name === "*" || field.keys.some(isNamed);
  return isField && mayMatch(rule.from, source);
}

export function isRuleSink({ to, exceptTo }: FlowRule, sink: End): boolean {
  return mayMatch(to, sink) && !exceptTo.some((each) => surelyMatches(each, sink));
}

/** Whether the outer end of a rule matches all that the inner one does, however each spells its host or path. */
export function coversEnd(outer: string, inner: string): boolean {
  const [[outerName, outerTarget], [innerName, innerTarget]] = [splitEnd(outer), splitEnd(inner)];
  const coversTarget = (capability: string): boolean => {
    if (outerTarget === undefined || innerTarget === undefined) return outerTarget === undefined;
    if (innerTarget.startsWith("*") && !outerTarget.startsWith("*")) return false;
    if (countsFromElsewhere(capability, outerTarget, innerTarget)) return false;
    const patterns = patternsFor(capability, outerTarget);
    return patternsFor(capability, innerTarget).every((each) =>
      patterns.some((pattern) => matchesWildcard(pattern, each)),
    );
  };
  const names = [...SOURCE_NAMES, ...SINK_NAMES].filter((name) => matchesWildcard(innerName, name));
  return names.every((name) => matchesWildcard(outerName, name) && coversTarget(name));
}

/** Whether the whole text fits a pattern in which `*` stands for any text. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined || !text.startsWith(first)) return last === undefined && text === first;
  let offset = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, offset);
    if (found < 0) return false;
    offset = found + part.length;
  }
  return text.length - last.length >= offset && text.endsWith(last);
}

/** The same for a text of which only the start may be known. Undefined if that depends on the rest. */
export function fitsPattern(pattern: string, { text, isWhole }: KnownText): boolean | undefined {
  if (isWhole) return matchesWildcard(pattern, text);
  if (pattern.endsWith("*") && matchesWildcard(pattern, text)) return true;
  const [start = "", wildcard] = pattern.split("*");
  return start.startsWith(text) || (wildcard !== undefined && text.startsWith(start)) ? undefined : false;
}

/** What is not known of a target may be anything. So may a path that counts from another place than the pattern. */
function mayMatch(written: string, { capability, target }: End): boolean {
  const [name, wanted] = splitEnd(written);
  if (!matchesWildcard(name, capability)) return false;
  if (wanted === undefined || target.text === "") return true;
  if (countsFromElsewhere(capability, wanted, target.text)) return true;
  const text = folded(plainTarget(capability, target.text));
  return patternsFor(capability, wanted).some((each) => fitsPattern(folded(each), { ...target, text }) !== false);
}

function surelyMatches(written: string, { capability, target }: End): boolean {
  const [name, wanted] = splitEnd(written);
  if (!matchesWildcard(name, capability) || wanted === undefined) return matchesWildcard(name, capability);
  const text = plainTarget(capability, target.text);
  if (text === "" || countsFromElsewhere(capability, wanted, text)) return false;
  return patternsFor(capability, wanted).some((each) => fitsPattern(each, { ...target, text }));
}

/** Some file systems ignore case and the form of accents. */
export function folded(text: string): string {
  return text.normalize().toLowerCase();
}

/** A host may end in a dot and still be the same one. */
function plainTarget(capability: string, text: string): string {
  return capability === "net.fetch" ? text.replace(/\.$/, "") : text;
}

/** As in `allowed_domains`, `*.example.com` covers `example.com`. `out` and `out/*` cover the folder and all in it. */
function patternsFor(capability: string, written: string): string[] {
  if (capability === "net.fetch") {
    const host = plainTarget(capability, hostOf(`https://${written}/`) ?? written.toLowerCase());
    return [host, host.replace(/^\*\./, "")];
  }
  if (!capability.startsWith("fs.")) return [written];
  const { root, climbs, names } = pathParts({ text: written, isWhole: true });
  const path = root + "../".repeat(climbs) + names.join("/");
  return path === "" ? ["*"] : [path.replace(/(?<=.)\/\*$/, ""), `${path.replace(/\/\*?$/, "")}/*`];
}

function countsFromElsewhere(capability: string, pattern: string, path: string): boolean {
  return capability.startsWith("fs.") && !pattern.startsWith("*") && originOf(pattern) !== originOf(path);
}

function originOf(path: string): string {
  const { root, climbs } = pathParts({ text: path, isWhole: true });
  return `${root}${climbs}`;
}
