import { UsageProblem } from "../engine/index";
import type {
  CheckOptions,
  DecisionOptions,
  FileOptions,
  ResumeOptions,
  RunOptions,
  StepOptions,
  TestOptions,
  WorkflowOptions,
} from "./api";

type Expectation = readonly [wording: string, holds: (value: unknown) => boolean];
type Expectations<Options> = Record<keyof Options, Expectation>;

const isObject = (value: unknown): boolean =>
  typeof value === "object" && value !== null && !(Symbol.iterator in value);
const TEXT: Expectation = ["a string", (value) => typeof value === "string"];
const FLAG: Expectation = ["true or false", (value) => typeof value === "boolean"];
const COUNT: Expectation = ["a whole number above 0", (value) => Number.isSafeInteger(value) && (value as number) > 0];
const OBJECT: Expectation = ["an object", isObject];

export const LIVE_OPTIONS = ["handlers", "services", "providers", "model", "db"] as const;
export const CHECK_OPTIONS: Expectations<CheckOptions> = { policy: TEXT, portable: FLAG };
const RUN_OPTIONS: Expectations<RunOptions> = {
  policy: ["a name, a path or an object", (value) => typeof value === "string" || isObject(value)],
  live: FLAG,
  handlers: OBJECT,
  services: TEXT,
  providers: TEXT,
  model: TEXT,
  db: TEXT,
  maxSteps: COUNT,
  signal: ["an AbortSignal", (value) => value instanceof AbortSignal],
};
export const FILE_OPTIONS: Expectations<FileOptions> = { ...RUN_OPTIONS, inputs: OBJECT };
const SESSION_OPTIONS = {
  ...RUN_OPTIONS,
  concurrency: COUNT,
  askGate: ["a function", (value) => typeof value === "function"] satisfies Expectation,
};
export const RESUME_OPTIONS: Expectations<ResumeOptions> = {
  ...SESSION_OPTIONS,
  workflowDir: TEXT,
  acceptChanges: FLAG,
  repeatCall: FLAG,
  assumeResult: ["a plain value", () => true],
};
export const DECISION_OPTIONS: Expectations<DecisionOptions> = { approver: TEXT, reason: TEXT, expect: TEXT };
export const WORKFLOW_OPTIONS: Expectations<WorkflowOptions> = {
  ...SESSION_OPTIONS,
  dataDir: TEXT,
  ephemeral: FLAG,
  record: ["true, false or a folder", (value) => FLAG[1](value) || TEXT[1](value)],
  approved: ["an array of step ids", (value) => Array.isArray(value) && value.every(TEXT[1])],
  triggers: OBJECT,
};
export const STEP_OPTIONS: Expectations<StepOptions> = { ...WORKFLOW_OPTIONS, inputs: OBJECT };
export const TEST_OPTIONS: Expectations<TestOptions> = {
  paths: ["an array of paths", (value) => Array.isArray(value) && value.every(TEXT[1])],
  filter: TEXT,
  seed: ["a whole number", Number.isInteger],
  coverage: FLAG,
  signal: RUN_OPTIONS.signal,
};

/** Callers in JavaScript have no types, and a misspelt `handlers` or a `live: "false"` would have real effects. */
export function validate(options: object, expectations: Record<string, Expectation>): void {
  if (!isObject(options)) throw new UsageProblem("The options must be an object.");
  for (const [name, value] of Object.entries(options)) {
    const [wording, holds] = (Object.hasOwn(expectations, name) && expectations[name]) || [];
    if (!holds) throw new UsageProblem(`\`${name}\` is no option. These are: ${Object.keys(expectations).join(", ")}.`);
    if (value !== undefined && !holds(value)) throw new UsageProblem(`\`${name}\` must be ${wording}.`);
  }
}
