// Mistakes that would let a test pass whatever the code does. Such a test fails without being run.
import { type Expression, type Statement, withoutParentheses } from "../../../grammar/ast";
import { type CheckedFunction, locate, locateName, type Module } from "../../language/module";
import { showType } from "../../language/show";
import type { Type } from "../../language/types";
import type { Failure } from "../reporter";

const TEST_PREFIX = "test_";
/** How other languages name their tests. */
const FOREIGN_NAME = /^(?:[Tt]ests?|TEST)(?![a-z])|_test$/;

/** Whether the function is a test, or is taken for a misnamed one, which would otherwise never run. */
export function isMeantAsTest(module: Module, { signature }: CheckedFunction): boolean {
  const { name, result } = signature;
  if (name.startsWith(TEST_PREFIX)) return true;
  if (!FOREIGN_NAME.test(name) || !(result.kind === "unit" || isVerdict(result))) return false;
  return !module.functions.some(({ uses }) => uses.some((use) => "callee" in use && use.callee.name === name));
}

export function flawOf(module: Module, checked: CheckedFunction): Failure | undefined {
  const { item, signature } = checked;
  if (!signature.name.startsWith(TEST_PREFIX)) {
    const message = `Nothing calls \`${signature.name}\`, and it is no test.\nStart its name with \`${TEST_PREFIX}\`, or remove it.`;
    return { kind: "TestFailed", message, location: locateName({ module, checked }) };
  }
  const dropped = item.body && droppedIn(item.body, signature.result.kind === "unit" ? "last" : "used");
  for (const { value, isLast } of dropped ?? []) {
    const type = checked.typeOf(value);
    if (!isVerdict(type) || isCalledForEffect(checked, value, isLast)) continue;
    const check = isLast ? `Declare the test with \`-> ${showType(type)}\`` : "Check it with `assert` or `assert_eq`";
    const message = `The test drops this \`${showType(type)}\`, so it would pass whatever that is.\n${check}, or drop it on purpose with \`let _ =\`.`;
    return { kind: "TestFailed", message, location: locate(module, item, value) };
  }
  return undefined;
}

function isVerdict({ kind }: Type): boolean {
  return kind === "bool" || kind === "result";
}

/** A test may well set things up with a call whose result it ignores. But it ends with the function that it is about. */
function isCalledForEffect({ uses }: CheckedFunction, value: Expression, isLast: boolean): boolean {
  const use = uses.find((each) => "call" in each && each.call === value);
  return use !== undefined && use.needs !== 0 && (use.kind === "builtin" || !isLast);
}

/** What becomes of a statement's value: the test gives it, or drops it at its end or before. */
type Fate = "used" | "last" | "earlier";

function* droppedIn(statement: Statement, fate: Fate): Generator<{ value: Expression; isLast: boolean }> {
  switch (statement.kind) {
    case "block":
      for (const each of statement.statements)
        yield* droppedIn(each, each === statement.statements.at(-1) ? fate : "earlier");
      return;
    case "if":
      for (const { body } of statement.branches) yield* droppedIn(body, fate);
      if (statement.otherwise) yield* droppedIn(statement.otherwise, fate);
      return;
    case "match":
      for (const { body } of statement.arms) yield* droppedIn(body, fate);
      return;
    case "while":
    case "for":
      return yield* droppedIn(statement.body, "earlier");
    case "let":
    case "assignment":
    case "return":
    case "break":
    case "continue":
      return;
    default:
      if (fate !== "used") yield { value: withoutParentheses(statement), isLast: fate === "last" };
  }
}
