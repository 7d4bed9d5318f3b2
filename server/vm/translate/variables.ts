/** Past these counts, variables and arguments go in arrays, so that no frame outgrows the JavaScript stack. */
const MAX_VARIABLES = 500;
const MAX_ARGUMENTS = 100;

/** The arguments of a call as they are passed: one by one, or as a single array. */
export function passedArguments<Item, Packed>(
  items: readonly Item[],
  pack: (items: readonly Item[]) => Packed,
): readonly (Item | Packed)[] {
  return items.length <= MAX_ARGUMENTS ? items : [pack(items)];
}

/** The JavaScript variables of one function: its locals and the temporaries that hold operands. */
export class Variables {
  private readonly parameterCount: number;
  private readonly localCount: number;
  /**
   * Floats that a loop carries from turn to turn. V8 optimizes a long loop while it runs, and then boxes such a variable
   * anew at every turn. It changes an object's field in place.
   */
  private readonly cells: ReadonlySet<number>;
  private readonly free: string[] = [];
  private temporaryCount = 0;

  constructor(parameterCount: number, localCount: number, carriedFloats: readonly number[]) {
    this.cells = new Set(carriedFloats.filter((local) => local >= parameterCount && local < MAX_VARIABLES));
    this.parameterCount = parameterCount;
    this.localCount = localCount;
  }

  get parameters(): readonly string[] {
    return passedArguments(this.locals(this.parameterCount), () => "p");
  }

  /** What a `var` must declare. */
  get declarations(): string[] {
    // A cell starts with a fraction, so that V8 makes its field one for Floats.
    const declaration = (_: unknown, index: number): string =>
      `v${index}${this.cells.has(index) ? "={float:0.5}" : ""}`;
    const locals = Array.from({ length: Math.min(this.localCount, MAX_VARIABLES) }, declaration).slice(
      this.parameterCount,
    );
    const temporaries = Array.from({ length: Math.min(this.temporaryCount, MAX_VARIABLES) }, (_, index) => `t${index}`);
    const overflows = Math.max(this.localCount, this.temporaryCount) > MAX_VARIABLES;
    return [...locals, ...temporaries, ...(overflows ? ["v=[]", "t=[]"] : [])];
  }

  local(index: number): string {
    if (index < this.parameterCount && this.parameterCount > MAX_ARGUMENTS) return `p[${index}]`;
    return numbered("v", index) + (this.cells.has(index) ? ".float" : "");
  }

  /** The first ones. */
  locals(count: number): string[] {
    return Array.from({ length: count }, (_, index) => this.local(index));
  }

  takeTemporary(): string {
    return this.free.pop() ?? numbered("t", this.temporaryCount++);
  }

  release(temporaries: readonly string[]): void {
    for (const temporary of temporaries) this.free.push(temporary);
  }
}

function numbered(prefix: string, index: number): string {
  return index < MAX_VARIABLES ? `${prefix}${index}` : `${prefix}[${index - MAX_VARIABLES}]`;
}

/** All that generated code does not spell out: strings, helpers, and the parts of the run that it may call. */
export class Constants {
  readonly values: unknown[] = [];
  private readonly indices = new Map<unknown, number>();

  get declarations(): string {
    const names = this.values.slice(0, MAX_VARIABLES).map((_, index) => `k${index}=all[${index}],`);
    return `var ${names.join("")}k=all.slice(${MAX_VARIABLES});`;
  }

  /** `key` stands for a value that is made anew each time. */
  nameOf(value: unknown, key = value): string {
    if (!this.indices.has(key)) this.indices.set(key, this.values.push(value) - 1);
    return numbered("k", this.indices.get(key) as number);
  }
}
