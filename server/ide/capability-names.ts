import { type CapabilityName, findCapability } from "../capabilities/capabilities";
import { namesIn } from "../capabilities/capability-set";
import type { Location } from "../language/location";
import { type FileId, touches } from "../language/location";
import { isFunctionUse, locateIn, type PlacedFunction, type Use } from "../language/module";
import type { MeaningfulName } from "../project/json/document";
import { locationOf } from "../project/json/nodes";
import type { Project } from "../project/project";
import type { Step, Workflow } from "../project/workflows/workflow";
import { meaningfulNameAt } from "./json/names";
import type { Occurrence } from "./results";
import { placedFunctionAt } from "./source/names";

/** A place that names a capability, or a builtin or keyword that needs it. */
export interface CapabilityMention extends Occurrence {
  readonly capability: CapabilityName;
  readonly isName: boolean;
  /** In source, the function that holds it. */
  readonly owner?: PlacedFunction;
  readonly use?: Use;
}

/** The step in whose part of `workflow.json` the place lies. */
export function stepAround(
  project: Project,
  { file, start }: Pick<Location, "file" | "start">,
): { workflow: Workflow; step: Step } | undefined {
  const workflow = project.roleOf(file) === "workflow" ? project.workflow(file) : undefined;
  const step = workflow?.steps.find(({ node }) => touches(locationOf(workflow.json, node), start));
  return workflow && step && { workflow, step };
}

export function capabilityMentionAt(project: Project, file: FileId, offset: number): CapabilityMention | undefined {
  const module = project.roleOf(file) === "source" ? project.module(file) : undefined;
  const checked = module && placedFunctionAt(module, offset)?.checked;
  if (module) return checked && mentionsInFunction({ module, checked }).find((mention) => touches(mention, offset));
  const name = meaningfulNameAt(project, file, offset);
  return name && mentionInJson(name);
}

/** In source, workflows, policies and manifests alike, under its name or its alias. */
export function mentionsOf(project: Project, name: CapabilityName, files: readonly FileId[]): CapabilityMention[] {
  return files.flatMap((file) => {
    const module = project.roleOf(file) === "source" ? project.module(file) : undefined;
    const mentions = module
      ? module.functions.flatMap((checked) => mentionsInFunction({ module, checked }))
      : (project.json(file)?.names ?? []).flatMap((each) => mentionInJson(each) ?? []);
    return mentions.filter(({ capability }) => capability === name);
  });
}

function mentionsInFunction(owner: PlacedFunction): CapabilityMention[] {
  const declared = (owner.checked.item.annotation?.names ?? []).flatMap((span) => {
    const capability = findCapability(span.text)?.name;
    return capability ? { span, capability, isName: true } : [];
  });
  const used = owner.checked.uses.flatMap((span) =>
    isFunctionUse(span)
      ? []
      : namesIn(span.needs).map((capability) => ({ span, capability, isName: false, use: span })),
  );
  return [...declared, ...used].map(({ span, ...rest }) => ({
    ...locateIn(owner, span),
    ...rest,
    role: "read",
    owner,
  }));
}

function mentionInJson({ meaning, text, location }: MeaningfulName): CapabilityMention | undefined {
  const capability = meaning === "capability" ? findCapability(text)?.name : undefined;
  return capability && { ...location, capability, isName: true, role: "read" };
}
