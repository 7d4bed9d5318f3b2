import type { Assignment, Expression, Name, While } from "../../../grammar/ast";
import { type Node, walk } from "../../../grammar/walk";
import { addTo } from "../../language/lists";
import type { CheckedFunction, Referent } from "../../language/module";

/**
 * The callees of the `list_get` calls that cannot fail, since they stand in the usual counting loop:
 * `let mut i = 0`, `while i < list_len(xs) { list_get(xs, i) ... i = i + 1 }`.
 */
export function boundedReads(checked: CheckedFunction): ReadonlySet<Node> {
  const initial = new Map<Referent | undefined, Expression>();
  const assignments = new Map<Referent | undefined, Assignment[]>();
  const loops: While[] = [];
  walk(checked.item, (node) => {
    if (node.kind === "let" && node.name) initial.set(checked.referentOf(node.name), node.value);
    else if (node.kind === "assignment") addTo(assignments, checked.referentOf(node.target), node);
    else if (node.kind === "while") loops.push(node);
  });

  const localOf = (node: Expression | Name | undefined): Referent | undefined =>
    node && "text" in node ? checked.referentOf(node) : undefined;
  const argumentsOf = (node: Node | undefined, builtin: string): readonly Expression[] => {
    const callee = node?.kind === "call" ? localOf(node.callee) : undefined;
    return node?.kind === "call" && callee?.kind === "builtin" && callee.builtin.name === builtin ? node.arguments : [];
  };
  const increases = ({ target, value }: Assignment): boolean =>
    value.kind === "chain" &&
    localOf(value.first) === localOf(target) &&
    value.links.every(({ operator, operand }) => operator === "+" && isNatural(operand));
  const shrinking = new Set([...assignments].flatMap(([local, each]) => (each.every(increases) ? [] : [local])));

  const reads = new Set<Node>();
  for (const { condition, body } of loops) {
    const link = condition.kind === "chain" && condition.links.length === 1 ? condition.links[0] : undefined;
    if (condition.kind !== "chain" || link?.operator !== "<") continue;
    const counter = localOf(condition.first);
    const bound = localOf(link.operand);
    const list = localOf(argumentsOf(bound ? initial.get(bound) : link.operand, "list_len")[0]);
    if (!counter || !isNatural(initial.get(counter)) || shrinking.has(counter)) continue;
    if (!list || assignments.has(list) || (bound && assignments.has(bound))) continue;
    for (const statement of body.statements) {
      const found: Node[] = [];
      let movesCounter = false;
      walk(statement, (node) => {
        movesCounter ||= node.kind === "assignment" && localOf(node.target) === counter;
        const [read, index] = argumentsOf(node, "list_get");
        if (node.kind === "call" && localOf(read) === list && localOf(index) === counter) found.push(node.callee);
      });
      if (movesCounter) break;
      for (const callee of found) reads.add(callee);
    }
  }
  return reads;
}

function isNatural(value: Expression | undefined): boolean {
  return value?.kind === "int" && value.value >= 0;
}
