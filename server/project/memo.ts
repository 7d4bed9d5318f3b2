import * as signals from "alien-signals/system";

/** Remembers answers together with what they read, and works one out again only when some of that has changed. */
export interface Memo {
  memoize<Key, Value>(compute: (key: Key, previous: Value | undefined) => Value): (key: Key) => Value;
  /** A fact from outside. `forget` is called when nothing rests on it any more. */
  input<Value>(value: Value, forget?: () => void): Input<Value>;
  /** State that callers add to. It starts afresh when anything changes that was read while adding. */
  growing<State>(create: () => State): <Value>(add: (state: State) => Value) => Value;
  /** Call it after each change. Drops answers that were only steps towards others and have fallen out of use. */
  collect(): void;
}

export interface Input<Value> {
  get(): Value;
  /** Reads without counting as a read. */
  peek(): Value;
  set(value: Value): void;
}

/** One remembered answer, or one input. */
interface Cell extends signals.ReactiveNode {
  readonly compute: (previous: unknown) => unknown;
  readonly forget: (() => void) | undefined;
  /** An object as a key belongs to one version of a file, so its answer must not be kept for good. */
  readonly isKeepable: boolean;
  value: unknown;
  failure: { readonly error: unknown } | undefined;
  run: number;
  /** How many changes there had been when it was last read. */
  lastRead: number;
  /** A caller outside the memo asked for it, and may do so again. */
  isKept: boolean;
}

// The library exports its flags as an object, but declares them as a const enum, whose members our settings cannot read.
const { Mutable, RecursedCheck, Dirty, Pending } = Reflect.get(signals as object, "ReactiveFlags") as Record<
  "Mutable" | "RecursedCheck" | "Dirty" | "Pending",
  number
>;
const FRESH = Mutable;
const RUNNING = Mutable | RecursedCheck;
const DIRTY = Mutable | Dirty;

/** Past this many nested computations the stack is unwound, and they are taken up again from the innermost. */
const MAX_NESTING = 100;
const UNWIND = Symbol("unwind");
const CHANGES_BEFORE_COLLECTION = 4;

/**
 * alien-signals keeps track of who read what, through the interface that it offers for building one's own signals. Its
 * ready-made `computed` would not do: it recurses along chains, gives a stale answer after an error, and forgets an
 * answer the moment its last reader does.
 */
export function createMemo(): Memo {
  const running: Cell[] = [];
  const unread = new Set<Cell>();
  let reader: Cell | undefined;
  let abandoned: Cell[] | undefined;
  let runs = 0;
  let changes = 0;

  const { link, unlink, propagate, checkDirty, shallowPropagate } = signals.createReactiveSystem({
    update: (cell) => update(cell as Cell),
    notify() {},
    unwatched: (cell) => void unread.add(cell as Cell),
  });

  function read(cell: Cell): unknown {
    if (cell.flags === RUNNING) throw new Error("A memoized answer depends on itself.");
    if (cell.flags !== FRESH) (running.length === 0 ? settleFromTop : settle)(cell);
    cell.lastRead = changes;
    if (reader) link(cell, reader, reader.run);
    else if (cell.isKeepable) cell.isKept = true;
    else unread.add(cell);
    if (cell.failure) throw cell.failure.error;
    return cell.value;
  }

  /** Brings a cell up to date from outside any computation, and takes up those abandoned for being nested too deeply. */
  function settleFromTop(wanted: Cell): void {
    const waiting = [wanted];
    for (let cell = waiting.at(-1); cell; cell = waiting.at(-1)) {
      try {
        if (cell.flags === RUNNING) cell.flags = DIRTY;
        settle(cell);
        waiting.pop();
      } catch (error) {
        if (!abandoned) throw error;
        waiting.push(...abandoned);
        abandoned = undefined;
      }
    }
  }

  function settle(cell: Cell): void {
    const isStale =
      (cell.flags & DIRTY) === DIRTY || (cell.flags & Pending && cell.deps && checkDirty(cell.deps, cell));
    if (!isStale) cell.flags = FRESH;
    else if (update(cell) && cell.subs) shallowPropagate(cell.subs);
  }

  function update(cell: Cell): boolean {
    if (running.length >= MAX_NESTING) abandoned ??= [...running];
    if (abandoned) throw UNWIND;
    const outerReader = reader;
    let { value } = cell;
    let failure: Cell["failure"];
    cell.depsTail = undefined;
    cell.flags = RUNNING;
    cell.run = ++runs;
    reader = cell;
    running.push(cell);
    try {
      value = cell.compute(value);
    } catch (error) {
      failure = { error };
    }
    running.pop();
    reader = outerReader;
    if (abandoned) throw UNWIND;
    const hasChanged = value !== cell.value || failure !== cell.failure;
    cell.value = value;
    cell.failure = failure;
    cell.flags = FRESH;
    dropUnusedLinks(cell);
    return hasChanged;
  }

  function dropUnusedLinks(cell: Cell): void {
    for (let each = cell.depsTail ? cell.depsTail.nextDep : cell.deps; each; ) each = unlink(each, cell);
  }

  return {
    memoize<Key, Value>(compute: (key: Key, previous: Value | undefined) => Value) {
      const cells = new Map<Key, Cell>();
      return (key: Key): Value => {
        let cell = cells.get(key);
        if (!cell) {
          const computeKey = (previous: unknown): Value => compute(key, previous as Value | undefined);
          cell = createCell(computeKey, () => cells.delete(key), typeof key !== "object");
          cells.set(key, cell);
        }
        return read(cell) as Value;
      };
    },
    input<Value>(value: Value, forget?: () => void) {
      const cell = createCell((same) => same, forget, true);
      cell.value = value;
      cell.flags = FRESH;
      return {
        get: () => read(cell) as Value,
        peek: () => cell.value as Value,
        set(next: Value) {
          cell.value = next;
          if (!cell.subs) return;
          propagate(cell.subs, false);
          shallowPropagate(cell.subs);
        },
      };
    },
    growing<State>(create: () => State) {
      const cell = createCell(create, undefined, true);
      return <Value>(add: (state: State) => Value): Value => {
        const state = read(cell) as State;
        const outerReader = reader;
        reader = cell;
        try {
          return add(state);
        } finally {
          reader = outerReader;
        }
      };
    },
    collect() {
      changes += 1;
      for (const cell of unread) {
        const isWanted = cell.subs || cell.isKept || !cell.forget;
        if (!isWanted && changes - cell.lastRead <= CHANGES_BEFORE_COLLECTION) continue;
        unread.delete(cell);
        if (isWanted) continue;
        cell.depsTail = undefined;
        dropUnusedLinks(cell);
        cell.forget?.();
      }
    },
  };
}

function createCell(compute: Cell["compute"], forget: Cell["forget"], isKeepable: boolean): Cell {
  return {
    deps: undefined,
    depsTail: undefined,
    subs: undefined,
    subsTail: undefined,
    flags: DIRTY,
    compute,
    forget,
    isKeepable,
    value: undefined,
    failure: undefined,
    run: 0,
    lastRead: 0,
    isKept: false,
  };
}

/** The previous list if the new one is equal to it, so that what was built on it stays. */
export function keepList<Item>(
  previous: readonly Item[] | undefined,
  next: readonly Item[],
  isSame: (left: Item, right: Item) => boolean = Object.is,
): readonly Item[] {
  const isEqual =
    previous?.length === next.length && next.every((item, index) => isSame(previous[index] as Item, item));
  return isEqual ? previous : next;
}

/** The previous object if each of its fields is the very value that the new one has. */
export function keepObject<Value extends object>(previous: Value | undefined, next: Value): Value {
  return previous && haveSameFields(previous, next) ? previous : next;
}

export function haveSameFields<Value extends object>(left: Value, right: Value): boolean {
  for (const key in left) if (left[key] !== right[key]) return false;
  for (const key in right) if (left[key] !== right[key]) return false;
  return true;
}
