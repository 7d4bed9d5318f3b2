// Inputs that come from whoever starts a run, and not from earlier steps. They are judged before it starts.
import { showType } from "../../language/show";
import { parametersOf } from "../../project/analysis/step-parameters";
import type { Project } from "../../project/project";
import { UsageProblem } from "../../project/usage-problem";
import type { Step, Workflow } from "../../project/workflows/workflow";
import type { Program } from "../../vm/bytecode";
import { convertByName, fromPlain, toPlain } from "../../vm/convert/plain";
import { toTaggedJson } from "../../vm/convert/tagged";
import { inputLocation, parameterTypesOf } from "../../vm/link";
import type { ValueType } from "../../vm/value-type";
import { type TypedValue, ValueError } from "../../vm/values/value";
import { jsonText } from "../json-text";
import type { GivenInput, PlanBase, PlannedParameter, PlannedStep } from "../plan";
import { Reporter } from "../reporter";
import { argumentFrom, isErr, textProblem } from "../step-arguments";

/** Each parameter of a file's `main` needs an input that fits, or in a demo run an answer in `demo.json`. */
export function requireFileInputs(
  program: Program,
  inputs: ReadonlyMap<string, string>,
  { mode, demo, basis }: PlanBase,
): void {
  for (const [index, [name, type]] of [...parameterTypesOf(program)].entries()) {
    const text = inputs.get(name);
    const slot = `\`${name}: ${showType(type)}\``;
    const wrong = (message: string): Error => new Reporter(basis).usageProblem(message, inputLocation(program, index));
    const problem = text === undefined ? undefined : textProblem(text, type);
    if (problem) throw wrong(`The input does not fit ${slot}: ${problem}.`);
    const isAnswered = demo?.answers.some(
      ({ capability, args }) => capability === "step.input" && (args[0] ?? name) === name,
    );
    if (text !== undefined || isAnswered || mode === "replay") continue;
    const flag = `\`--input ${name}=${type.kind === "string" ? "TEXT" : "JSON"}\``;
    const other = mode === "demo" ? ", or answer `step.input` in `demo.json`" : "";
    throw wrong(`\`main\` needs the input ${slot}. Pass ${flag}${other}.`);
  }
}

/** For each input that is given to a step, the step whose result it stands for. */
export function sourcesOf(
  project: Project,
  workflow: Workflow,
  step: Step,
  inputs: ReadonlyMap<string, unknown>,
): Map<string, Step> {
  const parameters = parametersOf(project, workflow, step).filter(({ source }) => source);
  const needed = [...step.inputs.map(({ name }) => name.text), ...parameters.map(({ name }) => name)];
  const missing = needed.find((name) => !inputs.has(name));
  if (missing) throw new UsageProblem(`The step \`${step.id}\` needs the input \`${missing}\`.`);
  const sourceFor = (name: string): Step => {
    const source = workflow.inputSource(step, name);
    if (source) return source;
    throw new UsageProblem(`\`${name}\` is neither an input of step \`${step.id}\` nor a step that runs before it.`);
  };
  return new Map([...inputs.keys()].map((name) => [name, sourceFor(name)]));
}

/**
 * An input is what its source would have given, so that a host can pass one step's result to the next. For a parameter,
 * a value of the parameter's own type will do as well.
 */
export function givenInput(
  step: PlannedStep,
  name: string,
  source: Step,
  resultType: ValueType,
  plain: unknown,
): GivenInput {
  const parameter = step.kind === "source" ? step.parameters.get(name) : undefined;
  const type = step.kind === "source" ? parameterTypesOf(step.program).get(name) : undefined;
  const isPayload = source.kind === "external_trigger" && typeof plain !== "string";
  const result = attempt(() => fromPlain(isPayload ? payloadText(plain) : plain, resultType));
  if (!parameter || !type) {
    if (typeof result !== "string") return { plain, tagged: toTaggedJson(result) };
    throw new UsageProblem(`The input \`${name}\` is not what step \`${source.id}\` gives: ${result}.`);
  }
  const argument = attempt(() =>
    typeof result === "string" ? fromPlain(plain, type) : taken(result, parameter, type),
  );
  if (typeof argument === "string") {
    throw new UsageProblem(
      `The input does not fit \`${name}: ${showType(type)}\` of step \`${step.id}\`: ${argument}.`,
    );
  }
  return { plain: toPlain(argument), tagged: toTaggedJson(typeof result === "string" ? argument : result) };
}

/** `JSON.stringify` refuses a bigint, which is how a plain value holds a large Int. */
function payloadText(plain: unknown): string {
  try {
    return JSON.stringify(plain);
  } catch {
    return jsonText(plain);
  }
}

function taken(result: TypedValue, parameter: PlannedParameter, type: ValueType): TypedValue {
  if (parameter.takes === "ok" && isErr(result)) throw new ValueError("it is an `Err`");
  return convertByName(argumentFrom(result, parameter, type), type);
}

/** The value, or why there is none. */
function attempt(convert: () => TypedValue): TypedValue | string {
  try {
    return convert();
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    return error.message;
  }
}
