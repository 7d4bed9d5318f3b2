// Random statements and expressions, for the functions of a generated project.
import { BUILTINS } from "../../server/language/builtins";
import { showType } from "../../server/language/show";

export const WORDS = ["", "a", "b", "ab", "7", "a,b", "ba", "12"];

const RECORDS = {
  Row: { a: "String", b: "String", n: "Int" },
  Doc: { k: "String", inner: "Row", tags: "List<String>", opt: "Option<Int>" },
  Chain: { row: "Row", next: "Option<Chain>" },
  Rule: { pick: "Fn(Row) -> String" },
};
const PICKER = "Fn(Row) -> String";
export const DATA = [
  "String",
  "String",
  "Int",
  "Row",
  "Row",
  "Doc",
  "List<String>",
  "List<Row>",
  "Option<String>",
  "Shape",
];
const MORE = [
  "Bool",
  "Float",
  "Map<String, String>",
  "Map<String, Row>",
  "Result<Row, String>",
  "Chain",
  PICKER,
  "Rule",
];

/** Every pure builtin at each of some types, so that a new one is tried as soon as it is added. */
const PURE_BUILTINS = BUILTINS.filter(
  ({ capability, name }) => !capability && !/decode|json_get|assert|demo_/.test(name),
).flatMap(({ name, parameters, result }) =>
  ["String", "Row"].flatMap((item) => {
    const spell = (type) =>
      showType(type)
        .replace(/\bT\b/g, item)
        .replace(/\b[KL]\b/g, "String");
    const takes = parameters.map(({ type }) => spell(type));
    const isRepeated = item === "Row" && !takes.some((type) => type.includes("Row"));
    const isUnfit = (name === "list_sort" && item === "Row") || takes.includes("Fn(String) -> String");
    return isRepeated || isUnfit ? [] : { name, takes, gives: spell(result) };
  }),
);

export class Bodies {
  count = 0;
  functions = [];
  /** Of the function that is being written. */
  scope;

  constructor(random) {
    this.random = random;
  }

  pick = (choices) => choices[this.random(choices.length)];
  oneIn = (odds) => this.random(odds) === 0;
  fresh = (prefix) => `${prefix}${this.count++}`;
  anyType = () => this.pick(this.oneIn(3) ? MORE : DATA);
  times = (most, make) => Array.from({ length: this.random(most + 1) }, make);

  bind(type, value, isMutable = false, name = this.fresh("v")) {
    this.scope.locals.push({ name, type, isMutable });
    return `let ${isMutable ? "mut " : ""}${name}: ${type} = ${value}`;
  }

  source() {
    if (this.oneIn(8)) {
      const pointer = this.pick(["/k", "/inner/a", "/tags/0"]);
      return this.bind("String", `text_at(net_fetch("https://${this.fresh("h")}.test/"), "${pointer}")`);
    }
    const type = this.pick(["String", "Row", "Row", "List<Row>", "Doc", "Doc", "Result<Row, String>"]);
    return this.bind(type, this.answer(type, 1), this.oneIn(2));
  }

  /** A call of a source that gives the type, if there is one. */
  answer(type, depth) {
    const text = () => (this.oneIn(3) ? this.value("String", depth - 1) : '""');
    const url = () => `"https://${this.fresh("h")}.test/"${this.oneIn(4) ? ` ++ url_encode(${text()})` : ""}`;
    const model = () => `"${this.fresh("m")}"`;
    const json = () => (this.oneIn(2) ? `net_fetch(${url()})` : this.answer("String", depth));
    const choices = {
      String: [
        () => `net_fetch(${url()})`,
        () => `llm_call(${text()}, ${model()})`,
        () => `post("${this.fresh("h")}.test", ${text()})`,
        () => `fs_read(${this.path()})`,
        () => `fs_read(${this.path()})`,
        () => `match try_get(${url()}) { Ok(body) => body, Err(why) => why }`,
        () =>
          `match net_send(${url()}, "GET", "", {}) { Ok(reply) => ${this.pick(["reply.body", "int_to_string(reply.status)", "json_encode(reply.headers)"])}, _ => "" }`,
        ...this.scope.inputs.map(
          (name) => () => `step_input(${this.oneIn(3) ? `string_trim("${name}")` : `"${name}"`})`,
        ),
      ],
      Int: [() => `execute("${this.pick(["insert into t values (?)", "update t set a = b where n = ?"])}", ${text()})`],
      Row: [() => `judge(${text()}, ${model()})`, () => `list_get(${this.answer("List<Row>", depth)}, 0)`],
      "List<Row>": [
        () => 'select("select a, b, n from t")',
        () => 'select("select b as a, b, n from t")',
        () => `find("select * from t where a = ?", ${text()})`,
      ],
      "List<String>": [() => 'fs_list("store")'],
      Doc: [() => this.decoded("Doc", `json_decode(${json()})`)],
      "Result<Row, String>": [
        () =>
          this.typed(
            type,
            `json_get(${json()}, ${this.pick(['"/inner"', '"/inner"', 'string_trim("/inner")', '"/tags"'])})`,
          ),
      ],
    }[type];
    return choices && this.pick(choices)();
  }

  decoded(type, call) {
    const name = this.fresh("got");
    return `({ let ${name}: Result<${type}, String> = ${call}\nmatch ${name} { Ok(value) => value, _ => ${this.built(type, 0)} } })`;
  }

  path() {
    const computed = () => `"store/" ++ url_encode(${this.oneIn(2) ? '"a"' : this.value("String", 0)})`;
    return this.oneIn(4)
      ? computed()
      : this.pick(['"store/a"', '"store/a"', '"./store/b"', '"/work/store/a"', 'string_trim("store/a")', '"other/c"']);
  }

  /** A call that gets the text, as a String. */
  sink(text) {
    return this.pick([
      () => `llm_call(${text}, "${this.fresh("m")}")`,
      () => `llm_call(${text}, "${this.fresh("m")}")`,
      () => `post("${this.fresh("h")}.test", ${text})`,
      () => `post(if ${this.condition(0)} { "${this.fresh("h")}.test" } else { "${this.fresh("h")}.test" }, ${text})`,
      () => `(emit (${text}))`,
      () => `bool_to_string(fs_write(${this.path()}, ${text}))`,
      () => `json_encode(try_write(${this.path()}, ${text}))`,
      () => `int_to_string(execute("insert into t values (?)", ${text}))`,
    ])();
  }

  block(depth, last = () => "", local = undefined) {
    const { locals } = this.scope;
    const known = locals.length;
    if (local) locals.push(local);
    const lines = [...(depth > 0 ? this.times(2, () => this.statement(depth - 1)) : []), last()];
    locals.length = known;
    return `{\n${lines.join("\n")}\n}`;
  }

  /** A block that does something, so that its branch or its loop matters. */
  doing(depth, local) {
    return this.block(depth, () => this.effect(depth), local);
  }

  effect(depth) {
    const variables = this.scope.locals.filter(({ isMutable }) => isMutable);
    if (variables.length > 0 && !(this.scope.hasEffects && this.oneIn(3))) {
      const { name, type } = this.pick(variables);
      return `${name} = ${this.value(type, Math.min(depth, 2))}`;
    }
    if (!this.scope.hasEffects) return "";
    return this.oneIn(5)
      ? `let _ = emit (${this.value(this.pick(DATA), 1)})`
      : `let _ = ${this.sink(this.value("String", depth))}`;
  }

  condition(depth) {
    return `(${this.value("Bool", depth)})`;
  }

  statement(depth) {
    const { scope } = this;
    const inLoop = (write) => {
      const outer = scope.isInLoop;
      scope.isInLoop = true;
      const text = write();
      scope.isInLoop = outer;
      return text;
    };
    const jumps = [
      ...(scope.isInLoop ? ["break", "continue", "break"] : []),
      ...(scope.result
        ? [() => (scope.result === "Unit" ? "return ()" : `return ${this.value(scope.result, 1)}`)]
        : []),
    ];
    if (depth > 1 && this.oneIn(5)) return this.subtlety();
    const kind = this.random(depth > 0 ? 10 : 6);
    if (kind < 3) {
      const type = this.anyType();
      return this.bind(type, this.value(type, this.oneIn(2) ? 0 : 2), kind > 0);
    }
    if (kind < 5 || (kind === 5 && jumps.length === 0)) return this.effect(1);
    if (kind === 5) {
      const jump = this.pick(jumps);
      return `if ${this.condition(1)} {\n${this.oneIn(2) ? this.effect(0) : ""}\n${typeof jump === "string" ? jump : jump()}\n}`;
    }
    const text = this.oneIn(2) ? `${this.bind("String", '""', true)}\n` : "";
    if (kind < 8) {
      const branches = [0, ...this.times(1, () => 0)].map(() => `if ${this.condition(1)} ${this.doing(depth - 1)}`);
      return text + [...branches, ...this.times(1, () => this.doing(depth - 1))].join(" else ");
    }
    const name = this.fresh("x");
    if (kind === 8) {
      const type = this.pick(["String", "Row"]);
      const list = this.oneIn(3) ? `[${this.built(type, 0)}, ${this.built(type, 0)}]` : this.value(`List<${type}>`, 1);
      return `${text}for ${name} in (${list}) ${inLoop(() => this.doing(depth, { name, type }))}`;
    }
    const condition = this.oneIn(2) ? `&& ${this.condition(1)}` : "";
    return `${text}let mut ${name} = 0\nwhile ${name} < 3 ${condition} {\n${name} = ${name} + 1\n${inLoop(() => this.doing(depth)).slice(1)}`;
  }

  /** Shapes in which one rule alone carries a flow, and which chance seldom puts together. */
  subtlety() {
    const { hasEffects, result } = this.scope;
    const [text, turn, other] = ["v", "x", "x"].map(this.fresh);
    const [condition, secret, row] = [this.condition(0), this.leaf("String"), this.leaf("Row")];
    const call = hasEffects ? `llm_call("", "${this.fresh("m")}")` : '""';
    const leaving = result && result !== "Unit" ? `return ${this.built(result, 0)}` : "return ()";
    const rows = `(if ${condition} { [${row}] } else { [${row}, ${row}] })`;
    const shapes = [
      `for ${turn} in [1, 2] {\n${text} = ${secret}\nif ${turn} == ${1 + this.random(2)} { ${this.pick(["break", "continue"])} }\n${text} = ""\n}`,
      `for ${turn} in [1, 2] { if ${condition} { ${leaving} } }`,
      `for ${turn} in [1, 2] {\n${text} = ${text} ++ "a"\nif ${condition} { break }\n}`,
      `let mut ${turn} = 0\nwhile ({ ${turn} = ${turn} + 1\nlet _ = ${call}\n${turn} < 3 }) && ${condition} { let ${other} = 0 }`,
      `let mut ${turn} = 0\nwhile ({ ${turn} = ${turn} + 1\n${text} = ${text} ++ "a"\n${turn} < string_len(${secret}) % 3 }) { let ${other} = 0 }`,
      `let _ = ${condition} && ({ ${text} = "a"\ntrue })`,
      `${text} = list_get(list_concat(${rows}, [${this.built("Row", 0)}]), 1).a`,
      `${text} = list_get(list_sort_by([Row { a: "a", b: ${secret}, n: 0 }, Row { a: "b", b: "aa", n: 0 }], column_b), 0).a`,
      `${text} = json_encode(map_get({ "a": 1, "b": 2, "": 3 }, ${secret}))`,
      `${text} = int_to_string(map_len({ (${secret}): 1, "a": 2, "b": 3, "": 4 }))`,
      `${text} = either_word(${condition})`,
      `${text} = text_at(json_encode(${row}), "/${this.pick("ab")}")`,
      `${text} = json_encode(${this.decoded("Chain", `json_decode(json_encode(${this.leaf("Chain")}))`)})`,
      `${text} = json_encode(map_values({ (${secret}): 1, "aa": 2 }))`,
      `${text} = (if ${condition} { ${this.built(PICKER, 0)} } else { ${this.built(PICKER, 0)} })(${this.built("Row", 0)})`,
      `${text} = ${this.decoded("Brief", `json_get(json_encode(${this.leaf("Doc")}), "/inner")`)}.b`,
      `${text} = match ${this.typed("Result<Int, String>", `json_decode(json_encode(if ${condition} { Some(1) } else { None }))`)} { Ok(_) => "a", _ => "b" }`,
    ];
    if (hasEffects) {
      const [written, read] = [
        this.path(),
        this.oneIn(3) ? 'json_encode(fs_list("store"))' : `fs_read(${this.path()})`,
      ];
      shapes.push(
        `${text} = emit (${secret})`,
        `${text} = list_get(list_concat(select("select a, b, n from t"), [${this.built("Row", 0)}]), 1).a`,
        `let _ = fs_write(${written}, ${secret})\n${text} = ${read}`,
        `if ${condition} { let _ = fs_write(${written}, "") }\n${text} = ${this.oneIn(2) ? read : `json_encode(try_write(${written}, ""))`}`,
        `let _ = execute("update t set a = b where n = ?", "")\n${text} = list_get(select("select a, b, n from t"), 0).a`,
      );
    }
    const start = this.bind("String", '""', true, text);
    return `${start}\n${this.pick(shapes)}${hasEffects ? `\nlet _ = llm_call(${text}, "${this.fresh("m")}")` : ""}`;
  }

  /** No jump may stand in a value. */
  value(type, depth) {
    const { isInLoop } = this.scope;
    this.scope.isInLoop = false;
    const text = (depth > 0 && !this.oneIn(4) && this.compound(type, depth)) || this.leaf(type);
    this.scope.isInLoop = isInLoop;
    return text;
  }

  leaf(type) {
    const places = this.scope.locals.slice(-6).map(({ name, type: own }) => [name, own]);
    for (const [text, own] of places) {
      for (const [field, inner] of Object.entries(own === "Brief" ? { b: "String" } : (RECORDS[own] ?? {})))
        places.push([`${text}.${field}`, inner]);
    }
    const fitting = places.filter(([, own]) => own === type);
    if (fitting.length > 0 && !this.oneIn(6)) return this.pick(fitting)[0];
    if (type === "Bool") return `(string_len(${this.leaf("String")}) ${this.pick(["< 2", "% 2 == 0"])})`;
    return this.built(type, this.oneIn(3) ? 0 : 1);
  }

  /** A literal of the type. With no depth, its parts are literals too. */
  built(type, depth) {
    const part = (inner) => (depth > 0 ? this.value(inner, depth - 1) : this.built(inner, 0));
    const [, generic, inner] = /^(\w+)<(?:String, (?=.*\w>$)(?<=Map<String, ))?(.*?)(?:, String)?>$/.exec(type) ?? [];
    if (generic === "List") return `[${[part(inner), ...this.times(1, () => part(inner))].join(", ")}]`;
    if (generic === "Map")
      return `({ ${depth > 0 ? `(${part("String")})` : part("String")}: ${part(inner)}, "z": ${part(inner)} })`;
    if (generic === "Option")
      return this.oneIn(3) || (inner === "Chain" && depth === 0) ? this.typed(type, "None") : `Some(${part(inner)})`;
    if (generic === "Result") return this.typed(type, this.oneIn(5) ? `Err(${part("String")})` : `Ok(${part(inner)})`);
    if (RECORDS[type]) {
      const fields = Object.entries(RECORDS[type]);
      const isSpread = depth > 0 && this.oneIn(2);
      const given = (isSpread ? [this.pick(fields)] : fields).map(([name, field]) => `${name}: ${part(field)}`);
      const base = isSpread && this.scope.locals.findLast((local) => local.type === type)?.name;
      return `(${type} { ${isSpread ? `..${base || this.built(type, 0)}, ` : ""}${given.join(", ")} })`;
    }
    if (type === "Brief") return `(Brief { b: ${part("String")} })`;
    if (type === "Shape")
      return this.pick([
        () => "Shape::Dot",
        () => `Shape::Tag(${part("String")})`,
        () => `Shape::Box(${part("Row")})`,
      ])();
    if (type === PICKER) {
      const pickers = this.callable("String").filter(
        ({ takes, isRecursive }) => takes.join() === "Row" && !isRecursive,
      );
      return this.pick(["column_a", "column_b", ...pickers.flatMap(({ name }) => [name, name])]);
    }
    return {
      String: `"${this.pick(WORDS)}"`,
      Int: `${this.random(3)}`,
      Float: "1.5",
      Bool: this.pick(["true", "false"]),
    }[type];
  }

  typed(type, text) {
    const name = this.fresh("t");
    return `({ let ${name}: ${type} = ${text}\n${name} })`;
  }

  callable(type) {
    return this.functions.filter(({ gives, hasEffects }) => gives === type && (this.scope.hasEffects || !hasEffects));
  }

  compound(type, depth) {
    const inner = (wanted) => this.value(wanted, depth - 1);
    const builtins = PURE_BUILTINS.filter(({ gives }) => gives === type);
    const builtin = () => {
      const { name, takes } = this.pick(builtins);
      const given = takes.map((each) => (each === "Int" ? `(${inner("Int")}) % 2` : inner(each)));
      if (name === "list_get") given[0] = `list_concat(${given[0]}, [${this.built(type, 0)}, ${this.built(type, 0)}])`;
      if (name === "__builtin_guard") given[1] = `(${given[1]}) || true`;
      return `${name}(${given.join(", ")})`;
    };
    const call = ({ name, takes, isRecursive, fuel }) =>
      `${name}(${[...(isRecursive ? [fuel ?? `(${inner("Int")}) % 3`] : []), ...takes.map(inner)].join(", ")})`;
    const operators = {
      String: [
        () => `(${inner("String")} ++ ${inner("String")})`,
        () => `(${inner(PICKER)})(${inner("Row")})`,
        () =>
          `json_encode(${inner(this.pick([...DATA, "Map<String, String>", "Map<String, Row>", "Chain", "Bool", "Float"]))})`,
        () => `int_to_string(${inner("Int")})`,
      ],
      Int: [() => `(${inner("Int")} ${this.pick("+-*")} ${inner("Int")})`, () => `(-${`(${inner("Int")})`})`],
      Bool: [
        () => `(${inner("Bool")} ${this.pick(["&&", "||"])} ${inner("Bool")})`,
        () => `(${inner("Int")} < ${inner("Int")})`,
        () => `(!(${inner("Bool")}))`,
        () => ((compared) => `(${inner(compared)} == ${inner(compared)})`)(this.pick(DATA)),
      ],
      Row: [() => this.decoded("Row", `json_decode(json_encode(${inner("Row")}))`)],
      Doc: [
        () => this.decoded("Doc", `json_decode(${this.oneIn(2) ? inner("String") : `json_encode(${inner("Doc")})`})`),
      ],
    };
    const choices = [
      ...(builtins.length > 0 ? [builtin, builtin, builtin] : []),
      ...(operators[type] ?? []),
      ...this.callable(type).flatMap((each) => Array(4).fill(() => call(each))),
      () => this.built(type, depth),
      () => this.scope.hasEffects && this.answer(type, depth),
      () => `(if ${this.condition(depth - 1)} ${this.block(depth - 1, () => inner(type))} else { ${inner(type)} })`,
      () => this.match(type, depth),
      () => this.match(type, depth),
    ];
    return this.pick(choices)();
  }

  match(type, depth) {
    const cases = {
      "Option<String>": [['Some("a")'], ["Some(_)", "String"], ["None"]],
      "Option<Int>": [["Some(_)", "Int"], ["None"]],
      "Option<Row>": [["Some(_)", "Row"], ["None"]],
      "Option<Chain>": [["Some(_)", "Chain"], ["None"]],
      "Result<Row, String>": [
        ["Ok(_)", "Row"],
        ["Err(_)", "String"],
      ],
      "Result<Int, String>": [
        ["Ok(_)", "Int"],
        ["Err(_)", "String"],
      ],
      Shape: [["Dot"], ["Tag(_)", "String"], ["Shape::Box(_)", "Row"]],
      String: [['"a"'], ['"b"'], ["_", "String"]],
    };
    const held = this.scope.locals.map((local) => local.type).filter((each) => each !== "String" && cases[each]);
    const subject = this.pick([...Object.keys(cases), ...held, ...held, ...held]);
    const value = this.value(subject, depth);
    const arms = cases[subject].map(([pattern, bound]) => {
      const local = bound && { name: this.fresh("b"), type: bound };
      return `${local ? pattern.replace("_", local.name) : pattern} => ${this.block(0, () => this.value(type, depth - 1), local)}`;
    });
    return `(match (${value}) {\n${arms.join(",\n")}\n})`;
  }
}
