import type { If, Item, Span, SyntaxExtension } from "../../../grammar/ast";
import { indexAtOrBefore } from "../../../grammar/lines";
import { type Node, walk } from "../../../grammar/walk";
import type { CheckedFunction, Module } from "../../language/module";
import { type Difference, differs, type Found, minor, type Repair, rejects, replacing } from "./difference";
import { isSound } from "./flat-program";

/** Puts into words what the parser noted. Escapes are left out: they are reported once a file. */
export function extensionsIn(item: Item): Difference[] {
  if (item.extensions.length === 0) return [];
  const outermostAt = new Map<number, Node>();
  const chains: Difference[] = [];
  const keywords = [item, ...item.extensions.filter(({ kind }) => kind === "else-if")];
  const starts = keywords.map(({ start }) => start);
  walk(item, (node) => {
    if (!outermostAt.has(node.start)) outermostAt.set(node.start, node);
    if (node.kind === "if" && node.branches.length > 1) chains.push(elseIfChain(node, keywords, starts));
  });
  return item.extensions.flatMap((each) => explain(item, each, outermostAt.get(each.start)) ?? []).concat(chains);
}

function explain(item: Item, at: SyntaxExtension, node: Node | undefined): Difference | undefined {
  switch (at.kind) {
    case "map-literal":
      return rejects(at, {
        fact: "The reference has no map literals, and no other way to make a Map.",
        wayOut: "Use a List of records.",
      });
    case "unit":
      return rejects(at, {
        fact: "The reference does not read `()`.",
        wayOut: "Write `{}` for the value, or `_` for the pattern.",
      });
    case "trailing-comma":
      return rejects(
        at,
        { fact: "The reference allows no comma at the end of this list." },
        replacing(at, "", "Remove the comma", true),
      );
    case "float-pattern":
      return rejects(at, { fact: "The reference has no Float patterns.", wayOut: "Compare with `==` in an `if`." });
    case "qualified-pattern":
      return rejects(
        at,
        { fact: "The reference takes no enum's name in a pattern.", wayOut: "Write the variant alone." },
        unqualify(at, node),
      );
    case "let-wildcard":
      return rejects(
        at,
        { fact: "The reference does not read `let _`.", wayOut: "Give the value a name." },
        nameWildcard(item, at),
      );
    case "least-int":
      return rejects(at, {
        fact: "The reference cannot read the least Int.",
        wayOut: "Write `-9223372036854775807 - 1`.",
      });
    case "keyword-in-capability":
      return rejects(
        at,
        { fact: "The reference takes no keyword in a capability's name.", wayOut: "Write `_` for the dot." },
        useAlias(item, at),
      );
    case "line-starts-statement":
      return differs(at, LINE_START, node && encloseInBraces(node));
    case "escaped-line-break":
      return rejects(at, { fact: "The reference rejects a string with a backslash at the end of a line." });
    case "crlf-in-string":
      return minor(at, {
        fact: "The reference keeps the CR of each line end in this string, where we read only the LF.",
      });
    case "else-if":
    case "string-escape":
      return undefined;
  }
}

const LINE_START = {
  fact: "This line starts a new statement, but the reference reads it as the rest of the line before: a subtraction or a call.",
  wayOut: "Put braces around it, or indent it if it does continue that line.",
};

/** `keywords` are all the `else if`s of the item, after a placeholder at its start. */
function elseIfChain(chain: If, keywords: readonly Span[], starts: readonly number[]): Difference {
  const firstBodyEnd = chain.branches[0]?.body.end ?? chain.start;
  const keywordsAfter = (end: number): Span => keywords[indexAtOrBefore(starts, end - 1) + 1] ?? chain;
  return rejects(
    keywordsAfter(firstBodyEnd),
    { fact: "The reference has no `else if`.", wayOut: "Write `else { if ... }`." },
    {
      title: "Nest each `if` in its `else`",
      // A long chain would come out nested too deeply.
      isSafe: chain.branches.length <= MOST_NESTED_BRANCHES,
      edits: () => [
        ...chain.branches.slice(0, -1).map(({ body }) => insertion(keywordsAfter(body.end).end - "if".length, "{ ")),
        insertion(chain.end, " }".repeat(chain.branches.length - 1)),
      ],
    },
  );
}

const MOST_NESTED_BRANCHES = 32;

/** Alone, a name in lower case would bind the value. And the reference may look the variant up in another enum. */
function unqualify(qualifier: Span, pattern: Node | undefined): Repair | undefined {
  const isCapitalized = pattern?.kind === "variant-pattern" && /^[A-Z]/.test(pattern.name?.text ?? "");
  return isCapitalized ? replacing(qualifier, "", "Remove the enum's name", false) : undefined;
}

function nameWildcard(item: Item, { start, end }: Span): Repair {
  return {
    title: "Give the value a name",
    isSafe: true,
    edits(textOf) {
      let name = "_unused";
      while (textOf(item).includes(name)) name += "_";
      return [{ start, end, text: name }];
    },
  };
}

function useAlias(item: Item, name: Span): Repair | undefined {
  const text = item.kind === "function" && item.annotation?.names.find(({ start }) => start === name.start)?.text;
  if (text !== "actor.spawn" && text !== "actor.send") return undefined;
  const alias = text.replace(".", "_");
  return replacing(name, alias, `Write \`${alias}\``, true);
}

/** Only offered, since the line may have been meant to continue. */
function encloseInBraces({ start, end }: Span): Repair {
  return {
    title: "Put braces around the statement",
    isSafe: false,
    edits: () => [insertion(start, "{ "), insertion(end, " }")],
  };
}

function insertion(offset: number, text: string): Span & { readonly text: string } {
  return { start: offset, end: offset, text };
}

const ESCAPE = {
  fact: 'The reference decodes no escapes: there `\\n` stays a backslash and an `n`, and `\\"` keeps its backslash.',
  cause: "That holds for every string in this file.",
};

/** Escapes are common, so a file gets one hint. Those in texts that never become a value are passed over. */
export function firstEscape(module: Module): Found[] {
  for (const checked of module.functionsWhere(hasEscape)) {
    const { item } = checked;
    const labels = labelsIn(checked);
    const string = item.extensions.find(({ kind, start }) => kind === "string-escape" && !labels.has(start));
    if (string && isSound(checked)) return [[item, minor(string, ESCAPE)]];
  }
  return [];
}

function hasEscape({ item }: CheckedFunction): boolean {
  return item.extensions.some(({ kind }) => kind === "string-escape");
}

/** Where the texts start that are only ever shown: an `intent`, and the label of a guard or of debug output. */
function labelsIn(checked: CheckedFunction): ReadonlySet<number | undefined> {
  const starts = new Set<number | undefined>();
  walk(checked.item, (node) => {
    const callee =
      node.kind === "call" && node.callee.kind === "reference" ? checked.referentOf(node.callee) : undefined;
    if (node.kind !== "call" || callee?.kind !== "builtin") return;
    const label = node.arguments[callee.builtin.parameters.findIndex(({ name }) => name === "label")];
    if (label?.kind === "string") starts.add(label.start);
  });
  for (const clause of checked.item.clauses) if (clause.kind === "intent") starts.add(clause.text.start);
  return starts;
}
