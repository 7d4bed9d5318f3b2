import type { Call, FieldRead } from "../../../grammar/ast";
import { findBuiltin } from "../../language/builtins";
import { choice, type Fix } from "../finding";
import type { Rule } from "../rule";
import { functionFor } from "./foreign-habit";
import { listed, type ProblemOf, type ProblemSite, quoted, reportProblems, suggesting, type Wording } from "./site";

export const unknownField: Rule = {
  name: "unknown-field",
  summary: "A field that the record does not have, or a method call.",
  isFatal: true,
  source: (module, project) => reportProblems(module, project, { "unknown-field": explain }, "E006"),
};

function explain(problem: ProblemOf<"unknown-field">, site: ProblemSite): Wording {
  const { name, owner, within } = problem;
  const fact = `${quoted(owner)} has no field \`${name}\`.`;
  const call = within?.kind === "call" ? within : undefined;
  const replacement = call || owner.kind !== "record" ? functionFor(name, owner, site) : undefined;
  if (replacement) {
    const givesCopy = findBuiltin(replacement)?.result.kind === owner.kind;
    const remark = givesCopy ? " It gives a new value, and leaves this one as it is." : "";
    return {
      fact,
      wayOut: `There are no methods: call \`${replacement}\` with the value as its first argument.${remark}`,
      ...(call && { fixes: () => [callInstead(site, call, replacement)] }),
    };
  }
  if (owner.kind === "map" && !call) return { fact, wayOut: `Look a key up with \`${site.spell("map_get")}\`.` };
  if (owner.kind !== "record") {
    const hasPayload = owner.kind === "option" || owner.kind === "result" || owner.kind === "enum";
    return {
      fact,
      wayOut: hasPayload ? "Take it apart with `match`." : "Only records have fields, and there are no methods.",
    };
  }
  const suggestion = site.closest(name, unsetFields(problem));
  const wording = suggesting(site.locate(problem), fact, suggestion, `It has ${listed(owner.positions.keys())}.`);
  return { ...wording, related: site.typeDeclaration(owner) };
}

function* unsetFields({ owner, within }: ProblemOf<"unknown-field">): Iterable<string> {
  const given = new Set(within?.kind === "record-literal" ? within.fields.map(({ name }) => name.text) : []);
  for (const { name } of owner.kind === "record" ? owner.fields : []) if (!given.has(name)) yield name;
}

function callInstead(site: ProblemSite, call: Call, name: string): Fix {
  const { record } = call.callee as FieldRead;
  const [first] = call.arguments;
  const between = site.replace({ start: record.end, end: first?.start ?? call.end - 1 }, first ? ", " : "");
  return choice(`Call \`${name}\` instead`, site.insert(record.start, `${name}(`), between);
}
