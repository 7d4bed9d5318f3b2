import { Handles } from "@vscode/debugadapter";
import type { DebugProtocol } from "@vscode/debugprotocol";
import { showType } from "../language/show";
import { isCompound } from "../vm/convert/layout";
import { Parts } from "../vm/convert/parts";
import { showValue } from "../vm/convert/show";
import type { TypedValue } from "../vm/values/value";
import { RequestProblem } from "./request-problem";

const LONGEST_SHOWN = 500;
/** For a client that does not ask for pages. */
const MOST_AT_ONCE = 1000;

/** Rows that are made only when they are looked at. */
interface Rows {
  readonly count: number;
  readonly isIndexed: boolean;
  at(index: number): DebugProtocol.Variable;
}

/** The tree of variables at one stop. */
export class Variables {
  private readonly handles = new Handles<Rows>();

  /** `expression` gives the value again, for "Add to Watch" and "Copy Value". */
  describe(name: string, value: TypedValue, expression?: string): DebugProtocol.Variable {
    const parts = isCompound(value.type) ? new Parts(value) : undefined;
    const isIndexed = value.type.kind === "list" || value.type.kind === "map";
    const rows = parts?.count && {
      count: parts.count,
      isIndexed,
      at: (index: number) => this.part(parts, index, expression),
    };
    return {
      name,
      value: showValue(value, LONGEST_SHOWN),
      type: showType(value.type),
      evaluateName: expression,
      ...(rows ? this.refer(rows) : { variablesReference: 0 }),
    };
  }

  /** The reference of a scope. */
  group(rows: readonly DebugProtocol.Variable[]): number {
    const at = (index: number): DebugProtocol.Variable => rows[index] as DebugProtocol.Variable;
    return this.handles.create({ count: rows.length, isIndexed: false, at });
  }

  children({
    variablesReference,
    filter,
    start = 0,
    count,
  }: DebugProtocol.VariablesArguments): DebugProtocol.Variable[] {
    const rows: Rows | undefined = this.handles.get(variablesReference);
    if (!rows) throw new RequestProblem("There is no such variable at this stop.");
    if (filter && (filter === "indexed") !== rows.isIndexed) return [];
    const from = Math.max(0, start);
    const end = Math.min(rows.count, from + (count || (rows.isIndexed ? MOST_AT_ONCE : rows.count)));
    const page = Array.from({ length: end - from }, (_, index) => rows.at(from + index));
    if (count || end === rows.count) return page;
    const rest = { ...rows, count: rows.count - end, at: (index: number) => rows.at(end + index) };
    return [...page, { name: "…", value: `${rest.count} more`, ...this.refer(rest) }];
  }

  private part(parts: Parts, index: number, whole: string | undefined): DebugProtocol.Variable {
    const name = parts.nameAt(index);
    const { kind } = parts.whole.type;
    const expression =
      kind === "record" ? `${whole}.${name}` : kind === "list" ? `list_get(${whole}, ${name})` : undefined;
    return this.describe(kind === "map" ? JSON.stringify(name) : name, parts.at(index), whole && expression);
  }

  private refer(
    rows: Rows,
  ): Pick<DebugProtocol.Variable, "variablesReference" | "indexedVariables" | "namedVariables"> {
    const variablesReference = this.handles.create(rows);
    return {
      variablesReference,
      ...(rows.isIndexed ? { indexedVariables: rows.count } : { namedVariables: rows.count }),
    };
  }
}
