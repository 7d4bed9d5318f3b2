import type { Node } from "jsonc-parser";
import type { CapabilityName } from "../../capabilities/capabilities";
import type { FileProblem, JsonDocument } from "../json/document";
import { removeMember, setProperty } from "../json/edits";
import { anchorOf, itemsOf, valueAt } from "../json/nodes";
import type { TextEdit } from "../text-edit";

const NOUNS = { allowed_domains: "host", allowed_methods: "method" };

/** What is wrong in `allowed_domains` and `allowed_methods`, beyond their shape. */
export function netListProblems(json: JsonDocument): FileProblem[] {
  return Object.entries(NOUNS).flatMap(([key, noun]) => {
    const list = valueAt(valueAt(json.root, "net_policy"), key);
    return list?.type === "array" && itemsOf(list).length === 0 ? emptyList(json, list, key, noun) : [];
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

/** The edit that gives a capability a rule with that verdict, in a policy that is a JSON object. */
export function setAllowed(json: JsonDocument, name: CapabilityName, allow: boolean): TextEdit {
  const rules = valueAt(json.root, "rules");
  const rule = valueAt(rules, name);
  if (rule?.type === "object") return setProperty(json, rule, "allow", allow);
  if (rules?.type === "object") return setProperty(json, rules, name, { allow, budget: 0 });
  return setProperty(json, json.root as Node, "rules", { [name]: { allow, budget: 0 } });
}
