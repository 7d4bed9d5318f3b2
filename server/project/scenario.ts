import type { Node } from "jsonc-parser";
import { type CapabilityName, findCapability } from "../capabilities/capabilities";
import type { FileId, Location } from "../language/location";
import { closestName } from "../language/suggest";
import { DEMO_FORMAT, type DemoAnswer, type PlainJson, plainJson, readDemo } from "./demo";
import type { FileProblem, JsonDocument, JsonName } from "./json/document";
import { anchorOf, nameAt, namesOf, optionalName, propertiesOf, valueAt, writtenText } from "./json/nodes";
import {
  arrayOf,
  CAPABILITY,
  COUNT,
  type Format,
  NON_EMPTY_TEXT,
  type RecordShape,
  recordOf,
  type Shape,
  type StringShape,
} from "./json/shape";

/** A `NAME.test.json`: one run of a workflow, and what must come of it. */
export interface Scenario {
  readonly file: FileId;
  readonly json: JsonDocument;
  readonly problems: readonly FileProblem[];
  readonly policy: JsonName | undefined;
  readonly answers: readonly DemoAnswer[];
  readonly approve: readonly JsonName[];
  readonly reject: readonly JsonName[];
  /** Each payload is JSON text. */
  readonly triggers: readonly { readonly step: JsonName; readonly payload: string }[];
  readonly expect: Expectations;
}

/** Plain data, so that it can be sent to the run process. */
export interface Expectations {
  readonly status: Expected<string>;
  readonly error: Expected<string> | undefined;
  readonly steps: readonly (Expected<PlainJson> & { readonly step: JsonName; readonly text: string })[];
  readonly calls: readonly (Expected<number> & { readonly capability: CapabilityName })[];
}

interface Expected<Value> {
  readonly value: Value;
  readonly location: Location;
}

export function readScenario(json: JsonDocument): Scenario {
  const { file, root } = json;
  const { answers, problems } = readDemo(json, valueAt(root, "answers") ?? null);
  const expect = valueAt(root, "expect");
  const entriesOf = (object: Node | undefined) =>
    propertiesOf(object).flatMap(({ key, value }) => (value ? { name: nameAt(json, key), value } : []));
  const expected = (node: Node | undefined) => node && { value: String(node.value), location: anchorOf(json, node) };
  const error = expected(valueAt(expect, "error"));
  const unwritten = { value: error ? "failed" : "completed", location: error?.location ?? { file, start: 0, end: 1 } };
  return {
    file,
    json,
    problems,
    answers,
    policy: optionalName(json, valueAt(root, "policy")),
    approve: namesOf(json, valueAt(root, "approve")),
    reject: namesOf(json, valueAt(root, "reject")),
    triggers: entriesOf(valueAt(root, "triggers")).map(({ name, value }) => ({
      step: name,
      payload: writtenText(json, value),
    })),
    expect: {
      status: expected(valueAt(expect, "status")) ?? unwritten,
      error,
      steps: entriesOf(valueAt(expect, "steps")).map(({ name, value }) => ({
        step: name,
        value: plainJson(json, value),
        text: writtenText(json, value),
        location: anchorOf(json, value),
      })),
      calls: entriesOf(valueAt(expect, "calls")).flatMap(({ name, value }) => {
        const capability = findCapability(name.text)?.name;
        return capability ? { capability, value: Number(value.value), location: anchorOf(json, value) } : [];
      }),
    },
  };
}

/** Whether the scenario is about a run that the policy refuses before it starts. */
export function isRefusalExpected({ error }: Expectations): boolean {
  return error?.value === "CheckFailed";
}

/** Whether a key at the top of a file is one of a scenario's, misspelt and misplaced ones included. */
export function isScenarioKey(key: string): boolean {
  const keys = [...SHAPE.fields.keys(), ...EXPECT_KEYS];
  return keys.includes(key) || closestName(key, keys) !== undefined;
}

const STEP: StringShape = { type: "string", meaning: "step-reference" };

function expectShape(value: Shape): RecordShape {
  return recordOf({
    status: {
      shape: { type: "string", values: ["completed", "failed", "paused"] },
      doc: "How the run ends. Without it, `completed`, or `failed` if there is an `error`.",
    },
    error: {
      shape: NON_EMPTY_TEXT,
      doc: "The kind of error that ends the run, such as `CapabilityDenied`, `GateRejected`, `StepReturnedErr` or `TransientNetwork`.",
    },
    steps: {
      shape: { type: "map", keys: STEP, values: value },
      doc: "The result of each of these steps, as plain JSON.",
    },
    calls: {
      shape: { type: "map", keys: CAPABILITY, values: COUNT },
      doc: "How many calls of each of these capabilities are allowed and made.",
    },
  });
}

const EXPECT_KEYS = [...expectShape({ type: "any" }).fields.keys()];

/** `value` is the shape of a step's result and of a trigger's payload. The editor knows their types. */
export function scenarioShape(answers: Shape, value: Shape): RecordShape {
  return recordOf(
    {
      policy: {
        shape: { ...NON_EMPTY_TEXT, meaning: "policy" },
        doc: "A built-in policy, or the path of a policy file. Without it, the policy in force.",
      },
      answers: {
        shape: answers,
        doc: "Answers as in `demo.json`, which come before those. Each must be taken by a call.",
      },
      approve: { shape: arrayOf(STEP), doc: "The gates that are approved." },
      reject: { shape: arrayOf(STEP), doc: "The gates that are rejected." },
      triggers: { shape: { type: "map", keys: STEP, values: value }, doc: "The payload of each trigger." },
      expect: { shape: expectShape(value), doc: "What must come of the run." },
    },
    Object.fromEntries(EXPECT_KEYS.map((key) => [key, "It belongs in `expect`."])),
  );
}

const SHAPE = scenarioShape(DEMO_FORMAT.shape, { type: "any" });

/** It is strict, since a misspelt expectation would pass for ever. */
export const SCENARIO_FORMAT: Format = { title: "scenario", isStrict: true, shape: SHAPE };
