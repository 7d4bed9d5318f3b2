// Random well-typed workflows and programs over the whole language. They are small and have many sources, so that one
// flow seldom hides the loss of another.
import { Bodies, DATA } from "./bodies";

const ALL =
  "!{db.query, llm.call, net.fetch, fs.read, fs.write, ui.render, time.now, random, step.input, actor.spawn, actor.send}";

const TYPES = `type Row { a: String, b: String, n: Int }
type Doc { k: String, inner: Row, tags: List<String>, opt: Option<Int> }
type Brief { b: String }
type Chain { row: Row, next: Option<Chain> }
type Rule { pick: Fn(Row) -> String }
enum Shape { Dot, Tag(String), Box(Row) }`;

const LIBRARY = `${TYPES}
fn select(sql: String) -> List<Row> !{db.query} {}
fn find(sql: String, value: String) -> List<Row> !{db.query} {}
fn execute(sql: String, value: String) -> Int !{db.query} {}
fn judge(prompt: String, model: String) -> Row !{llm.call} {}
fn try_get(url: String) -> Result<String, String> !{net.fetch} {}
fn try_write(path: String, text: String) -> Result<Bool, String> !{fs.write} {}
fn post(host: String, body: String) -> String !{net.fetch} { net_request("https://" ++ host ++ "/", "POST", body) }
fn insist(holds: Bool) -> Int requires holds { 0 }
fn either_word(holds: Bool) -> String { if holds { return "a" } else { return "b" } }
fn text_at(text: String, pointer: String) -> String {
let got: Result<String, String> = json_get(text, pointer)
match got { Ok(found) => found, _ => "" }
}
fn column_a(row: Row) -> String { row.a }
fn column_b(row: Row) -> String { row.b }`;

/** mulberry32, as a function from a bound to a whole number below it. */
export function randomFrom(seed) {
  let state = seed;
  return (bound) => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return Math.floor((((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32) * bound);
  };
}

/** The files of a workflow, or of a lone `main.ax`. */
export function generate(seed) {
  return new Generator(randomFrom(seed)).project();
}

class Generator extends Bodies {
  project() {
    const files = { "libs/lib/src/core.ax": [LIBRARY, ...this.times(2, () => this.helper())].join("\n") };
    const shared = this.functions.length;
    const file = (parameters, result, inputs) => {
      this.functions.length = shared;
      const helpers = this.times(1, () => this.helper());
      return ['import "lib"', ...helpers, this.main(parameters, result, inputs)].join("\n");
    };
    if (this.oneIn(20)) return { ...files, "main.ax": this.mail() };
    if (this.oneIn(2)) return { ...files, "main.ax": file([], "Unit", []) };
    const steps = this.oneIn(2) ? [{ id: "hook", kind: "external_trigger" }] : [];
    const results = new Map(steps.map(({ id }) => [id, "Doc"]));
    for (let left = 2 + this.random(2); left > 0; left--) {
      const id = this.fresh("step");
      const isScore = left > 1 && this.oneIn(8);
      const result = isScore ? "Int" : this.pick([...DATA, "Result<Row, String>", "Chain"]);
      const parameters = [...results]
        .filter(() => !this.oneIn(3))
        .map(([name, type]) => ({ name, type: this.reading(name, type) }));
      files[`${id}.ax`] = file(parameters, result, [...results.keys()]);
      const retry = this.scope.isRetried ? { retry: { max_attempts: 2, on_transient: true } } : {};
      steps.push({ id, source: `${id}.ax`, capabilities: ALL.slice(2, -1).split(", "), ...retry });
      results.set(id, result);
      const confidence_gate = { source_step: id, calibration: "scores.json", alpha_permille: 500 };
      if (isScore) steps.push({ id: this.fresh("gate"), kind: "approval_gate", confidence_gate });
    }
    const examples = [1, 1, 1, 2].map((score) => ({ score, correct: score > 1 }));
    return { ...files, "workflow.json": { steps }, "scores.json": { version: 1, examples } };
  }

  /** The type with which a later step takes a result. */
  reading(name, type) {
    if (name === "hook") return this.pick(["Doc", "String"]);
    if (type === "Result<Row, String>") return this.pick([type, type, "Row"]);
    return type === "Row" ? this.pick(["Row", "Brief"]) : type;
  }

  enter(parameters, result, hasEffects, more = {}) {
    this.scope = { locals: [...parameters], result, hasEffects, inputs: [], isInLoop: false, ...more };
    return parameters.map(({ name, type }) => `${name}: ${type}`).join(", ");
  }

  helper() {
    const name = this.fresh("helper");
    const hasEffects = this.oneIn(2);
    const isPicker = this.oneIn(4);
    const takes = isPicker ? ["Row"] : [this.anyType(), ...this.times(1, this.anyType)];
    const gives = isPicker ? "String" : this.anyType();
    const isRecursive = !isPicker && this.oneIn(4);
    const parameters = takes.map((type) => ({ name: this.fresh("p"), type }));
    const list = this.enter(parameters, gives, hasEffects);
    const clause = this.oneIn(8) ? `requires (${this.value("Bool", 1)}) || true` : "";
    const stop = isRecursive ? `if fuel <= 0 { return ${this.value(gives, 1)} }` : "";
    const own = { name, takes, gives, hasEffects, isRecursive };
    if (isRecursive) this.functions.push({ ...own, fuel: "fuel - 1" });
    const body = [stop, ...this.times(2, () => this.statement(2)), this.value(gives, 2)].join("\n");
    if (isRecursive) this.functions.pop();
    this.scope.locals = parameters;
    const ensures =
      hasEffects && !isPicker && gives === "String" && this.oneIn(3) ? `ensures ${this.sink("result")} != "?"` : "";
    this.functions.push(own);
    return `fn ${name}(${isRecursive ? "fuel: Int, " : ""}${list}) -> ${gives} ${hasEffects ? ALL : ""} ${clause} ${ensures} {\n${body}\n}`;
  }

  main(parameters, result, inputs) {
    const workers = this.oneIn(4) ? [this.worker(), ...this.times(1, () => this.worker())] : [];
    const isRetried = result !== "Unit" && this.oneIn(30);
    const list = this.enter(parameters, result, true, { inputs, isRetried });
    const lines = [this.source(), ...this.times(1, () => this.source())];
    // The clock tells the attempt, so that only the first one fails.
    if (isRetried)
      lines.push(`let _ = net_fetch("https://${this.fresh("h")}.test/")`, `if time_now() == 0 { ${this.failure()} }`);
    lines.push(...this.times(3, () => this.statement(2)), ...this.actors(workers));
    lines.push(`let _ = ${this.sink(this.value("String", 2))}`, result === "Unit" ? "" : this.value(result, 2));
    return [...workers.map(({ text }) => text), `fn main(${list}) -> ${result} ${ALL} {\n${lines.join("\n")}\n}`].join(
      "\n",
    );
  }

  /** A program in which one thing alone decides what an actor receives. */
  mail() {
    this.enter([], "Unit", true);
    const [source, condition, secret] = [this.source(), this.condition(0), this.leaf("String")];
    const echo = () => `let got: String = receive\nlet _ = llm_call(got, "${this.fresh("m")}")`;
    const report = 'let got: Result<Row, String> = receive\nlet _ = llm_call(json_encode(got), "parent")';
    const [worker, main] = this.pick([
      [echo(), `${source}\nif ${condition} { send id "a" }\nsend id "b"`],
      [
        echo(),
        `${source}\nlet other = spawn worker2\nlet to = if ${condition} { id } else { other }\nsend to "a"\nsend id "b"\nsend other "b"`,
      ],
      [`${source}\nif ${condition} { let _skipped: String = receive }\n${echo()}`, 'send id "a"\nsend id "b"'],
      [`${source}\nlet _ = __builtin_guard(0, false, ${this.oneIn(2) ? secret : '""'})`, report],
      [`${source}\nlet told: Fn(String) -> String = receive\nlet _ = told(${secret})`, "send id tell"],
    ]);
    const tell = 'fn tell(text: String) -> String !{llm.call} { llm_call(text, "told") }';
    const items = { worker1: worker, worker2: echo(), main: `let id = spawn worker1\n${main}` };
    return [
      'import "lib"',
      tell,
      ...Object.entries(items).map(([name, body]) => `fn ${name}() ${ALL} {\n${body}\n}`),
    ].join("\n");
  }

  /** A statement that fails for some answers. */
  failure() {
    const condition = this.condition(1);
    return this.pick([
      () => `let _ = __builtin_guard(0, ${condition}, ${this.value("String", 1)})`,
      () => `let _ = 1 / (if ${condition} { 1 } else { 0 })`,
      () => `if ${condition} { let _ = list_get([1], 1) }`,
      () => `let _ = insist(${condition})`,
      () => `let _ = match (${this.leaf("String")}) { "a" => 1, "b" => 2, "ab" => 3, "" => 4 }`,
    ])();
  }

  /** One that `fails` always does so in the end, as its parent waits for that. */
  worker() {
    const [name, takes, fails] = [this.fresh("worker"), this.oneIn(4) ? undefined : this.anyType(), this.oneIn(3)];
    this.enter([], undefined, true);
    const lines = [];
    if (takes && this.oneIn(4)) lines.push(`if ${this.condition(1)} { let _skipped: ${takes} = receive }`);
    if (takes) lines.push(this.bind(takes, "receive"));
    if (this.oneIn(2)) lines.push(this.source());
    if (fails) lines.push(this.failure());
    lines.push(...this.times(1, () => this.statement(1)), `let _ = ${this.sink(this.value("String", 1))}`);
    if (fails) lines.push(`let _ = __builtin_guard(0, false, ${this.value("String", 1)})`);
    return { name, takes, fails, text: `fn ${name}() ${ALL} {\n${lines.join("\n")}\n}` };
  }

  actors(workers) {
    return workers.flatMap(({ name, takes, fails }) => {
      if (!takes && !fails) return [`if ${this.condition(1)} { let _ = spawn ${name} }`];
      const ids = fails || this.oneIn(2) ? [this.fresh("id")] : [this.fresh("id"), this.fresh("id")];
      const lines = ids.map((id) => `let ${id} = spawn ${name}`);
      const send = (target) => `send ${target} (${this.value(takes, 1)})`;
      if (this.oneIn(3)) lines.push(`let _ = emit ${ids[0]}`);
      if (takes && this.oneIn(2)) lines.push(`if ${this.condition(1)} { ${send(ids[0])} }`);
      if (takes && ids[1])
        lines.push(`let to${ids[0]} = if ${this.condition(1)} { ${ids[0]} } else { ${ids[1]} }`, send(`to${ids[0]}`));
      for (const id of takes ? [...ids, ...ids] : []) lines.push(send(id));
      return fails ? [...lines, this.bind("Result<Row, String>", "receive")] : lines;
    });
  }
}
