import { parse } from "../../grammar/parse";

/**
 * Walks the syntax tree of a generated program, sharing nothing with the checker or the VM. Ints are bigints, and all is
 * copied. Gives the shown value or the error's message, and the lower bound of each `random_int`, which is its answer.
 */
export function evaluatePlainly(source) {
  const items = new Map(parse(source).items.map((item) => [item.name?.text, item]));
  const calls = [];
  try {
    return { text: show(new Evaluator(items, calls).call(items.get("main"), [])), calls };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { text: error.message, calls };
  }
}

class Failure extends Error {}

class Jump {
  constructor(kind, value) {
    this.kind = kind;
    this.value = value;
  }
}

function catching(kind, action) {
  try {
    return action();
  } catch (jump) {
    if (!(jump instanceof Jump) || jump.kind !== kind) throw jump;
    return jump.value;
  }
}

const bytes = (text) => Buffer.from(text);
const variant = (name, payload) => ({ variant: name, payload });
const option = (value) => (value === undefined ? variant("None") : variant("Some", value));
const sorted = (entries) => new Map([...new Map(entries)].sort(([a], [b]) => Buffer.compare(bytes(a), bytes(b))));

function show(value) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "number") {
    const digits = value.toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 21 });
    return Number.isInteger(value) ? `${digits}.0` : digits;
  }
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.map(show).join(", ")}]`;
  if (value instanceof Map) return `{${[...value].map(([key, item]) => `${show(key)}: ${show(item)}`).join(", ")}}`;
  if (value.kind === "function") return value.name.text;
  if (value.variant) return value.payload === undefined ? value.variant : `${value.variant}(${show(value.payload)})`;
  return `${value.record} { ${[...value.fields].map(([name, field]) => `${name}: ${show(field)}`).join(", ")} }`;
}

const OPERATIONS = { "+": "addition", "-": "subtraction", "*": "multiplication", "/": "division", "%": "remainder" };

function checked(value, operation) {
  if (typeof value !== "bigint" || BigInt.asIntN(64, value) === value) return value;
  throw new Failure(`integer overflow in ${operation}`);
}

export function operate(operator, left, right) {
  if (operator === "==" || operator === "!=") return (show(left) === show(right)) === (operator === "==");
  if ("<= >=".includes(operator)) {
    const [a, b] = typeof left === "string" ? [Buffer.compare(bytes(left), bytes(right)), 0] : [left, right];
    return { "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b }[operator];
  }
  if (typeof left === "string") return left + right;
  if (operator === "/" || operator === "%") {
    if (right === 0n) throw new Failure("division by zero");
    const quotient = checked(left / right, OPERATIONS[operator]);
    return operator === "/" ? quotient : left % right;
  }
  return checked({ "+": left + right, "-": left - right, "*": left * right }[operator], OPERATIONS[operator]);
}

const BUILTINS = {
  list_len: (list) => BigInt(list.length),
  list_get: (list, index) => list[index],
  list_push: (list, item) => [...list, item],
  list_head: (list) => option(list[0]),
  list_tail: (list) => list.slice(1),
  list_reverse: (list) => list.toReversed(),
  list_concat: (first, second) => [...first, ...second],
  parse_int: (text) => (/^-?\d+$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? BigInt(text) : 0n),
  int_to_string: String,
  string_len: (text) => BigInt(bytes(text).length),
  str_contains: (text, part) => text.includes(part),
  string_ends_with: (text, part) => text.endsWith(part),
  string_to_upper: (text) => text.toUpperCase(),
  string_join: (parts, separator) => parts.join(separator),
  string_slice(text, start, end) {
    const slice = end < 0 || end > bytes(text).length ? "" : bytes(text).toString("utf8", Number(start), Number(end));
    return slice.includes("\ufffd") ? "" : slice;
  },
  map_get: (map, key) => option(map.get(key)),
  map_set: (map, key, value) => sorted([...map, [key, value]]),
  map_remove: (map, key) => sorted([...map].filter(([other]) => other !== key)),
  map_len: (map) => BigInt(map.size),
  map_keys: (map) => [...map.keys()],
  map_values: (map) => [...map.values()],
};

/** A generated program never uses a name twice, so one table serves all the scopes of a call. */
class Evaluator {
  locals = new Map();

  constructor(items, calls) {
    this.items = items;
    this.calls = calls;
  }

  call(item, values) {
    const frame = new Evaluator(this.items, this.calls);
    for (const [index, { name }] of item.parameters.entries()) frame.locals.set(name.text, values[index]);
    const result = catching("return", () => frame.evaluate(item.body));
    frame.locals.set("result", result);
    if (item.clauses.every(({ condition }) => frame.evaluate(condition))) return result;
    const counterexample = values.map(show).join(", ");
    throw new Failure(`"postcondition 1 failed in \`${item.name.text}\`" [counterexample: (${counterexample})]`);
  }

  evaluate(node) {
    const value = (inner) => inner && this.evaluate(inner);
    switch (node.kind) {
      case "int":
        return BigInt(node.value);
      case "none":
        return variant("None");
      case "reference":
        return this.locals.get(node.text) ?? this.items.get(node.text);
      case "wrap":
        return variant(node.wrapper, value(node.value));
      case "variant-literal":
        return variant(`${node.enumName.text}::${node.name.text}`, value(node.payload));
      case "list":
        return node.items.map(value);
      case "map":
        return sorted(node.entries.map((entry) => [value(entry.key), value(entry.value)]));
      case "record-literal": {
        const fields = new Map(
          value(node.base)?.fields ?? this.items.get(node.name.text).fields.map((f) => [f.name.text]),
        );
        for (const field of node.fields) fields.set(field.name.text, value(field.value));
        return { record: node.name.text, fields };
      }
      case "field":
        return value(node.record).fields.get(node.name.text);
      case "parenthesized":
        return value(node.inner);
      case "unary":
        return node.operator === "!" ? !value(node.operand) : checked(-value(node.operand), "negation");
      case "chain":
        return node.links.reduce((left, { operator, operand }) => {
          if (operator === "&&") return left && value(operand);
          return operator === "||" ? left || value(operand) : operate(operator, left, value(operand));
        }, value(node.first));
      case "call":
        return this.apply(node.callee, node.arguments.map(value));
      case "if":
        return value(node.branches.find(({ condition }) => value(condition))?.body ?? node.otherwise);
      case "match": {
        const subject = value(node.subject);
        return value(node.arms.find(({ pattern }) => this.fits(pattern, subject)).body);
      }
      case "block":
        return node.statements.map(value).at(-1);
      case "let":
      case "assignment":
        return this.locals.set((node.name ?? node.target).text, value(node.value));
      case "return":
      case "break":
      case "continue":
        throw new Jump(node.kind, value(node.value));
      case "while":
        return catching("break", () => {
          while (value(node.condition)) catching("continue", () => value(node.body));
        });
      case "for":
        return catching("break", () => {
          for (const item of value(node.list)) {
            this.locals.set(node.name.text, item);
            catching("continue", () => value(node.body));
          }
        });
      default:
        return node.value;
    }
  }

  apply(callee, values) {
    if (callee.text === "random_int") {
      this.calls.push(String(values[0]));
      return values[0];
    }
    const builtin = BUILTINS[callee.text?.replace("__builtin_", "")];
    return builtin ? builtin(...values) : this.call(this.evaluate(callee), values);
  }

  fits(pattern, value) {
    if (pattern.kind === "binding") this.locals.set(pattern.text, value);
    if (pattern.kind === "binding" || pattern.kind === "wildcard") return true;
    if (pattern.kind === "wrap-pattern")
      return value.variant === pattern.wrapper && this.fits(pattern.inner, value.payload);
    if (pattern.kind !== "variant-pattern") return operate("==", this.evaluate(pattern), value);
    return value.variant.endsWith(`::${pattern.name.text}`) && this.fits(pattern.payload, value.payload);
  }
}
