import { stringOf, valueAt } from "../json/nodes";
import {
  arrayOf,
  BOOLEAN,
  CAPABILITY,
  COUNT,
  type Field,
  type Format,
  NON_EMPTY_TEXT,
  type PlainShape,
  recordOf,
  type Shape,
  TEXT,
} from "../json/shape";

const STEP_ID = { ...NON_EMPTY_TEXT, meaning: "step-id" } as const;
const STEP_REFERENCE: Shape = { type: "string", meaning: "step-reference" };
const TEXTS_BY_NAME: Shape = { type: "map", keys: TEXT, values: TEXT };

const FAILURE_CLASSES = [
  "io_error",
  "compile_error",
  "capability_denied",
  "capability_budget_exceeded",
  "step_limit_exceeded",
  "contract_violation",
  "transient_network",
  "runtime_error",
  "wall_time_exceeded",
  "input_resolution",
];

const FIELDS_BY_KIND: Readonly<Record<string, Readonly<Record<string, Field>>>> = {
  source: {
    source: {
      shape: { ...NON_EMPTY_TEXT, meaning: "source-path" },
      required: "always",
      doc: "The `.ax` file whose `main` the step runs, from this folder.",
    },
  },
  approval_gate: {
    required_role: { shape: TEXT, required: "reference", doc: "Who should approve. It is shown, not checked." },
    condition: { shape: TEXT, isNullable: true, doc: "A note on when to approve. It is never evaluated." },
    confidence_gate: {
      isNullable: true,
      doc: "Passes the gate without a person when an earlier step's score is high enough.",
      shape: recordOf({
        source_step: {
          shape: STEP_REFERENCE,
          required: "always",
          doc: "The source step just before the gate whose result, an Int from 0 to 1000, is the score.",
        },
        calibration: {
          shape: { ...NON_EMPTY_TEXT, meaning: "calibration-path" },
          required: "always",
          doc: "The file of past scores, in or below this folder.",
        },
        alpha_permille: {
          shape: { type: "integer", least: 1, most: 999 },
          required: "always",
          doc: "How many of a thousand wrong answers may pass unseen, from 1 to 999.",
        },
      }),
    },
  },
  external_trigger: {
    description: { shape: TEXT, isNullable: true, doc: "The event that the step waits for." },
  },
};

const KIND: Field = {
  shape: { type: "string", values: Object.keys(FIELDS_BY_KIND) },
  required: "reference",
  doc: "`source` runs a file (the default), `approval_gate` waits for a person, `external_trigger` waits for an event.",
};

const COMMON_FIELDS: Readonly<Record<string, Field>> = {
  capabilities: {
    shape: arrayOf(CAPABILITY),
    doc: "What the step may do. Any other capability is denied to it, whatever the policy allows.",
  },
  inputs: {
    shape: {
      type: "map",
      keys: { type: "string", meaning: "input-name" },
      values: { type: "string", meaning: "input-reference" },
    },
    doc: 'Names for `step_input`, each bound to `"STEP.result"`. The step runs after those steps, and counts as listing `step.input`.',
  },
  outputs: { shape: TEXTS_BY_NAME, doc: "A note on what the step gives. Its one real output is `result`." },
  depends_on: {
    shape: arrayOf(STEP_REFERENCE),
    mistakenNames: ["after", "dependencies", "depends", "deps", "needs", "requires", "run_after", "wait_for"],
    doc: "The steps that must run before this one.",
  },
  timeout_ms: {
    shape: COUNT,
    isNullable: true,
    mistakenNames: ["timeout", "timeout_millis"],
    doc: "The step fails if it takes more milliseconds than this.",
  },
  retry: {
    isNullable: true,
    doc: "Runs the step again if it fails. A denial or a spent budget is never retried.",
    shape: recordOf({
      max_attempts: {
        shape: { type: "integer", least: 0, most: 2 ** 32 - 1 },
        required: "always",
        doc: "The most attempts, the first included.",
      },
      on_transient: { shape: BOOLEAN, doc: "Retries after any failure, unless `retry_on` names some." },
      retry_on: {
        shape: arrayOf({ type: "string", values: FAILURE_CLASSES, isOtherValueHarmless: true }),
        doc: "The only classes of failure to retry.",
      },
    }),
  },
  budget: {
    mistakenNames: ["limits"],
    isNullable: true,
    doc: "Limits for this step, over all its attempts. They only narrow what the policy allows.",
    shape: recordOf({
      max_tokens: {
        shape: COUNT,
        isNullable: true,
        doc: "Once the models have reported this many tokens, the step's next model call is refused.",
      },
      max_calls: {
        shape: COUNT,
        isNullable: true,
        mistakenNames: ["calls"],
        doc: "The most calls of each capability. 0 allows none.",
      },
    }),
  },
  required_capability_versions: {
    shape: TEXTS_BY_NAME,
    doc: "A note on the capability versions that the step was written for. It is not checked.",
  },
};

const ONLY_IN_GATES = "Only a step of the kind `approval_gate` has it. Make the gate a step of its own.";
const IN_MILLISECONDS = "Write `timeout_ms`, in milliseconds.";

const MISPLACED_IN_STEP = {
  required_role: ONLY_IN_GATES,
  confidence_gate: ONLY_IN_GATES,
  max_calls: "Put it inside `budget`.",
  retry_on: "Put it inside `retry`.",
  edges: "Put it beside `steps`, or write `depends_on` here.",
  timeout_s: IN_MILLISECONDS,
  timeout_secs: IN_MILLISECONDS,
  timeout_seconds: IN_MILLISECONDS,
};

const MISPLACED_IN_WORKFLOW = Object.fromEntries(
  ["depends_on", "timeout_ms", "budget"].map((key) => [key, "Put it in each step that it is meant for."]),
);

function stepShape(identity: Readonly<Record<string, Field>>): Shape {
  const withFields = (own: Readonly<Record<string, Field>>) =>
    recordOf({ ...identity, kind: KIND, ...own, ...COMMON_FIELDS }, MISPLACED_IN_STEP);
  const shapes = new Map(Object.entries(FIELDS_BY_KIND).map(([kind, own]) => [kind, withFields(own)]));
  const ofUnknownKind = { ...withFields({}), isOpen: true };
  return {
    type: "choice",
    pick(step) {
      const kind = valueAt(step, "kind");
      return shapes.get(kind ? (stringOf(kind) ?? "") : "source") ?? ofUnknownKind;
    },
  };
}

const STEP_MAP: PlainShape = { type: "map", keys: STEP_ID, values: stepShape({}), isNonEmpty: true };
const STEP_ARRAY: PlainShape = {
  type: "array",
  isNonEmpty: true,
  items: stepShape({ id: { shape: STEP_ID, required: "always", doc: "The step's name, unique in this workflow." } }),
};

const EDGE_PAIR: PlainShape = { type: "array", items: STEP_REFERENCE, length: 2 };
const EDGE_OBJECT = recordOf({
  from: { shape: STEP_REFERENCE, required: "always", doc: "The step that runs first." },
  to: { shape: STEP_REFERENCE, required: "always", doc: "The step that waits for it." },
});

export const WORKFLOW_FORMAT: Format = {
  title: "workflow",
  isStrict: false,
  version: { key: "schema_version", known: [0, 1] },
  shape: recordOf(
    {
      schema_version: { shape: COUNT, required: "reference", doc: "The version of this format: 1." },
      name: { shape: NON_EMPTY_TEXT, required: "reference", doc: "The workflow's name. By default, its folder's." },
      version: { shape: NON_EMPTY_TEXT, required: "reference", doc: "The workflow's own version, in any form." },
      description: { shape: TEXT, doc: "What the workflow is for." },
      steps: {
        shape: {
          type: "choice",
          expected: "an array or an object",
          pick: (steps) => (steps?.type === "object" ? STEP_MAP : STEP_ARRAY),
        },
        required: "always",
        doc: "An object of steps by id, or an array of steps. An array runs as written unless there is an `edges` or a `depends_on`.",
      },
      edges: {
        mistakenNames: ["dependencies"],
        shape: arrayOf({
          type: "choice",
          expected: 'a pair such as `["earlier", "later"]`, or an object with `from` and `to`',
          pick: (edge) => (edge?.type === "object" ? EDGE_OBJECT : EDGE_PAIR),
        }),
        required: "reference",
        doc: 'Pairs of `["earlier", "later"]` step ids, or objects with `from` and `to`.',
      },
    },
    MISPLACED_IN_WORKFLOW,
  ),
};
