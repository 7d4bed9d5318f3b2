import type { Node } from "jsonc-parser";
import type { CapabilityName } from "../../capabilities/capabilities";
import { domainOf } from "../../capabilities/net-policy";
import type { FileProblem, JsonDocument } from "../json/document";
import { removeMember, setProperty } from "../json/edits";
import { anchorOf, itemsOf, valueAt } from "../json/nodes";
import { changeTo } from "../json/validate";
import type { TextEdit } from "../text-edit";

const NOUNS = { allowed_domains: "host", allowed_methods: "method" };

/** What is wrong in `allowed_domains` and `allowed_methods`, beyond their shape. */
export function netListProblems(json: JsonDocument): FileProblem[] {
  return Object.entries(NOUNS).flatMap(([key, noun]) => {
    const list = valueAt(valueAt(json.root, "net_policy"), key);
    if (list?.type !== "array") return [];
    if (itemsOf(list).length === 0) return emptyList(json, list, key, noun);
    if (key !== "allowed_domains") return [];
    return itemsOf(list).flatMap((entry, index) =>
      entry.type === "string" && !domainOf(entry.value) ? notADomain(json, list, entry, index) : [],
    );
  });
}

function emptyList(json: JsonDocument, list: Node, key: string, noun: string): FileProblem {
  const removal = removeMember(json, list);
  return {
    kind: "empty",
    severity: "error",
    location: anchorOf(json, list),
    path: ["net_policy", key],
    fact: `\`${key}\` is empty.`,
    cause: `It reads as if no ${noun} were allowed, but the reference takes it to allow any.`,
    wayOut: `Name the ${noun}s, remove the key to allow any, or deny \`net.fetch\` to allow none.`,
    fix: { title: `Allow no ${noun}: deny \`net.fetch\``, edits: [removal, setAllowed(json, "net.fetch", false)] },
    otherFix: { title: `Allow any ${noun}: remove \`${key}\``, edits: [removal] },
  };
}

function notADomain(json: JsonDocument, list: Node, entry: Node, index: number): FileProblem {
  const text: string = entry.value.trim();
  const problem = {
    kind: "bad-value",
    severity: "error",
    location: anchorOf(json, entry),
    path: ["net_policy", "allowed_domains", index],
    fact: `No URL can match \`${entry.value}\`.`,
    cause: "An entry is a host such as `example.com` or `*.example.com`, with a port if it allows only that one.",
  } as const;
  if (text === "*") {
    const fix = { title: "Allow any host: remove `allowed_domains`", edits: [removeMember(json, list)] };
    return { ...problem, wayOut: "To allow any host, remove `allowed_domains`.", fix };
  }
  const meant = text
    .replace(/^[a-z]*:?\/\/([^/@]*@)?/i, "")
    .replace(/[/?#].*/, "")
    .replace(/^(\.|\*(?!\.))/, "*.");
  return domainOf(meant) ? { ...problem, wayOut: `Write \`${meant}\`.`, fix: changeTo(json, entry, meant) } : problem;
}

/** The edit that gives a capability a rule with that verdict, in a policy that is a JSON object. */
export function setAllowed(json: JsonDocument, name: CapabilityName, allow: boolean): TextEdit {
  const rules = valueAt(json.root, "rules");
  const rule = valueAt(rules, name);
  if (rule?.type === "object") return setProperty(json, rule, "allow", allow);
  if (rules?.type === "object") return setProperty(json, rules, name, { allow, budget: 0 });
  return setProperty(json, json.root as Node, "rules", { [name]: { allow, budget: 0 } });
}
