import { didYouMean } from "../../../grammar/explanation";
import { locate } from "../../language/module";
import { changeTo } from "../finding";
import type { Rule } from "../rule";

export const unresolvedImport: Rule = {
  name: "unresolved-import",
  summary: "An import whose package cannot be found or used.",
  isFatal: true,
  *source(module) {
    for (const { item, modules, reason, suggestion } of module.imports) {
      if (modules || !item.name || item.problems.length > 0) continue;
      const location = locate(module, item, item.name);
      const explanation = reason ?? { fact: `No package named \`${item.name.text}\` was found.` };
      const nearMiss = suggestion !== undefined && {
        wayOut: didYouMean(suggestion),
        fixes: () => [changeTo(suggestion, location, item.isQuoted ? suggestion : `"${suggestion}"`)],
      };
      yield { severity: "error", location, ...explanation, ...nearMiss };
    }
  },
};
