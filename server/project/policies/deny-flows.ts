import type { Node } from "jsonc-parser";
import { didYouMean, type Explanation } from "../../../grammar/explanation";
import { findCapability } from "../../capabilities/capabilities";
import { type FlowRule, matchesWildcard, SINK_NAMES, SOURCE_NAMES, splitEnd } from "../../capabilities/flow-rules";
import { closestName } from "../../language/suggest";
import { quotedList } from "../../protocol/text";
import type { FileProblem, JsonDocument } from "../json/document";
import { anchorOf, itemsOf, stringOf, stringsOf, valueAt } from "../json/nodes";
import { arrayOf, type Field, NON_EMPTY_TEXT, recordOf, type StringShape } from "../json/shape";
import { changeTo } from "../json/validate";

const END =
  "`CAPABILITY` or `CAPABILITY:TARGET`, where the target is a host, a model or a path and `*` stands for any text";

const SINK: StringShape = { ...NON_EMPTY_TEXT, meaning: "flow-sink" };

export const DENY_FLOWS: Field = {
  doc: "Data that must not get from a source to a call. A run that could break one of these rules is refused.",
  shape: arrayOf(
    recordOf({
      from: {
        shape: { ...NON_EMPTY_TEXT, meaning: "flow-source" },
        required: "always",
        doc: `The source: ${END}. A payload is \`trigger:STEP\`.`,
      },
      field: {
        shape: { ...NON_EMPTY_TEXT, meaning: "flow-field" },
        doc: "A column or a JSON key. Without it, the rule holds for all of the answer.",
      },
      to: { shape: SINK, required: "always", doc: `The calls that it must not reach: ${END}.` },
      except_to: {
        shape: arrayOf(SINK),
        doc: "The calls that it may reach all the same, written like `to`.",
      },
      unless_through: {
        shape: arrayOf({
          type: "string",
          meaning: "trusted-function",
          pattern: {
            test: /^.+\.ax#[A-Za-z_]\w*$/,
            expected: "a file from the project's root and a function, as in `libs/mask/src/core.ax#mask`",
          },
        }),
        doc: "Functions whose result you trust not to give the data away, each as `FILE#FUNCTION`.",
      },
    }),
  ),
};

export function readFlowRules(list: Node | undefined): FlowRule[] {
  return itemsOf(list).map((rule) => ({
    from: stringOf(valueAt(rule, "from")) ?? "",
    field: stringOf(valueAt(rule, "field")),
    to: stringOf(valueAt(rule, "to")) ?? "",
    exceptTo: stringsOf(valueAt(rule, "except_to")),
    unlessThrough: stringsOf(valueAt(rule, "unless_through")),
  }));
}

/** An end that nothing can match would leave its rule without effect, and nobody would notice. */
export function flowRuleProblems(json: JsonDocument): FileProblem[] {
  return itemsOf(valueAt(json.root, "deny_flows")).flatMap((rule, index) =>
    ["from", "to", "except_to", "field"].flatMap((key) => {
      const value = valueAt(rule, key);
      return (key === "except_to" ? itemsOf(value) : [value]).flatMap((node): FileProblem | [] => {
        const text = stringOf(node);
        const fault = node && text?.trim() && (key === "field" ? fieldFault(text) : endFault(text, key === "from"));
        if (!fault) return [];
        const { meant, ...explanation } = fault;
        const place = { location: anchorOf(json, node), path: ["deny_flows", index, key] };
        return {
          kind: "bad-value",
          severity: "error",
          ...place,
          ...explanation,
          fix: meant ? changeTo(json, node, meant) : undefined,
        };
      });
    }),
  );
}

type Fault = Explanation & { readonly meant?: string | undefined };

function endFault(text: string, isSource: boolean): Fault | undefined {
  const [name, target] = splitEnd(text);
  const names: readonly string[] = isSource ? SOURCE_NAMES : SINK_NAMES;
  if (!names.some((each) => matchesWildcard(name, each))) {
    const near = names.find((each) => each === findCapability(name)?.name) ?? closestName(name, names);
    return {
      fact: `\`${name}\` is not a ${isSource ? "source of flows" : "call that flows can reach"}.`,
      wayOut: didYouMean(near) ?? `Write ${quotedList(names, "or")}.`,
      meant: near && near + text.slice(name.length),
    };
  }
  if (target === undefined) return undefined;
  const host = name === "net.fetch" ? target.replace(/^\s*\w+:\/\//, "").replace(/[/?#].*|:\d+(?:\/.*)?$/, "") : target;
  const meant = host.trim() ? `${name}:${host.trim()}` : name;
  if (meant === text) return undefined;
  const cause = name === "net.fetch" ? "The target of a request is its host alone." : undefined;
  return { fact: `No call can match \`${text}\`.`, cause, wayOut: `Write \`${meant}\`.`, meant };
}

function fieldFault(text: string): Fault | undefined {
  if (/^\d+$/.test(text)) {
    return { fact: "A `field` of digits alone cannot be told from an index.", wayOut: "Name the key that holds it." };
  }
  const meant = text.trim().split("/").at(-1);
  if (!meant || meant === text || !(text.startsWith("/") || text !== text.trim())) return undefined;
  return { fact: "A `field` is one column or one JSON key, at any depth.", wayOut: `Write \`${meant}\`.`, meant };
}
