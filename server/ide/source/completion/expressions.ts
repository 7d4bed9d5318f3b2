import type { Node } from "../../../../grammar/walk";
import { BUILTIN_PREFIX, type Builtin, builtinsIn, spellingOf } from "../../../language/builtins";
import { isTestFile, touches } from "../../../language/location";
import type { Local, Referent, Signature } from "../../../language/module";
import { showNeeds, showSignature, showType } from "../../../language/show";
import { type DeclaredType, sameDeclaration, type Type, UNKNOWN } from "../../../language/types";
import { type Candidate, type CompletionRequest, documentationOf, type FunctionCursor, placeholder } from "./candidate";
import { expectedFirst, expectedType, type TypedCandidate } from "./expected-type";
import { EXPRESSION_SNIPPETS, plainKeywords, STATEMENT_SNIPPETS, snippetCandidates } from "./keywords";
import { constructorsOf, variantsOf } from "./members";

/** A literal with more fields than this is quicker to fill from the list of missing ones. */
const MOST_FIELDS_INSERTED = 12;

/** Nearest first: variables, functions, types, builtins, keywords. Of the user's names, and of the builtins, what has the expected type leads. */
export function expressions(request: CompletionRequest, at: FunctionCursor): Candidate[] {
  const [parent, node] = at.path.slice(-2);
  const locals = visibleLocals(at);
  if (node?.kind === "assignment") {
    return locals.filter(({ isMutable }) => isMutable).map((local) => variable(request, at, local).candidate);
  }
  const hidden = new Set(locals.map(({ name }) => name.text));
  const functions = [...at.module.scope.functions.values()].filter(({ name }) => !hidden.has(name));
  if (parent?.kind === "spawn") {
    return functions
      .filter(({ parameters }) => parameters.length === 0)
      .map((each) => callable(request, at, each, each.name));
  }

  const { shortlist } = request;
  const expected = expectedType(at);
  const own = constructorsOf(request, expected ?? { kind: "unit" });
  const ownLabels = new Set(own.map(({ label }) => label));
  const keywords = [
    ...constructorsOf(request, UNKNOWN).filter(({ label }) => !ownLabels.has(label)),
    ...keywordsAt(at),
    ...snippetCandidates(request, [...(parent?.kind === "block" ? STATEMENT_SNIPPETS : []), ...EXPRESSION_SNIPPETS]),
  ];
  const candidates: TypedCandidate[] = [
    ...shortlist.of(locals, ({ name }) => name.text).map((local) => variable(request, at, local)),
    ...[...own, ...expectedVariants(request, at, expected)].map((candidate) => ({ candidate, type: expected })),
    ...shortlist
      .of(functions, ({ name }) => name)
      .map((signature) => functionCandidate(request, at, signature, expected)),
    ...shortlist
      .of([...at.module.scope.types.values()], ({ name }) => name)
      .map((type) => typeCandidate(request, at, type)),
  ];
  return [
    ...expectedFirst(candidates, expected),
    ...expectedFirst(builtins(request, at, hidden), expected),
    ...keywords,
  ];
}

/** The latest declaration first, without those that it shadows. */
function visibleLocals({ checked, path, cursor }: FunctionCursor): Local[] {
  const isInPostcondition = path[1]?.kind === "ensures";
  const byName = new Map<string, Local>();
  for (const local of checked.locals.toReversed()) {
    const isVisible = touches(local.visible, cursor) && (local.origin !== "result" || isInPostcondition);
    if (isVisible && !byName.has(local.name.text)) byName.set(local.name.text, local);
  }
  return [...byName.values()];
}

function variable(request: CompletionRequest, at: FunctionCursor, local: Local): TypedCandidate {
  const { name, type } = local;
  const documentation = documentationOf(request, at, local);
  return { candidate: { label: name.text, kind: "variable", detail: showType(type), documentation }, type };
}

function functionCandidate(
  request: CompletionRequest,
  at: FunctionCursor,
  signature: Signature,
  expected: Type | undefined,
): TypedCandidate {
  const { name, parameters, result } = signature;
  const candidate = callable(request, at, signature, name);
  if (expected?.kind !== "function") return { candidate: withArguments(request, candidate, signature), type: result };
  return { candidate, type: { kind: "function", parameters: parameters.map(({ type }) => type), result } };
}

/** Builtins have their short names, unless the project is to stay portable or the user types the prefix. */
function builtins(request: CompletionRequest, at: FunctionCursor, hidden: ReadonlySet<string>): TypedCandidate[] {
  const portable = request.project.settingsFor(at.module.file).portable && !isTestFile(at.module.file);
  const isTaken = (name: string): boolean => hidden.has(name) || at.module.scope.functions.has(name);
  const spellsPrefix = request.typed.startsWith("_");
  return builtinsIn(at.module.file)
    .filter(({ referenceNames }) => !portable || referenceNames.length > 0)
    .flatMap((builtin) => {
      const usual = spellingOf(builtin, portable, isTaken);
      const aliases = builtin.names.filter((name) => name.startsWith(BUILTIN_PREFIX) === (portable || spellsPrefix));
      return [...new Set([usual, ...aliases])].flatMap((name) => {
        const short = name.replace(BUILTIN_PREFIX, "");
        const isRepeat = name !== usual && short === usual && !spellsPrefix;
        if (isRepeat || isTaken(name)) return [];
        const filterText = short === name || spellsPrefix ? undefined : short;
        const candidate = withArguments(request, { ...callable(request, at, builtin, name), filterText }, builtin);
        return [{ candidate, type: builtin.result }];
      });
    });
}

function callable(
  request: CompletionRequest,
  at: FunctionCursor,
  callee: Signature | Builtin,
  label: string,
): Candidate {
  const referent: Referent =
    "file" in callee ? { kind: "function", signature: callee } : { kind: "builtin", builtin: callee };
  return {
    label,
    kind: "function",
    detail: showSignature(callee, label),
    note: showNeeds(callee.declared),
    documentation: documentationOf(request, at, referent, label),
  };
}

function withArguments(
  { following }: CompletionRequest,
  candidate: Candidate,
  { name, parameters }: Signature | Builtin,
): Candidate {
  if (following === "(") return candidate;
  const slots = parameters.map((parameter, index) => placeholder(index + 1, parameter.name));
  if (name === "step_input") return { ...candidate, snippet: `${candidate.label}("$1")`, opens: "completions" };
  return {
    ...candidate,
    snippet: `${candidate.label}(${slots.join(", ")})`,
    opens: slots.length > 0 ? "signature" : undefined,
  };
}

function typeCandidate(request: CompletionRequest, at: FunctionCursor, type: DeclaredType): TypedCandidate {
  const documentation = documentationOf(request, at, { kind: "type", type });
  const candidate: Candidate = { label: type.name, kind: type.kind, documentation };
  if (type.kind === "enum" || request.following === "{") return { candidate, type };
  const fields = type.fields.map(({ name }, index) => `${name}: $${index + 1}`);
  const snippet = `${type.name} { ${fields.length > MOST_FIELDS_INSERTED ? "$1" : fields.join(", ")} }`;
  return { candidate: { ...candidate, snippet }, type };
}

function expectedVariants(request: CompletionRequest, at: FunctionCursor, expected: Type | undefined): Candidate[] {
  const inScope = expected?.kind === "enum" ? at.module.scope.types.get(expected.name) : undefined;
  if (expected?.kind !== "enum" || !inScope || !sameDeclaration(inScope, expected) || request.following === "::")
    return [];
  return variantsOf(request, at, expected, `${expected.name}::`);
}

function keywordsAt({ path }: FunctionCursor): Candidate[] {
  const [parent, node] = path.slice(-2);
  const words = ["if", "match", "emit", "spawn", "send", "receive"];
  if (parent?.kind !== "block" || !node) return plainKeywords(words);
  const before = parent.statements.findLast(({ start }) => start < node.start);
  return plainKeywords([
    ...(before && awaitsElse(before) ? ["else"] : []),
    ...["let", "return", "for", "while"],
    ...(mayJump(path) ? ["break", "continue"] : []),
    ...words,
  ]);
}

function awaitsElse(node: Node): boolean {
  if (node.kind === "let" || node.kind === "assignment" || node.kind === "return") {
    return node.value !== undefined && awaitsElse(node.value);
  }
  return node.kind === "if" && !node.otherwise;
}

/** A jump stands in a loop's body, or in `if` statements there. */
function mayJump(path: readonly Node[]): boolean {
  for (let index = path.length - 2; path[index]?.kind === "block"; index -= 2) {
    const owner = path[index - 1]?.kind;
    if (owner !== "if") return owner === "while" || owner === "for";
  }
  return false;
}
