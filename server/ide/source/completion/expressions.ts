import type { Node } from "../../../../grammar/walk";
import { BUILTIN_PREFIX, BUILTINS, type Builtin, spellingOf } from "../../../language/builtins";
import { touches } from "../../../language/location";
import type { Local, Referent, Signature } from "../../../language/module";
import { showNeeds, showSignature, showType } from "../../../language/show";
import { type DeclaredType, sameDeclaration, type Type, UNKNOWN } from "../../../language/types";
import { plainKeywords } from "./declarations";
import { expectedFirst, expectedType, type TypedOffer } from "./expected-type";
import { constructorsOf, variantsOf } from "./members";
import { documentationOf, type Offer, placeholder, type Request, type Site } from "./offer";
import { EXPRESSION_SNIPPETS, STATEMENT_SNIPPETS, snippetOffers } from "./snippets";

/** A literal with more fields than this is quicker to fill from the list of missing ones. */
const MOST_FIELDS_INSERTED = 12;

/** Nearest first: variables, functions, types, builtins, keywords. Of the user's names, and of the builtins, what has the expected type leads. */
export function expressions(request: Request, site: Site): Offer[] {
  const [parent, node] = site.path.slice(-2);
  const locals = visibleLocals(site);
  if (node?.kind === "assignment") {
    return locals.filter(({ isMutable }) => isMutable).map((local) => variable(request, site, local).offer);
  }
  const hidden = new Set(locals.map(({ name }) => name.text));
  const functions = [...site.module.scope.functions.values()].filter(({ name }) => !hidden.has(name));
  if (parent?.kind === "spawn") {
    return functions
      .filter(({ parameters }) => parameters.length === 0)
      .map((each) => callable(request, site, each, each.name));
  }

  const { shortlist } = request;
  const expected = expectedType(site);
  const own = constructorsOf(request, expected ?? { kind: "unit" });
  const ownLabels = new Set(own.map(({ label }) => label));
  const keywords = [
    ...constructorsOf(request, UNKNOWN).filter(({ label }) => !ownLabels.has(label)),
    ...keywordsAt(site),
    ...snippetOffers(request, [...(parent?.kind === "block" ? STATEMENT_SNIPPETS : []), ...EXPRESSION_SNIPPETS]),
  ];
  const offers: TypedOffer[] = [
    ...shortlist.of(locals, ({ name }) => name.text).map((local) => variable(request, site, local)),
    ...[...own, ...expectedVariants(request, site, expected)].map((offer) => ({ offer, type: expected })),
    ...shortlist
      .of(functions, ({ name }) => name)
      .map((signature) => functionOffer(request, site, signature, expected)),
    ...shortlist
      .of([...site.module.scope.types.values()], ({ name }) => name)
      .map((type) => typeOffer(request, site, type)),
  ];
  return [...expectedFirst(offers, expected), ...expectedFirst(builtins(request, site, hidden), expected), ...keywords];
}

/** The latest declaration first, without those that it shadows. */
function visibleLocals({ checked, path, cursor }: Site): Local[] {
  const isInPostcondition = path[1]?.kind === "ensures";
  const byName = new Map<string, Local>();
  for (const local of checked.locals.toReversed()) {
    const isVisible = touches(local.visible, cursor) && (local.origin !== "result" || isInPostcondition);
    if (isVisible && !byName.has(local.name.text)) byName.set(local.name.text, local);
  }
  return [...byName.values()];
}

function variable(request: Request, site: Site, local: Local): TypedOffer {
  const { name, type } = local;
  const documentation = documentationOf(request, site, local);
  return { offer: { label: name.text, kind: "variable", detail: showType(type), documentation }, type };
}

function functionOffer(request: Request, site: Site, signature: Signature, expected: Type | undefined): TypedOffer {
  const { name, parameters, result } = signature;
  const offer = callable(request, site, signature, name);
  if (expected?.kind !== "function") return { offer: withArguments(request, offer, signature), type: result };
  return { offer, type: { kind: "function", parameters: parameters.map(({ type }) => type), result } };
}

/** Builtins have their short names, unless the project is to stay portable or the user types the prefix. */
function builtins(request: Request, site: Site, hidden: ReadonlySet<string>): TypedOffer[] {
  const { portable } = request.project.settingsFor(site.module.file);
  const isTaken = (name: string): boolean => hidden.has(name) || site.module.scope.functions.has(name);
  const spellsPrefix = request.typed.startsWith("_");
  return BUILTINS.filter(({ referenceNames }) => !portable || referenceNames.length > 0).flatMap((builtin) => {
    const usual = spellingOf(builtin, portable, isTaken);
    const aliases = builtin.names.filter((name) => name.startsWith(BUILTIN_PREFIX) === (portable || spellsPrefix));
    return [...new Set([usual, ...aliases])].flatMap((name) => {
      const short = name.replace(BUILTIN_PREFIX, "");
      const isRepeat = name !== usual && short === usual && !spellsPrefix;
      if (isRepeat || isTaken(name)) return [];
      const filterText = short === name || spellsPrefix ? undefined : short;
      const offer = withArguments(request, { ...callable(request, site, builtin, name), filterText }, builtin);
      return [{ offer, type: builtin.result }];
    });
  });
}

function callable(request: Request, site: Site, callee: Signature | Builtin, label: string): Offer {
  const referent: Referent =
    "file" in callee ? { kind: "function", signature: callee } : { kind: "builtin", builtin: callee };
  return {
    label,
    kind: "function",
    detail: showSignature(callee, label),
    note: showNeeds(callee.declared),
    documentation: documentationOf(request, site, referent, label),
  };
}

function withArguments({ following }: Request, offer: Offer, { name, parameters }: Signature | Builtin): Offer {
  if (following === "(") return offer;
  const slots = parameters.map((parameter, index) => placeholder(index + 1, parameter.name));
  if (name === "step_input") return { ...offer, snippet: `${offer.label}("$1")`, opens: "completions" };
  return {
    ...offer,
    snippet: `${offer.label}(${slots.join(", ")})`,
    opens: slots.length > 0 ? "signature" : undefined,
  };
}

function typeOffer(request: Request, site: Site, type: DeclaredType): TypedOffer {
  const documentation = documentationOf(request, site, { kind: "type", type });
  const offer: Offer = { label: type.name, kind: type.kind, documentation };
  if (type.kind === "enum" || request.following === "{") return { offer, type };
  const fields = type.fields.map(({ name }, index) => `${name}: $${index + 1}`);
  const snippet = `${type.name} { ${fields.length > MOST_FIELDS_INSERTED ? "$1" : fields.join(", ")} }`;
  return { offer: { ...offer, snippet }, type };
}

function expectedVariants(request: Request, site: Site, expected: Type | undefined): Offer[] {
  const inScope = expected?.kind === "enum" ? site.module.scope.types.get(expected.name) : undefined;
  if (expected?.kind !== "enum" || !inScope || !sameDeclaration(inScope, expected) || request.following === "::")
    return [];
  return variantsOf(request, site, expected, `${expected.name}::`);
}

function keywordsAt({ path }: Site): Offer[] {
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
