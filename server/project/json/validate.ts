import type { Node } from "jsonc-parser";
import { didYouMean, type Explanation } from "../../../grammar/explanation";
import { closestName } from "../../language/suggest";
import { quotedList } from "../../protocol/text";
import type { FileProblem, JsonDocument, JsonText, MeaningfulName, ProblemKind } from "./document";
import { propertyText, removeMember, replaceNode, setProperty } from "./edits";
import { anchorOf, itemsOf, nameAt, type Property, propertiesOf, propertyOf, writtenText } from "./nodes";
import { type Format, type PlainShape, plainShape, type RecordShape, type Shape, type StringShape } from "./shape";

type Path = readonly (string | number)[];

/** Editors read this key to find a JSON Schema, so any of our files may have it at the top. */
export const SCHEMA_KEY = "$schema";

const ANYTHING: Shape = { type: "any" };
const LARGEST_INTEGER = 2n ** 64n - 1n;
const MAX_VALUES_LISTED = 10;
/** A file with more faults than this is of some other format, and the rest would only cost time. */
const MAX_PROBLEMS = 1000;

const TYPES: Readonly<Record<Exclude<PlainShape["type"], "any">, readonly [Node["type"], string]>> = {
  string: ["string", "a string"],
  integer: ["number", "a whole number"],
  boolean: ["boolean", "`true` or `false`"],
  array: ["array", "an array"],
  record: ["object", "an object"],
  map: ["object", "an object"],
};

/** Holds a tree against its format. */
export function validate(
  json: JsonText,
  tree: Node | undefined,
  format: Format,
): Pick<JsonDocument, "names" | "problems" | "omissions"> {
  const names: MeaningfulName[] = [];
  const problems: FileProblem[] = [];
  const omissions: { object: Node; key: string }[] = [];
  const counts = { error: 0, warning: 0 };

  function report(
    kind: ProblemKind,
    node: Node,
    path: Path,
    explanation: Explanation,
    more?: Partial<FileProblem>,
  ): void {
    const severity = more?.severity ?? "error";
    if (++counts[severity] > MAX_PROBLEMS) return;
    problems.push({ kind, severity, location: anchorOf(json, node), ...explanation, path, ...more });
  }

  function subject(path: Path): string {
    const last = path.at(-1);
    if (last === undefined) return `A ${format.title}`;
    return typeof last === "string"
      ? `\`${last}\``
      : `An item of \`${path.findLast((part) => typeof part === "string")}\``;
  }

  function check(node: Node, expected: Shape, path: Path): void {
    const shape = plainShape(expected, node);
    if (shape.type !== "any" && TYPES[shape.type][0] !== node.type) {
      const fitsAsItem = shape.type === "array" && shape.items.type === "string" && node.type === "string";
      const fix = fitsAsItem
        ? { title: "Put it in an array", edits: [replaceNode(json, node, [node.value])] }
        : undefined;
      const found = node.type === "null" ? "`null`" : `${/^[ao]/.test(node.type) ? "an" : "a"} ${node.type}`;
      const wanted = (expected.type === "choice" && expected.expected) || TYPES[shape.type][1];
      report("wrong-type", node, path, { fact: `${subject(path)} must be ${wanted}, not ${found}.` }, { fix });
    } else if (shape.type === "string") {
      checkString(node, shape, path, subject);
    } else if (shape.type === "integer") {
      checkInteger(node, shape.least, shape.most, path);
    } else if (node.children) {
      checkContainer(node, shape, path);
    }
  }

  function checkContainer(node: Node, shape: PlainShape, path: Path): void {
    if ("isNonEmpty" in shape && shape.isNonEmpty && node.children?.length === 0) {
      report("empty", node, path, { fact: `${subject(path)} is empty, but needs at least one entry.` });
    }
    if (shape.type === "array" && shape.length !== undefined && itemsOf(node).length !== shape.length) {
      report("wrong-type", node, path, { fact: `${subject(path)} must have exactly ${shape.length} entries.` });
    }
    itemsOf(node).forEach((item, index) => {
      check(item, shape.type === "array" ? shape.items : ANYTHING, [...path, index]);
    });
    if (node.type === "object") checkObject(node, shape, path);
  }

  function checkObject(node: Node, shape: PlainShape, path: Path): void {
    const firstKeys = new Map<string, Node>();
    for (const property of propertiesOf(node)) {
      const { key, value } = property;
      const inner = [...path, key.value];
      const first = firstKeys.get(key.value);
      if (first) {
        const related = [{ location: anchorOf(json, first), message: "It is first given here." }];
        report(
          "duplicate-key",
          key,
          inner,
          { fact: `The key \`${key.value}\` is given twice.`, wayOut: "Remove or rename one." },
          {
            related,
          },
        );
        continue;
      }
      firstKeys.set(key.value, key);
      if (key.value === SCHEMA_KEY && path.length === 0) continue;
      if (shape.type === "record") {
        checkField(node, property, shape, inner);
      } else {
        if (shape.type === "map") checkString(key, shape.keys, inner, () => `A key of ${subject(path)}`);
        if (value) check(value, shape.type === "map" ? shape.values : ANYTHING, inner);
      }
    }
    if (shape.type !== "record") return;
    for (const [key, { required, usualValue }] of shape.fields) {
      if (!required || firstKeys.has(key)) continue;
      if (required === "reference") {
        omissions.push({ object: node, key });
        continue;
      }
      // A misspelling of it is reported as that.
      if ([...firstKeys.keys()].some((each) => !shape.fields.has(each) && keyMeantBy(each, shape) === key)) continue;
      const fix =
        usualValue === undefined
          ? undefined
          : { title: `Add \`${propertyText(key, usualValue)}\``, edits: [setProperty(json, node, key, usualValue)] };
      report("missing-key", node, [...path, key], { fact: `${subject(path)} needs the key \`${key}\`.` }, { fix });
    }
  }

  function checkField(object: Node, { key, value }: Property, shape: RecordShape, path: Path): void {
    const field = shape.fields.get(key.value);
    if (field) {
      if (value && !(field.isNullable && value.type === "null")) check(value, field.shape, path);
      return;
    }
    if (value) check(value, ANYTHING, path);
    if (shape.isOpen || counts.error > MAX_PROBLEMS) return;
    const elsewhere = shape.misplaced?.get(key.value);
    const meant = elsewhere ? undefined : keyMeantBy(key.value, shape);
    // Ignoring a key that was meant to count could drop an order, a gate or a limit.
    const severity = format.isStrict || meant || elsewhere ? "error" : "warning";
    if (counts[severity] > MAX_PROBLEMS) return;
    const fact = `The key \`${key.value}\` is unknown here${severity === "error" ? "" : ", and is ignored"}.`;
    if (meant && !propertyOf(object, meant)) {
      report("unknown-key", key, path, { fact, wayOut: didYouMean(meant) }, { fix: changeTo(json, key, meant) });
      return;
    }
    const wayOut = meant
      ? `Move its value into \`${meant}\`, or remove it.`
      : (elsewhere ?? `The keys here are ${quotedList([...shape.fields.keys()], "and")}.`);
    const fix = { title: `Remove \`${key.value}\``, edits: [removeMember(json, key)] };
    report("unknown-key", key, path, { fact, wayOut }, { severity, fix });
  }

  function checkString(node: Node, shape: StringShape, path: Path, subjectOf: (path: Path) => string): void {
    const { meaning, values, pattern } = shape;
    const text: string = node.value;
    if (meaning) names.push({ meaning, node, ...nameAt(json, node) });
    if (shape.isNonEmpty && text.trim() === "") {
      report("empty", node, path, { fact: `${subjectOf(path)} must not be empty.` });
    } else if (pattern && !pattern.test.test(text)) {
      report("bad-value", node, path, { fact: `${subjectOf(path)} must be ${pattern.expected}.` });
    } else if (values && !values.includes(text) && counts.error <= MAX_PROBLEMS) {
      const meant = values.find((value) => value.toLowerCase() === text.toLowerCase()) ?? closestName(text, values);
      const choices = values.length <= MAX_VALUES_LISTED ? `Write ${quotedList(values, "or")}.` : undefined;
      const severity = shape.isOtherValueHarmless ? "warning" : "error";
      report(
        "bad-value",
        node,
        path,
        { fact: `${subjectOf(path)} cannot be \`${text}\`.`, wayOut: didYouMean(meant) ?? choices },
        { severity, fix: meant ? changeTo(json, node, meant) : undefined },
      );
    }
  }

  function checkInteger(node: Node, least: number, most: number | undefined, path: Path): void {
    const written = writtenText(json, node);
    const range = most === undefined ? `of ${least} or more` : `from ${least} to ${most}`;
    const demand = `${subject(path)} must be a whole number ${range}`;
    if (!/^\d+$/.test(written)) report("wrong-type", node, path, { fact: `${demand}, in digits alone.` });
    else if (node.value < least || node.value > (most ?? Infinity))
      report("bad-value", node, path, { fact: `${demand}.` });
    else if (written.length > 20 || BigInt(written) > LARGEST_INTEGER) {
      report("wrong-type", node, path, { fact: `${subject(path)} is too large: it must fit in 64 bits.` });
    }
  }

  if (tree) check(tree, format.shape, []);
  return { names, problems, omissions };
}

function keyMeantBy(written: string, { fields }: RecordShape): string | undefined {
  const inSnakeCase = written.replace(/(?<=[a-z])(?=[A-Z])|[- ]/g, "_").toLowerCase();
  for (const [key, { mistakenNames }] of fields) if (mistakenNames?.includes(inSnakeCase)) return key;
  return closestName(written, fields.keys());
}

export function changeTo(json: JsonText, node: Node, text: string): NonNullable<FileProblem["fix"]> {
  return { title: `Change to \`${text}\``, edits: [replaceNode(json, node, text)] };
}
