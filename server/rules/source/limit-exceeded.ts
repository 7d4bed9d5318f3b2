import { jsonLimits } from "../files/json-limits";
import type { Rule } from "../rule";
import { reportNoText, reportSyntaxProblems } from "./syntax";

export const limitExceeded: Rule = {
  name: "limit-exceeded",
  summary: "A file that is too large, nested too deeply, or has too long a chain of operators.",
  isFatal: true,
  source: (module) => reportSyntaxProblems(module, { limit: undefined }),
  file(file, project) {
    const content = project.content(file);
    return content.kind === "too-large" ? [reportNoText(file, content)] : jsonLimits(file, project);
  },
};
