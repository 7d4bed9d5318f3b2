// The tools that work on the project in the server's folder. Each call opens it anew, so it sees the agent's edits.
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import {
  BUILT_IN_POLICIES,
  type Engine,
  type FileId,
  type Finding,
  type Host,
  openProject,
  RawJson,
  type RunOptions,
  type TestOptions,
  UsageProblem,
} from "../engine/index";
import type { Severity } from "../protocol/diagnostics";
import type { RunReport } from "../protocol/run-report";
import { placeText } from "../protocol/run-text";
import { noTestsMessage } from "../protocol/test-report";
import { type Answer, annotations, count, failure, json, optional, reply, withWarning } from "./tool";

/** An answer goes into a model's context, so it holds less than the command line's. */
const MAX_LISTED = 100;
const DETAIL = { maxCalls: 50, maxOutputLines: 200, maxShownLength: 5000, maxCharacters: 100_000 };
const SEVERITIES: readonly Severity[] = ["error", "warning", "info", "hint"];

const PATH = optional(z.string(), "A file or folder inside the server's working folder (default: all of it)");
const WORKFLOW = optional(z.string(), "The workflow's folder, or its workflow.json (default: the working folder)");
const FILE = z.string().describe("An .ax file inside the server's working folder");
const POLICY = optional(
  z.string(),
  "allow-all, deny-all, default, or the path of a policy's .json file (default: the policy in force)",
);
const MAX_STEPS = count("The most calls and loop turns of one program (default 10,000,000)");

interface Opening {
  readonly path?: string | null | undefined;
  readonly policy?: string | null | undefined;
}

export function addProjectTools(server: McpServer, host: Host): void {
  function add<Shape extends z.ZodRawShape>(
    name: string,
    description: string,
    inputSchema: Shape,
    answer: (engine: Engine, input: z.infer<z.ZodObject<Shape>>, signal: AbortSignal) => Promise<Answer>,
  ): void {
    server.registerTool<z.ZodRawShape, z.ZodRawShape>(
      name,
      { description, inputSchema, annotations },
      (input, { signal }) =>
        inProject(host, input as Opening, (engine) => answer(engine, input as z.infer<z.ZodObject<Shape>>, signal)),
    );
  }

  add(
    "boruna_project_check",
    "Check the project's sources, workflows, policies and tests. Each finding has its fixes as edits, and `safe_edits` " +
      "makes all the fixes that need no decision. An edit replaces `old_text`, which starts at `start_line`, with `new_text`.",
    {
      path: PATH,
      policy: POLICY,
      hints: optional(z.boolean(), "Also give hints, such as on what Boruna's reference implementation lacks"),
    },
    (engine, { hints }) => check(engine, hints === true),
  );
  add(
    "boruna_capability_reach",
    "For each step and program: its capabilities, the policy's verdict on them, and the hosts, models, paths and SQL that it can touch.",
    { path: PATH, policy: POLICY },
    async (engine) => {
      const { programs, errors } = (await engine.explaining()).reach();
      return { success: true, complete: errors.length === 0, programs, errors: placed(engine, errors) };
    },
  );
  add(
    "boruna_capability_flows",
    "List whose data can get to which call, field by field, each flow with its route through the source.",
    { path: PATH },
    async (engine) => {
      const { complete, flows, summaries, notes, errors } = (await engine.explaining()).flows();
      const listed = flows.slice(0, MAX_LISTED).map((flow, index) => ({
        summary: summaries[index],
        ...flow,
        route: flow.route.map(({ label, location }) => `${placeText(location)}: ${label}`),
      }));
      const counts = { complete: complete && listed.length === flows.length, flows_count: flows.length };
      return { success: true, ...counts, flows: listed, notes, errors: placed(engine, errors) };
    },
  );
  add(
    "boruna_policy_generate",
    "Give the text of the least policy.json under which a workflow runs.",
    { path: WORKFLOW },
    async (engine) => {
      const { text, notes, errors } = (await engine.explaining()).leastPolicy();
      return { success: text !== undefined, policy_json: text, notes, errors: placed(engine, errors) };
    },
  );
  add(
    "boruna_workflow_run",
    "Run a workflow, or one of its steps, in demo mode: calls pass the gateway, and demo.json or stock answers answer them.",
    {
      path: WORKFLOW,
      step: optional(z.string(), "Run this step, after those that it depends on"),
      inputs: json(["object"], "With `step`: what it reads, by name and as plain values. No other step runs then"),
      policy: POLICY,
      approve: optional(z.array(z.string()), "The gates to approve. The run pauses at any other"),
      triggers: json(["object"], "From a trigger's id to its payload"),
      max_steps: MAX_STEPS,
    },
    async (engine, input, signal) => {
      const runs = await engine.runs();
      const inputs = membersOf("inputs", input.inputs);
      if (inputs && !input.step) throw new UsageProblem("`inputs` needs a `step`.");
      const payloads = [...(membersOf("triggers", input.triggers) ?? [])];
      const request = {
        workflow: runs.openedWorkflow(),
        step: input.step ?? undefined,
        inputs,
        approved: input.approve ?? undefined,
        triggers: new Map(payloads.map(([id, payload]) => [id, JSON.stringify(payload)])),
        maxSteps: input.max_steps ?? undefined,
      };
      return ran(await runs.runWorkflow(request, runOptions(signal)));
    },
  );
  add(
    "boruna_file_run",
    "Run the `main` of a file of the project, with its imports, in demo mode.",
    {
      path: FILE,
      inputs: json(["object"], "For the parameters of `main` and for `step_input`, by name"),
      policy: POLICY,
      max_steps: MAX_STEPS,
    },
    async (engine, input, signal) => {
      const given = [...(membersOf("inputs", input.inputs) ?? [])];
      const inputs = new Map(
        given.map(([name, each]) => [name, typeof each === "string" ? each : JSON.stringify(each)]),
      );
      const request = { file: engine.paths[0] as FileId, inputs, maxSteps: input.max_steps ?? undefined };
      return ran(await (await engine.runs()).runFile(request, runOptions(signal)));
    },
  );
  add(
    "boruna_test",
    "Run the unit tests and properties in NAME_test.ax files and the workflow scenarios in NAME.test.json files. The manual's testing.md tells how to write them.",
    {
      path: PATH,
      filter: optional(z.string(), "Only the tests whose name holds this text"),
      seed: optional(z.number().int().nonnegative(), "That of an earlier answer, to give properties the same values"),
      coverage: optional(z.boolean(), "Also list the lines that no test runs"),
    },
    (engine, { filter, seed, coverage }, signal) =>
      test(engine, { filter: filter ?? undefined, seed: seed ?? undefined, coverage: coverage === true, signal }),
  );
  add(
    "boruna_framework_test",
    "Send messages to a framework app (a file with `init`, `update` and `view`), and give each cycle's state and effects.",
    {
      path: FILE,
      messages: optional(z.array(z.string()), "Each as TAG:PAYLOAD"),
      effects: optional(z.boolean(), "Pass effects through the gateway, and send their demo answers back as messages"),
      policy: POLICY,
    },
    async (engine, { messages, effects }, signal) => {
      const apps = await engine.apps();
      const run = apps.plan({ file: engine.paths[0] as FileId, messages: messages ?? [], effects: effects === true });
      const report = await apps.execute(run, runOptions(signal));
      return { ...ran(report), cycles_count: report.cycles.length, cycles: report.cycles.slice(-MAX_LISTED) };
    },
  );
}

async function inProject(
  host: Host,
  { path, policy }: Opening,
  answer: (engine: Engine) => Promise<Answer>,
): Promise<CallToolResult> {
  // A policy's errors quote its text, so a file such as `.env` must not be read as one.
  if (typeof policy === "string" && !BUILT_IN_POLICIES.has(policy) && !policy.endsWith(".json")) {
    const names = [...BUILT_IN_POLICIES.keys()].join(", ");
    return reply(failure("invalid_policy", `\`policy\` is the path of a .json file, or one of ${names}.`));
  }
  try {
    const engine = openProject(host, [path ?? "."], { isConfined: true, policy: policy ?? undefined });
    return reply(withWarning(await answer(engine), engine));
  } catch (error) {
    if (!(error instanceof UsageProblem)) throw error;
    return reply(failure("invalid_request", error.message));
  }
}

async function check(engine: Engine, hints: boolean): Promise<Answer> {
  const { files, findings: all } = engine.check({ hints });
  const findings = all.filter(({ severity }) => hints || severity !== "hint");
  const bySeverity = SEVERITIES.map((wanted) => findings.filter(({ severity }) => severity === wanted));
  return {
    success: true,
    files_count: files.length,
    errors_count: bySeverity[0]?.length,
    diagnostics_count: findings.length,
    diagnostics: engine.diagnostics(bySeverity.flat().slice(0, MAX_LISTED)),
    safe_edits: findings.length > 0 ? (await engine.rewriting()).safeEdits() : [],
  };
}

async function test(engine: Engine, options: TestOptions): Promise<Answer> {
  const { report } = await (await engine.tests()).run(options);
  const { status, tests, errors, coverage } = report;
  if (tests.length + errors.length === 0) return failure("no_tests", noTestsMessage(options.filter));
  const failed = tests.filter((each) => each.status === "failed");
  const passed = tests.flatMap(({ name, file, status }) => (status === "passed" ? { name, file, status } : []));
  return {
    success: status === "passed",
    ...report,
    tests: [...failed, ...passed].slice(0, MAX_LISTED),
    errors: errors.slice(0, MAX_LISTED),
    coverage: coverage && { files: coverage.files.map(({ file, uncovered }) => ({ file, uncovered })) },
  };
}

function placed(engine: Engine, errors: readonly Finding[]): object[] {
  return errors
    .slice(0, MAX_LISTED)
    .map(({ rule, message, location }) => ({ rule, message, location: engine.locate(location) }));
}

function runOptions(signal: AbortSignal): RunOptions<RawJson> {
  return { signal, detail: { ...DETAIL, hasDemoStarter: true }, readJson: (text) => new RawJson(text) };
}

function ran(report: RunReport): Answer {
  return { success: report.status === "completed", ...report };
}

function membersOf(name: string, given: unknown): Map<string, unknown> | undefined {
  if (given === undefined || given === null) return undefined;
  if (typeof given !== "object" || Array.isArray(given)) throw new UsageProblem(`\`${name}\` must be an object.`);
  return new Map(Object.entries(given));
}
