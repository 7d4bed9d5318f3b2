import type { CheckedFunction } from "../../language/module";

/** Keeps what a walk found for as long as the function is unchanged, so that a keystroke walks one function. */
export class FunctionFacts {
  private readonly tables = new WeakMap<object, WeakMap<CheckedFunction, unknown>>();

  /** Answers are kept per `find`, which must depend on nothing but the function. */
  of<Facts>(checked: CheckedFunction, find: (checked: CheckedFunction) => Facts): Facts {
    let table = this.tables.get(find);
    if (!table) {
      table = new WeakMap();
      this.tables.set(find, table);
    }
    let facts = table.get(checked);
    if (facts === undefined) {
      facts = find(checked);
      table.set(checked, facts);
    }
    return facts as Facts;
  }
}
