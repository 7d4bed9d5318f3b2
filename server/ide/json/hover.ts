import { type CapabilitySet, namesIn } from "../../capabilities/capability-set";
import { BUILT_IN_POLICIES } from "../../capabilities/policy";
import type { FileId } from "../../language/location";
import { locateName, mainOf } from "../../language/module";
import { showSignature } from "../../language/show";
import { needsOfMain, needsOfStep } from "../../project/analysis/needs";
import type { JsonDocument, MeaningfulName } from "../../project/json/document";
import { placeAt } from "../../project/json/place";
import type { Project } from "../../project/project";
import type { Step, Workflow } from "../../project/workflows/workflow";
import { RULES } from "../../rules/registry";
import { code, codeBlock, type Inline, joined, link, list, type Markup, paragraph, prose, strong } from "../markup";
import { describePackage } from "../packages";
import type { Hover } from "../results";
import { withAnswerTypes } from "./demo-answers";
import { dependencyNamedBy, functionNamedBy, meaningfulNameAt, pathNamedBy, stepNameIn } from "./names";
import { workflowNamedIn } from "./step-names";

const MAX_STEPS_NAMED = 10;

/** What a name stands for, else what the format says of the key. Capabilities have a hover of their own. */
export function jsonHover(project: Project, file: FileId, offset: number): Hover | undefined {
  const json = project.json(file);
  if (!json) return undefined;
  const name = meaningfulNameAt(project, file, offset);
  const contents = name && describeName(project, json, name);
  if (name && contents) return { span: name.location, contents };
  const place = placeAt(withAnswerTypes(project, json), offset);
  return (
    place?.token && place.field && { span: place.token.location, contents: [paragraph(...prose(place.field.doc))] }
  );
}

function describeName(project: Project, json: JsonDocument, name: MeaningfulName): Markup | undefined {
  switch (name.meaning) {
    case "step-id":
    case "step-reference":
    case "input-reference": {
      const workflow = workflowNamedIn(project, json.file);
      const step = workflow?.stepNamed(stepNameIn(json, name)?.text ?? "");
      return workflow && step && describeStep(project, workflow, step);
    }
    case "source-path": {
      const source = pathNamedBy(name);
      const main = source && mainOf(project.module(source));
      if (!source || !main) return undefined;
      return [
        codeBlock(showSignature(main.checked.signature)),
        paragraph("Needs ", ...names(needsOfMain(project, source))),
      ];
    }
    case "package-name":
    case "dependency-name":
    case "dependency-version": {
      const isOwn = name.meaning === "package-name";
      const manifest = isOwn ? project.manifest(json.file) : dependencyNamedBy(project, name)?.manifest;
      return manifest && describePackage(project, manifest);
    }
    case "trusted-function": {
      const trusted = functionNamedBy(project, name);
      if (!trusted) return [paragraph("There is no such function, so this entry lets nothing through.")];
      return [codeBlock(showSignature(trusted.checked.signature)), paragraph("The rule trusts its result.")];
    }
    case "rule-name": {
      const rule = RULES.find((each) => each.name === name.text);
      return rule && [paragraph(...prose(rule.summary))];
    }
    case "policy": {
      const policy = BUILT_IN_POLICIES.get(name.text);
      return (
        policy && [paragraph(`A built-in policy that ${policy.defaultAllow ? "allows" : "denies"} every capability.`)]
      );
    }
    default:
      return undefined;
  }
}

function describeStep(project: Project, workflow: Workflow, step: Step): Markup {
  const before = workflow.dependenciesOf(step);
  const links = before.slice(0, MAX_STEPS_NAMED).map(({ id, idLocation }) => link(id, idLocation));
  if (before.length > links.length) links.push(`${before.length - links.length} more`);
  const order = before.length > 0 ? [["Runs after ", ...joined(links)]] : [];
  if (step.kind !== "source") {
    const waitsFor = step.kind === "approval_gate" ? "an approval" : "an external event";
    return [paragraph("Step ", strong(step.id), ` waits for ${waitsFor}.`), list(order)];
  }
  const main = step.source && mainOf(project.module(step.source.file));
  const runs = step.source && main ? [" runs ", link(step.source.text, locateName(main))] : [];
  return [
    paragraph("Step ", strong(step.id), ...runs),
    ...(main ? [codeBlock(showSignature(main.checked.signature))] : []),
    list([["Lists ", ...names(step.listed)], ["Needs ", ...names(needsOfStep(project, step))], ...order]),
  ];
}

function names(set: CapabilitySet): Inline[] {
  return set ? joined(namesIn(set).map(code)) : ["no capability"];
}
