// The answers in `demo.json` and in scenarios have the types of the calls that take them. Completion, hover and rename go by those types.

import type { Node } from "jsonc-parser";
import { findCapability } from "../../capabilities/capabilities";
import { jsonKeyOf } from "../../language/data-types";
import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import { showSlot } from "../../language/show";
import { type DeclaredType, isDeclared, membersOf, type Type, type TypedSlot, variantsOf } from "../../language/types";
import { answerTypesOf, type Taker, takersBeside, takersOf } from "../../project/analysis/demo-takers";
import { parametersOf, resultTypeOf } from "../../project/analysis/step-parameters";
import { ANSWER_FIELDS, demoShape } from "../../project/demo";
import type { JsonDocument } from "../../project/json/document";
import { itemsOf, nameAt, propertiesOf, stringOf, valueAt } from "../../project/json/nodes";
import { arrayOf, type PlainShape, plainShape, recordOf, type Shape, TEXT } from "../../project/json/shape";
import type { Project } from "../../project/project";
import { scenarioShape } from "../../project/scenario";
import type { TextEdit } from "../../project/text-edit";
import { filesAround } from "../search";

const USUAL_HEADERS = ["content-type", "retry-after", "location", "link", "etag"];

/** A `demo.json` or a scenario, with a format that knows the program's types. Any other file stays as it is. */
export function withAnswerTypes(project: Project, json: JsonDocument): JsonDocument {
  const role = project.roleOf(json.file);
  if (role !== "demo" && role !== "scenario") return json;
  const pick = (answer: Node | undefined): PlainShape => {
    const capability = capabilityOf(answer);
    const takers = takersFor(project, json.file);
    const { args, result, error, status, headers } = ANSWER_FIELDS;
    const names = takers.flatMap(({ name, parameterOf }) => (parameterOf ? name : []));
    return recordOf({
      args: capability === "step.input" ? { ...args, shape: arrayOf({ ...TEXT, values: names }) } : args,
      result: { ...result, shape: shapeOf(typesOfAnswer(takers, answer)) },
      ...(capability === "net.fetch" && {
        status,
        headers: { ...headers, shape: { type: "map", keys: { ...TEXT, values: USUAL_HEADERS }, values: TEXT } },
      }),
      error,
    });
  };
  const answers = demoShape({ type: "choice", pick });
  const ofStep: Shape = {
    type: "choice",
    pick: (node) => plainShape(shapeOf(typesOfStepValue(project, json.file, node)), node),
  };
  return { ...json, format: { ...json.format, shape: role === "demo" ? answers : scenarioShape(answers, ofStep) } };
}

/** Renames a field or a variant of the owners in the answers that have their types. */
export function renameMemberInAnswers(
  project: Project,
  from: FileId,
  owners: readonly DeclaredType[],
  name: string,
  newName: string,
): TextEdit[] {
  const isOwner = (type: DeclaredType): boolean =>
    owners.some((owner) => owner.file === type.file && owner.name === type.name);
  return demosAround(project, from).flatMap(({ json, takers }) => {
    const edits: TextEdit[] = [];
    const visit = (node: Node | undefined, types: readonly Type[]): void => {
      if (!node || types.length === 0) return;
      const declared = types.flatMap(formsOf).filter(isDeclared);
      for (const key of node.type === "string" ? [node] : propertiesOf(node).map(({ key }) => key)) {
        // A key stays while a type that keeps its member could take the same answer.
        const users = declared.filter((type) => type.positions.has(name) && (key !== node || type.kind === "enum"));
        const isNamed = key.value === name || key.value === jsonKeyOf(name);
        if (!isNamed || users.length === 0 || !users.every(isOwner)) continue;
        edits.push({ ...nameAt(json, key).location, text: users[0]?.kind === "record" ? jsonKeyOf(newName) : newName });
      }
      for (const item of itemsOf(node)) visit(item, itemTypesOf(types));
      for (const { key, value } of propertiesOf(node)) visit(value, typesUnder(types, key.value));
    };
    for (const answer of answersIn(json)) visit(valueAt(answer, "result"), typesOfAnswer(takers, answer));
    const byStep = [valueAt(json.root, "triggers"), valueAt(valueAt(json.root, "expect"), "steps")];
    for (const { value } of byStep.flatMap(propertiesOf)) visit(value, typesOfStepValue(project, json.file, value));
    return edits;
  });
}

/** Renames the parameter of those files' `main` in the answers for it, unless another `main` takes them too. */
export function renameParameterInAnswers(
  project: Project,
  files: readonly FileId[],
  name: string,
  newName: string,
): TextEdit[] {
  return (files[0] ? demosAround(project, files[0]) : []).flatMap(({ json, takers }) => {
    const users = takers.flatMap((taker) => (taker.name === name && taker.parameterOf) || []);
    if (users.length === 0 || !users.every((file) => files.includes(file))) return [];
    return answersIn(json).flatMap((answer) => {
      const [first] = capabilityOf(answer) === "step.input" ? itemsOf(valueAt(answer, "args")) : [];
      return first && stringOf(first) === name ? { ...nameAt(json, first).location, text: newName } : [];
    });
  });
}

export function answersIn(json: JsonDocument): Node[] {
  return propertiesOf(valueAt(json.root, "answers") ?? json.root).flatMap(({ value }) => itemsOf(value));
}

export function capabilityOf(answer: Node | undefined) {
  return findCapability(stringOf(answer?.parent?.parent?.children?.[0]) ?? "")?.name;
}

function demosAround(project: Project, from: FileId): { json: JsonDocument; takers: Taker[] }[] {
  return filesAround(project, from).flatMap((file) => {
    const role = project.roleOf(file);
    const json = role === "demo" || role === "scenario" ? project.json(file) : undefined;
    return json ? { json, takers: takersFor(project, file) } : [];
  });
}

function takersFor(project: Project, file: FileId): Taker[] {
  return takersBeside(project, (project.roleOf(file) === "scenario" && project.workflowTestedBy(file)) || file);
}

/** In a scenario, under a step's id: the types of its result, or those in which later steps take a trigger's payload. */
function typesOfStepValue(project: Project, scenario: FileId, value: Node | undefined): Type[] {
  const workflow = project.workflow(project.workflowTestedBy(scenario) ?? scenario);
  const step = workflow?.stepNamed(stringOf(value?.parent?.children?.[0]) ?? "");
  if (!workflow || !step) return [];
  if (step.kind !== "source") {
    const parameters = workflow.steps.flatMap((each) => parametersOf(project, workflow, each));
    return parameters.flatMap(({ source, type }) => (source === step ? type : []));
  }
  const result = resultTypeOf(project, step);
  return result.kind === "result" ? [result.ok, result] : [result];
}

function typesOfAnswer(takers: readonly Taker[], answer: Node | undefined): Type[] {
  const first = stringOf(itemsOf(valueAt(answer, "args"))[0]);
  return takersOf(takers, capabilityOf(answer), first).flatMap(answerTypesOf);
}

/** What fits any of the types. It is worked out one level at a time, since a type may refer to itself. */
function shapeOf(types: readonly Type[]): Shape {
  const forms = types.flatMap(formsOf);
  const slots = new Map<string, TypedSlot[]>();
  for (const slot of forms.flatMap(slotsOf)) addTo(slots, jsonKeyOf(slot.name), slot);
  const bareVariants = forms.flatMap((type) => (type.kind === "enum" ? type.variants : [])).filter((v) => !v.payload);

  const pickFor = (kind: string | undefined): PlainShape => {
    if (kind === "array" || kind === "list") return arrayOf(shapeOf(itemTypesOf(forms)));
    if (kind === "boolean" || kind === "bool") return { type: "boolean" };
    if (kind === "string" || (kind === "enum" && bareVariants.length > 0)) {
      return { ...TEXT, values: bareVariants.map(({ name }) => name) };
    }
    if (kind !== "object" && kind !== "record" && kind !== "map" && kind !== "enum") return { type: "any" };
    const inMaps = forms.flatMap((type) => (type.kind === "map" ? type.value : []));
    if (inMaps.length > 0 && slots.size === 0) return { type: "map", keys: TEXT, values: shapeOf(inMaps) };
    const fields = [...slots].map(([key, alike]) => {
      const doc = [...new Set(alike.map((slot) => `\`${showSlot(slot)}\``))].join(" or ");
      return [key, { shape: shapeOf(alike.map(({ type }) => type)), doc }] as const;
    });
    return { type: "record", fields: new Map(fields) };
  };
  // Where nothing is written yet, a type with a structure is the better guess than text.
  const likeliest = forms.find(({ kind }) => kind !== "string") ?? forms[0];
  return { type: "choice", pick: (node) => pickFor(node?.type ?? likeliest?.kind) };
}

/** An Option is written as its value, or as null. */
function formsOf(type: Type): Type[] {
  return type.kind === "option" ? formsOf(type.value) : [type];
}

/** What the type has under the keys of an object: its fields, or the values that its variants hold. */
function slotsOf(type: Type): readonly TypedSlot[] {
  const members = isDeclared(type) ? membersOf(type) : [];
  const cases = type.kind === "result" ? variantsOf(type)?.map(({ name, payload }) => ({ name, type: payload })) : [];
  return [...members, ...(cases ?? [])].flatMap(({ name, type }) => (type ? { name, type } : []));
}

function itemTypesOf(types: readonly Type[]): Type[] {
  return [...new Set(types.flatMap(formsOf).flatMap((type) => (type.kind === "list" ? type.item : [])))];
}

function typesUnder(types: readonly Type[], key: string): Type[] {
  const inner = types.flatMap(formsOf).flatMap((type) => {
    if (type.kind === "map") return type.value;
    return slotsOf(type).flatMap((slot) => (slot.name === key || jsonKeyOf(slot.name) === key ? slot.type : []));
  });
  return [...new Set(inner)];
}
