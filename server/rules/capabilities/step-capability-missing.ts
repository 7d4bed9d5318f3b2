import { type CapabilitySet, namesIn } from "../../capabilities/capability-set";
import { needsOfMain, sourceOf } from "../../project/analysis/needs";
import { importedRequirements } from "../../project/analysis/package-capabilities";
import { appendToList } from "../../project/json/edits";
import type { Project } from "../../project/project";
import type { Step, Workflow } from "../../project/workflows/workflow";
import { quotedList } from "../../protocol/text";
import type { Report, Rule } from "../rule";
import { routeFromMain, routeSentence } from "./origins";
import { itOrThem, misspeltIn, showSet } from "./wording";

export const stepCapabilityMissing: Rule = {
  name: "step-capability-missing",
  summary: "A step's code needs a capability that the step does not list.",
  *workflow(workflow: Workflow, project: Project): Iterable<Report> {
    for (const step of workflow.steps) {
      const source = sourceOf(step);
      // A list that is no list of names has its `invalid-workflow`.
      const isMalformed = !step.isListClear && step.capabilities.every(({ capability }) => capability);
      if (!source || isMalformed) continue;
      const covered = step.listed | misspeltIn(step.capabilities);
      const missing = needsOfMain(project, source) & ~covered;
      if (missing) {
        const routes = namesIn(missing).map((name) => routeFromMain(project, source, name));
        yield {
          ...aboutList(workflow, step, missing),
          severity: "error",
          denied: missing,
          fact: `Step \`${step.id}\` needs ${showSet(missing)} but does not list ${itOrThem(missing)}, so the gateway would deny the call.`,
          wayOut: `Add ${itOrThem(missing)} to the step's \`capabilities\`, or take ${itOrThem(missing)} out of the code.`,
          cause: routeSentence(routes),
          related: routes.flat(),
        };
      }
      const imports = importedRequirements(project, source).filter(({ required }) => required & ~covered & ~missing);
      const beyond = imports.reduce((set, { required }) => set | required, 0) & ~covered & ~missing;
      if (!beyond) continue;
      yield {
        ...aboutList(workflow, step, beyond),
        severity: "info",
        fact: `Step \`${step.id}\` imports ${quotedList(
          imports.map(({ manifest }) => manifest.name),
          "and",
        )}, which may need ${showSet(beyond)} according to the manifest.`,
        cause: `The step's code does not reach ${itOrThem(beyond)}, so it runs as it is.`,
        related: imports.map(({ manifest, required }) => ({
          location: manifest.capabilitiesKey?.location ?? manifest.nameLocation,
          message: `\`${manifest.name}\` requires ${showSet(required & beyond)}`,
        })),
      };
    }
  },
};

function aboutList(
  workflow: Workflow,
  step: Step,
  set: CapabilitySet,
): Pick<Report, "location" | "concerns" | "fixes"> {
  return {
    location: step.capabilitiesKey ?? step.idLocation,
    concerns: [{ workflow: workflow.file, step: step.id }],
    fixes: () => [
      {
        title: `List ${showSet(set)} in step \`${step.id}\``,
        kind: "widening",
        edits: [appendToList(workflow.json, step.node, "capabilities", namesIn(set))],
      },
    ],
  };
}
