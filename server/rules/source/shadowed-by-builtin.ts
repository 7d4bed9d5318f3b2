import { type Builtin, builtinThatBeats } from "../../language/builtins";
import { type CheckedFunction, locate } from "../../language/module";
import { showSignature } from "../../language/show";
import type { Report, Rule } from "../rule";

export const shadowedByBuiltin: Rule = {
  name: "shadowed-by-builtin",
  summary: "A function that calls never reach, because a builtin has its name and number of parameters.",
  source(module) {
    const reports: Report[] = [];
    for (const checked of module.functionsWhere(builtinBefore)) {
      const { item, signature } = checked;
      const { name } = signature;
      const builtin = builtinBefore(checked);
      if (!builtin || !item.name || !signature.isWhole) continue;
      reports.push({
        severity: "warning",
        location: locate(module, item, item.name),
        fact: `Calls of \`${name}\` never reach this function: they run the builtin \`${showSignature(builtin, name)}\`.`,
        wayOut: "Rename the function, or remove it.",
      });
    }
    return reports;
  },
};

function builtinBefore({ signature }: CheckedFunction): Builtin | undefined {
  return builtinThatBeats(signature.name, signature.parameters.length);
}
