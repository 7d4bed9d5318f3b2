import fc from "fast-check";

/**
 * The source of a program that has no syntax, type or capability finding, and that ends, with a value or a run-time error.
 * Its one capability is `random`. Every name and string of its own has `zq` in it.
 */
export const programs = fc
  .noBias(fc.array(fc.nat(9999), { minLength: 0, maxLength: 1500, size: "max" }))
  .map((choices) => new Generator(choices).program());

const DECLARATIONS = `type Rzq { zqa: Int, zqb: String, zqc: List<Int> }
enum Ezq { Nzq, Izq(Int), Pzq(Rzq), Ozq(Option<Int>) }
fn zqnext(zqn: Int) -> Int { zqn + 1 }
fn zqhalf(zqn: Int) -> Int { zqn / 2 }
`;

const INTS = ["0", "1", "2", "3", "7", "(-1)", "(-5)", "100", "2147483647", "4294967296", "9007199254740993"];
const STRINGS = ['""', '"zq"', '"zq,é"', '" zq😀 "', '"zqｚ"', '"zq\\n\\"`"', '"12"'];

/** `<Type>` stands for an expression of that type. The first forms of each type, up to `null`, hold none. */
const FORMS = {
  Int: [
    ...INTS,
    null,
    ...["+", "-", "*", "+", "-"].map((operator) => `(<Int> ${operator} <Int>)`),
    ...["(<Int> + <Int> - <Int> * 3)", "((<Int> * 1103515245 + 12345) % 2147483648)", "(<Int> * <Int> % 97)"],
    ...["(<Int> / <Int>)", "(<Int> / 3)", "(<Int> % 10)", "(<Int> % -7)", "(-<Int>)"],
    ...["list_len(<Ints>)", "list_get(list_push(<Ints>, <Int>), 0)", "__builtin_string_len(<String>)"],
    ...["parse_int(<String>)", "__builtin_map_len(<Map>)", "(<Rzq>).zqa", "(<Fn>)(<Int>)"],
  ],
  Float: ["0.5", "2.0", "0.1", null, "(<Float> + <Float>)", "(<Float> * <Float>)", "(<Float> / 3.0)", "(-<Float>)"],
  Bool: [
    ...["true", "false", null, "(!<Bool>)", "(<Bool> && <Bool> && <Bool>)", "(<Bool> || <Bool>)"],
    ...["(<Int> < <Int>)", "(<Int> >= <Int>)", "(<Float> <= <Float>)", "(<String> < <String>)"],
    ...["Int", "String", "Ints", "Rzq", "Ezq", "Option", "Map"].map((type) => `(<${type}> == <${type}>)`),
    ...["(<Result> != <Result>)", "str_contains(<String>, <String>)", "__builtin_string_ends_with(<String>, <String>)"],
  ],
  String: [
    ...STRINGS,
    null,
    ...["(<String> ++ <String>)", "(<String> + <String>)", "__builtin_int_to_string(<Int>)", "(<Rzq>).zqb"],
    ...["__builtin_string_slice(<String>, 1, <Int>)", "__builtin_string_to_upper(<String>)"],
    "__builtin_string_join(__builtin_map_keys(<Map>), <String>)",
  ],
  Ints: [
    ...["[1, 2, 3]", "__builtin_list_tail([0])", null, "[<Int>, <Int>]", "list_push(<Ints>, <Int>)", "(<Rzq>).zqc"],
    ...["__builtin_list_tail(<Ints>)", "__builtin_list_reverse(<Ints>)", "__builtin_list_concat(<Ints>, <Ints>)"],
    "__builtin_map_values(<Map>)",
  ],
  Map: [
    ...['{"zq": 1}', null, '{"zqb": <Int>, "zqa": <Int>}'],
    ...["__builtin_map_set(<Map>, <String>, <Int>)", "__builtin_map_remove(<Map>, <String>)"],
  ],
  Option: ["Some(1)", "None", null, "Some(<Int>)", "__builtin_list_head(<Ints>)", "__builtin_map_get(<Map>, <String>)"],
  Result: ["Ok(0)", 'Err("zq")', null, "Ok(<Int>)", "Err(<String>)"],
  Rzq: [
    ...['Rzq { zqa: 1, zqb: "zq", zqc: [] }', null, "Rzq { zqa: <Int>, zqb: <String>, zqc: <Ints> }"],
    ...["Rzq { zqc: <Ints>, zqa: <Int>, zqb: <String> }", "Rzq { ..<Rzq>, zqa: <Int>, zqc: <Ints> }"],
  ],
  Ezq: ["(Ezq::Nzq)", null, "Ezq::Izq(<Int>)", "Ezq::Pzq(<Rzq>)", "Ezq::Ozq(<Option>)"],
  Fn: ["zqnext", "zqhalf", null, "zqnext"],
};

const TYPES = [...Object.keys(FORMS), "Int", "Int", "Int"];

const SPELLINGS = {
  Ints: "List<Int>",
  Map: "Map<String, Int>",
  Option: "Option<Int>",
  Result: "Result<Int, String>",
  Fn: "Fn(Int) -> Int",
};

/** Sets of patterns that cover a type, each once. `<Type>` binds a name. */
const ARMS = {
  Int: ["0", "-1", "9007199254740993", "<Int>"],
  String: ['"zq"', '""', "_"],
  Bool: ["false", "true"],
  Option: ["Some(1)", "Some(<Int>)", "None"],
  Result: ["Err(<String>)", "Ok(<Int>)"],
  Ezq: ["Ozq(Some(<Int>))", "Ezq::Pzq(<Rzq>)", "Izq(_)", "<Ezq>"],
};

const spell = (type) => SPELLINGS[type] ?? type;

/** Each choice picks one way to go on. Once they run out, the simplest is taken, so fewer choices give less program. */
class Generator {
  functions = [];
  locals = [];
  current = { result: "Int", isRandom: false };
  names = 0;
  used = 0;

  constructor(choices) {
    this.choices = choices;
  }

  below(count) {
    return (this.choices[this.used++] ?? 0) % count;
  }

  pick(options) {
    return options[this.below(options.length)];
  }

  program() {
    const helpers = Array.from({ length: this.below(3) }, () => this.function(`zqf${this.names++}`, this.below(3)));
    return [DECLARATIONS, ...helpers, this.function("main", 0)].join("\n");
  }

  function(name, parameterCount) {
    this.locals = [];
    const parameters = Array.from({ length: parameterCount }, () => this.pick(TYPES));
    const header = parameters.map((type) => `${this.declare(type)}: ${spell(type)}`).join(", ");
    const result = this.pick(TYPES);
    this.current = { name, parameters, result, isRandom: false };
    const contract = result === "Int" && this.below(4) === 1 ? "ensures result != 3 " : "";
    const body = this.block(result, 3, false);
    this.functions.push(this.current);
    return `fn ${name}(${header}) -> ${spell(result)} ${this.current.isRandom ? "!{random} " : ""}${contract}${body}\n`;
  }

  declare(type, isMutable = false) {
    const name = `zq${this.names++}`;
    this.locals.push({ name, type, isMutable });
    return name;
  }

  scoped(write) {
    const outer = this.locals.length;
    const text = write();
    this.locals.length = outer;
    return text;
  }

  block(type, depth, isInLoop) {
    return this.scoped(() => {
      const lines = Array.from({ length: this.below(depth * depth + 2) }, () => this.statement(depth, isInLoop));
      return ["{", ...lines, ...(type ? [this.expression(type, depth)] : ["let _ = 0"]), "}"].join("\n");
    });
  }

  statement(depth, isInLoop) {
    const inner = Math.max(depth - 1, 0);
    const mutable = this.locals.filter(({ isMutable }) => isMutable);
    const kind = this.below(depth > 0 ? 11 : 6);
    if (kind >= 3 && kind <= 5 && mutable.length > 0) {
      const { name, type } = this.pick(mutable);
      return `${name} = ${this.expression(type, depth)}`;
    }
    if (kind <= 5) {
      const type = this.pick(TYPES);
      const value = this.expression(type, depth);
      return `let mut ${this.declare(type, true)}${kind % 2 ? `: ${spell(type)}` : ""} = ${value}`;
    }
    if (kind === 6) {
      const list = this.expression("Ints", inner);
      return this.scoped(() => `for ${this.declare("Int")} in (${list}) ${this.block(undefined, inner, true)}`);
    }
    if (kind === 7) {
      const turn = this.declare("Int");
      const body = this.block(undefined, inner, true).slice(1);
      return `let mut ${turn} = 0\nwhile ${turn} < 3 {\n${turn} = ${turn} + 1${body}`;
    }
    const condition = this.expression("Bool", inner);
    if (kind === 8) return `if ${condition} ${this.block(this.pick(TYPES), inner, isInLoop)}`;
    if (isInLoop) return `if ${condition} { ${this.pick(["break", "continue"])} }`;
    return `if ${condition} { return ${this.expression(this.current.result, inner)} }`;
  }

  expression(type, depth) {
    const forms = FORMS[type];
    const kind = this.below(depth > 0 ? 14 : 3);
    const inner = (part) => this.expression(part, depth - 1);
    const locals = this.locals.filter((local) => local.type === type);
    const callees = this.functions.filter(({ result }) => result === type);
    if (kind >= 1 && kind <= 2 && locals.length > 0) return this.pick(locals).name;
    if (kind <= 2) return this.pick(forms.slice(0, forms.indexOf(null)));
    if (kind === 3) return `(${this.block(type, depth - 1, false)})`;
    if (kind === 4) return `(${this.match(type, depth - 1)})`;
    if (kind === 5) {
      const branch = () => `if ${inner("Bool")} { (${inner(type)}) } else `;
      return `(${Array.from({ length: 1 + this.below(2) }, branch).join("")}{ (${inner(type)}) })`;
    }
    if (kind === 6 && type === "Int") {
      this.current.isRandom = true;
      return `random_int(${inner("Int")}, 6)`;
    }
    if (kind <= 8 && callees.length > 0) {
      const { name, parameters, isRandom } = this.pick(callees);
      this.current.isRandom ||= isRandom;
      return `${name}(${parameters.map(inner).join(", ")})`;
    }
    return this.pick(forms.slice(forms.indexOf(null) + 1)).replace(/<(\w+)>/g, (_, part) => inner(part));
  }

  match(type, depth) {
    const subjectType = this.pick(Object.keys(ARMS));
    const name = `zq${this.names++}`;
    const subject = `let ${name}: ${spell(subjectType)} = ${this.expression(subjectType, depth)}`;
    const arm = (pattern) =>
      this.scoped(
        () => `${pattern.replace(/<(\w+)>/, (_, part) => this.declare(part))} => ${this.expression(type, depth)},`,
      );
    return ["{", subject, `match ${name} {`, ...ARMS[subjectType].map(arm), "}", "}"].join("\n");
  }
}
