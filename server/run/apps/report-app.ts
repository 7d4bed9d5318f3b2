// Turns the states, views and effects of an app's run into its report.
import { showType } from "../../language/show";
import type { AppHistory, AppMessage, AppScreen, ValueTree } from "../../protocol/app-report";
import { encodeJson } from "../../vm/convert/json";
import { Parts } from "../../vm/convert/parts";
import { Fault } from "../../vm/run-error";
import { decode } from "../../vm/values/text";
import type { TypedValue } from "../../vm/values/value";
import type { RunContext } from "../program-run";
import { Reporter } from "../reporter";

export const MAX_SHOWN_PAYLOAD = 200;
const MAX_TREE_NODES = 2000;
const MAX_TREE_DEPTH = 24;
const MAX_LEAF_LENGTH = 2000;

export interface Screen {
  readonly state: TypedValue;
  readonly view: TypedValue;
}

export interface AppEffect {
  readonly record: TypedValue;
  readonly kind: string;
  readonly payload: TypedValue;
  readonly callbackTag: string;
}

export interface Cycle extends Screen {
  readonly message: AppMessage;
  readonly effects: readonly AppEffect[];
}

interface History {
  readonly initial: Screen | undefined;
  readonly cycles: readonly Cycle[];
  readonly pending: AppMessage | undefined;
}

export function reportHistory(context: RunContext, history: History, hasTrees: boolean): AppHistory<string> {
  const { notes, detail } = context.reporter;
  // The history has room of its own, which the run's calls cannot have used up.
  const reporter = new Reporter(context.plan.basis, detail);

  function json(value: TypedValue): string | null {
    if (detail.json === "none") return null;
    try {
      if (!reporter.isFull) return reporter.keep(decode(encodeJson(value)));
      notes.add("The earliest cycles were too large to report as JSON, and `null` stands in their place.");
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      notes.add(`\`null\` stands in the place of a value: ${error.message}.`);
    }
    return null;
  }

  const screen = ({ state, view }: Screen): AppScreen<string> => ({
    state: json(state),
    view: json(view),
    ...(hasTrees && { trees: { state: treeOf(reporter, state), view: treeOf(reporter, view) } }),
    shown_state: reporter.show(state),
    shown_view: reporter.show(view),
  });

  // The latest come first, so that it is the earliest that are cut when room runs out.
  const cycles = history.cycles.toReversed().map((cycle) => ({
    message: cycle.message,
    ...screen(cycle),
    effects: cycle.effects.map(({ record }) => json(record)),
    shown_effects: cycle.effects.map(({ kind, payload, callbackTag }) => ({
      kind,
      payload: reporter.show(payload, MAX_SHOWN_PAYLOAD),
      callback_tag: callbackTag,
    })),
  }));
  const initial = history.initial ? screen(history.initial) : null;
  return { initial, cycles: cycles.reverse(), failed_message: history.pending ?? null };
}

function treeOf(reporter: Reporter, root: TypedValue): ValueTree {
  let nodesLeft = reporter.isFull ? 0 : MAX_TREE_NODES;

  function node(name: string, value: TypedValue, depth: number): ValueTree {
    const whole = new Parts(value);
    nodesLeft -= 1;
    if (whole.count === 0 || depth === MAX_TREE_DEPTH || nodesLeft <= 0)
      return { name: reporter.keep(name), text: reporter.show(value, MAX_LEAF_LENGTH) };
    const parts: ValueTree[] = [];
    while (parts.length < whole.count && nodesLeft > 0)
      parts.push(node(whole.nameAt(parts.length), whole.at(parts.length), depth + 1));
    if (parts.length < whole.count) parts.push({ name: "", text: `… and ${whole.count - parts.length} more` });
    return { name: reporter.keep(name), text: reporter.keep(showType(value.type)), parts };
  }

  return node("", root, 0);
}
