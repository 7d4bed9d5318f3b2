import { locate } from "../../language/call-graph";
import type { Rule } from "../rule";
import { choice } from "./site";

export const unresolvedImport: Rule = {
  name: "unresolved-import",
  summary: "An import whose package cannot be found or used.",
  isFatal: true,
  *source(module) {
    for (const { item, modules, reason, suggestion } of module.imports) {
      if (modules || !item.name || item.problems.length > 0) continue;
      const location = locate(module, item, item.name);
      const explanation = reason ?? { fact: `No package named \`${item.name.text}\` was found.` };
      if (suggestion === undefined) {
        yield { severity: "error", location, ...explanation };
        continue;
      }
      const text = item.isQuoted ? suggestion : `"${suggestion}"`;
      yield {
        severity: "error",
        location,
        ...explanation,
        wayOut: `Did you mean \`${suggestion}\`?`,
        fixes: () => [choice(`Change to \`${suggestion}\``, { ...location, text })],
      };
    }
  },
};
