// Holds a framework app against the protocol, and compiles it.
import { CAPABILITIES, type Capability, capability } from "../../capabilities/capabilities";
import type { FileId, Location } from "../../language/location";
import { type CheckedFunction, locateName, type Module } from "../../language/module";
import { showType } from "../../language/show";
import { type RecordType, sameType, type Type, UNIT } from "../../language/types";
import { nameOf } from "../../project/paths";
import type { Project } from "../../project/project";
import { UsageProblem } from "../../project/usage-problem";
import type { Program } from "../../vm/bytecode";
import { compileFunction, compileMain } from "../../vm/compile/compile";
import type { TypeTable } from "../../vm/compile/program-builder";
import type { FilePlan, PlannedApp } from "../plan";
import { type Planner, type PreparedRun, prepareRun, type RunRequest, requireReadable } from "../planning/prepare-run";

export interface AppRunRequest extends Pick<RunRequest, "policy" | "maxSteps"> {
  readonly file: FileId;
  /** Each as `TAG:PAYLOAD`. */
  readonly messages: readonly string[];
  /** Passes effects and views through the gateway, and sends the answers back. */
  readonly effects?: boolean | undefined;
  /** Adds each state and view as a tree. */
  readonly hasTrees?: boolean | undefined;
}

interface ProtocolProblem {
  readonly message: string;
  readonly location: Location;
}

/** What each function takes, in the words of a message. */
const PARAMETERS = { init: [], update: ["the state", "a message"], view: ["the state"], policies: [] };

export function planApp(planner: Planner, request: AppRunRequest): PreparedRun<FilePlan> {
  const { project } = planner;
  const { file, effects, maxSteps } = request;
  const module = moduleOfApp(project, file);
  // The reference runs `init` under allow-all. So do we, unless a policy was chosen or effects are to be judged.
  const policy =
    request.policy ?? (!effects && project.policyFor(file).chosenBy === "nothing" ? "allow-all" : undefined);
  return prepareRun<FilePlan>(
    planner,
    { policy, maxSteps },
    {
      file,
      plan(base) {
        const [problem] = protocolProblems(module);
        if (problem) return { refusal: { kind: "InvalidApp", ...problem } };
        return { ...base, kind: "file", inputs: new Map(), arguments: undefined, ...compileApp(module, request) };
      },
    },
  );
}

export function moduleOfApp(project: Project, file: FileId): Module {
  if (project.roleOf(file) !== "source") throw new UsageProblem(`\`${nameOf(file)}\` is not an \`.ax\` file.`);
  requireReadable(project, file);
  return project.module(file) as Module;
}

/** The module must have no errors of syntax, names or types. */
export function protocolProblems(module: Module): ProtocolProblem[] {
  const problems: ProtocolProblem[] = [];
  for (const [name, parameters] of Object.entries(PARAMETERS)) {
    const checked = module.functionNamed(name);
    const location = checked ? locateName({ module, checked }) : { file: module.file, start: 0, end: 0 };
    const report = (message: string): unknown => problems.push({ message, location });
    if (!checked) {
      if (name !== "policies") report(`\`${name}\` is missing. An app needs \`init\`, \`update\` and \`view\`.`);
      continue;
    }
    if (checked.signature.parameters.length !== parameters.length)
      report(`\`${name}\` must take ${parameters.join(" and ") || "no parameters"}.`);
    if (name !== "init" && checked.item.annotation?.names.length)
      report(`\`${name}\` must be pure in a framework app, so it cannot declare capabilities.`);
  }
  return problems.length > 0 ? problems : typeProblems(module);
}

/** The framework reads every record by position, so the names of types and fields are free. */
function typeProblems(module: Module): ProtocolProblem[] {
  const { init, update, view } = functionsOf(module);
  const state = init.signature.result;
  const problems: ProtocolProblem[] = [];
  const demand = (holds: boolean, checked: CheckedFunction, message: string): void => {
    if (!holds) problems.push({ message, location: locateName({ module, checked }) });
  };
  const isState = (type: Type | undefined): boolean => type !== undefined && sameType(type, state);
  const theState = `the state that \`init\` returns, \`${showType(state)}\``;
  for (const checked of [update, view]) {
    const { name, parameters } = checked.signature;
    demand(isState(parameters[0]?.type), checked, `The first parameter of \`${name}\` must be ${theState}.`);
  }
  const message = fieldTypes(update.signature.parameters[1]?.type);
  demand(
    message[0]?.kind === "string" && message.length <= 2,
    update,
    "The message that `update` takes must be a record of a String tag and a payload.",
  );
  const [next, effects] = fieldTypes(update.signature.result);
  demand(
    isState(next) && effects?.kind === "list",
    update,
    `\`update\` must return a record of ${theState}, and then a List of effects.`,
  );
  return problems;
}

function compileApp(module: Module, { messages, effects, hasTrees }: AppRunRequest): Pick<FilePlan, "program" | "app"> {
  const { update, view } = functionsOf(module);
  const policies = module.functionNamed("policies");
  const builder = compileMain(module, false, "init");
  const entries = {
    update: builder.reach(update),
    view: builder.reach(view),
    policies: policies && builder.reach(policies),
  };
  builder.compilePending(compileFunction);
  const calls = effects ? compileCalls(module, builder.types) : undefined;
  return { program: builder.finish(0), app: { messages, hasTrees, entries, calls } };
}

function compileCalls(module: Module, types: TypeTable): PlannedApp["calls"] {
  const { update, view } = functionsOf(module);
  const [, answer = UNIT] = fieldTypes(update.signature.parameters[1]?.type);
  const effects = (update.signature.result as RecordType).fields[1]?.type;
  const [, payload = UNIT] = fieldTypes(effects?.kind === "list" ? effects.item : undefined);

  /** A program of one host function, so that the call takes the road of any other. It is shown at `owner`. */
  function hostCall(served: Capability, name: string, owner: CheckedFunction, given: Type, result: Type): Program {
    const { file, ...span } = locateName({ module, checked: owner });
    const parameters = [types.indexOf(given)];
    const type = types.indexOf({ kind: "function", parameters: [given], result });
    const body = [
      { op: "get", local: 0 },
      { op: "capability", effect: 0 },
    ] as const;
    const declared = 1 << served.id;
    return {
      functions: [{ name, file, span, id: 0, type, declared, isHost: true, locals: parameters, variables: [], body }],
      entry: 0,
      inputs: [],
      sites: [{ function: 0, ...span }],
      effects: [{ capability: served.name, origin: "host", name, parameters, result: types.indexOf(result), site: 0 }],
      types: types.entries,
    };
  }

  const byKind = new Map<string, Program>();
  for (const served of CAPABILITIES) {
    const { effectKind: kind, name } = served;
    if (kind) byKind.set(kind, hostCall(served, kind, update, payload, name === "ui.render" ? UNIT : answer));
  }
  return { byKind, render: hostCall(capability("ui.render"), "view", view, view.signature.result, UNIT) };
}

function functionsOf(module: Module): Record<"init" | "update" | "view", CheckedFunction> {
  const named = (name: string): CheckedFunction => module.functionNamed(name) as CheckedFunction;
  return { init: named("init"), update: named("update"), view: named("view") };
}

function fieldTypes(type: Type | undefined): Type[] {
  return type?.kind === "record" ? type.fields.map((field) => field.type) : [];
}
