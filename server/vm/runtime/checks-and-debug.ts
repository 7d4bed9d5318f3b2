import { shorten } from "../../protocol/text";
import { showValue } from "../convert/show";
import type { ExecutionOptions } from "../execution";
import { Fault } from "../run-error";
import type { ValueType } from "../value-type";
import type { Meter } from "../values/equal";
import { decode, type Text } from "../values/text";
import { TypedValue, type Value } from "../values/value";

const REPORTING_BUILTINS = ["__builtin_debug", "__builtin_debug_msg", "__builtin_guard"] as const;

export type ReportingBuiltin = (typeof REPORTING_BUILTINS)[number];

/** How much of a label or a counterexample a message shows. */
const MAX_LENGTH_IN_MESSAGE = 2000;

/** Translated code may serve one call after another, so it looks up the options when it uses them. */
export interface CurrentRun {
  readonly options: ExecutionOptions;
}

export function isReporting(name: string): name is ReportingBuiltin {
  return REPORTING_BUILTINS.includes(name as ReportingBuiltin);
}

/** A builtin that writes to the run's output or log, for arguments of the given types. */
export function reportingBuiltin(
  name: ReportingBuiltin,
  types: readonly ValueType[],
  run: CurrentRun,
  meter: Meter,
): (...values: never[]) => Value {
  const show = (value: Value, index: number): string => showValue(new TypedValue(value, types[index] as ValueType));
  const print = (line: string, value: Value): Value => {
    run.options.output?.debug(line);
    meter.spend(line.length);
    return value;
  };
  if (name === "__builtin_debug") return (value: Value) => print(show(value, 0), value);
  if (name === "__builtin_debug_msg") {
    return (label: Value, value: Value) =>
      print(`${types[0]?.kind === "string" ? decode(label as Text) : show(label, 0)} ${show(value, 1)}`, value);
  }
  return (value: Value, passed: boolean, label: Text) => {
    const { log } = run.options;
    if (log.keepsEveryEvent) log.add("ContractCheck", { function: decode(label), kind: "output", index: 0, passed });
    if (passed) return value;
    const named = shorten(decode(label), MAX_LENGTH_IN_MESSAGE);
    throw new Fault("ContractViolation", `output guard \`${named}\` failed [counterexample: ()]`);
  };
}

interface Contract {
  readonly function: string;
  readonly kind: "requires" | "ensures";
  readonly index: number;
  readonly parameters: readonly ValueType[];
}

/** Logs the verdict on a clause, and fails with the function's arguments if it does not hold. */
export function contractCheck(
  { function: name, kind, index, parameters }: Contract,
  run: CurrentRun,
): (passed: boolean, values: readonly Value[]) => void {
  return (passed, values) => {
    run.options.log.add("ContractCheck", { function: name, kind, index, passed });
    if (passed) return;
    const clause = `${kind === "requires" ? "precondition" : "postcondition"} ${index + 1} failed in \`${name}\``;
    const shown = parameters.map((type, position) =>
      showValue(new TypedValue(values[position] as Value, type), MAX_LENGTH_IN_MESSAGE),
    );
    const fault = new Fault("ContractViolation", `"${clause}" [counterexample: (${shown.join(", ")})]`);
    throw Object.assign(fault, { summary: clause });
  };
}
