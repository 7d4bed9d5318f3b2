import { type Name, withoutParentheses } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import type { CheckedFunction } from "../../language/module";
import { differs, type Found } from "./difference";
import { type FlatProgram, isSound, pastedFunctions } from "./flat-program";
import type { FunctionFacts } from "./function-facts";

/** In a call, a function beats a local that has no `Fn` annotation. Once pasted, a library sees every file's functions. */
export function capturedLocals({ libraries, modules }: FlatProgram, facts: FunctionFacts): Found[] {
  return libraries.flatMap(({ item, module }): Found[] => {
    const captured = pastedFunctions(module)
      .flatMap((checked) => (checked.callsValues ? facts.of(checked, calledPlainLocals) : []))
      .find((name) => modules.some((other) => other !== module && other.functionNamed(name)));
    if (!captured) return [];
    return [
      [
        item,
        differs(item.name ?? item, {
          fact: `This library calls its local \`${captured}\`, but the reference pastes it beside a function of that name, and calls that one.`,
          wayOut: "Rename the function.",
        }),
      ],
    ];
  });
}

function calledPlainLocals(checked: CheckedFunction): string[] {
  const annotated = new Set<Name | undefined>(checked.item.parameters.map(({ name }) => name));
  const names: string[] = [];
  if (!isSound(checked)) return names;
  walk(checked.item, (node) => {
    if (node.kind === "let" && node.type) annotated.add(node.name);
    const callee = node.kind === "call" ? withoutParentheses(node.callee) : undefined;
    const local = callee?.kind === "reference" ? checked.referentOf(callee) : undefined;
    if (local?.kind === "local" && !annotated.has(local.name)) names.push(local.name.text);
  });
  return names;
}
