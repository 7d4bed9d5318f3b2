import { type Call, type Name, type Reference, withoutParentheses } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import { BUILTINS, type Builtin, findBuiltin } from "../../language/builtins";
import type { CheckedFunction, Signature } from "../../language/module";
import { partsOf, sameType, type Type } from "../../language/types";
import { type Difference, differs, type Found, rejects } from "./difference";
import { type FlatProgram, type FunctionFacts, isSound, pastedFunctions } from "./flat-program";

const SPELLINGS: readonly string[] = BUILTINS.flatMap(({ referenceNames }) => referenceNames);

/** Where a function has a builtin's name, and the reference's one namespace mixes the two up. */
export function builtinNames(program: FlatProgram, facts: FunctionFacts): Found[] {
  const namesakes = new Map<string, Signature>();
  for (const module of program.modules) {
    for (const name of SPELLINGS) {
      const signature = module.functionNamed(name)?.signature;
      if (signature) namesakes.set(name, signature);
    }
  }
  if (namesakes.size === 0) return [];
  const found: Found[] = [];
  for (const checked of program.own.functions) {
    for (const { name, builtin } of facts.of(checked, builtinCalls)) {
      const namesake = namesakes.get(name.text);
      if (!namesake || isCheckedAlike(namesake, builtin)) continue;
      found.push([
        checked.item,
        rejects(name, {
          fact: `The reference runs the builtin here, but checks the call against the function \`${name.text}\`, whose signature differs.`,
          wayOut: "Rename that function.",
        }),
      ]);
    }
  }
  for (const { item, module } of program.libraries) {
    const captured = pastedFunctions(module)
      .flatMap((checked) => facts.of(checked, builtinCalls))
      .find(({ name, builtin }) => {
        const namesake = namesakes.get(name.text);
        return (
          namesake && namesake.file !== module.file && !(builtin.beatsFunctions && isCheckedAlike(namesake, builtin))
        );
      });
    if (!captured) continue;
    found.push([
      item,
      differs(item.name ?? item, {
        fact: `This library calls the builtin \`${captured.name.text}\`, but the reference pastes it beside a function of that name, and takes the call for that one.`,
        wayOut: "Rename the function.",
      }),
    ]);
  }
  return found;
}

function builtinCalls(checked: CheckedFunction): { readonly name: Reference; readonly builtin: Builtin }[] {
  const calls: { name: Reference; builtin: Builtin }[] = [];
  if (!isSound(checked)) return calls;
  walk(checked.item, (node) => {
    const referent = node.kind === "reference" ? checked.referentOf(node) : undefined;
    if (node.kind === "reference" && referent?.kind === "builtin")
      calls.push({ name: node, builtin: referent.builtin });
  });
  return calls;
}

/** The reference compares the count of arguments, and the types that have a plain name. */
function isCheckedAlike(namesake: Signature, builtin: Builtin): boolean {
  const agree = (declared: Type, actual: Type | undefined): boolean =>
    actual !== undefined && (partsOf(declared).length > 0 || sameType(declared, actual));
  return (
    namesake.parameters.length === builtin.parameters.length &&
    namesake.parameters.every(({ type }, index) => agree(type, builtin.parameters[index]?.type)) &&
    agree(namesake.result, builtin.result)
  );
}

/** A local that is called by a capability builtin's name still needs that capability declared. */
export function localNamedAsBuiltin(checked: CheckedFunction, call: Call): Difference | undefined {
  const name = checked.callsValues ? withoutParentheses(call.callee) : undefined;
  if (name?.kind !== "reference" || checked.referentOf(name)?.kind !== "local") return undefined;
  const builtin = findBuiltin(name.text);
  if (!builtin?.referenceNames.includes(name.text)) return undefined;
  if (!builtin.capability || builtin.beatsFunctions || (checked.signature.declared & builtin.declared) !== 0)
    return undefined;
  return rejects(name, {
    fact: `The reference asks for \`${builtin.capability}\` at any call of \`${name.text}\`.`,
    wayOut: "Rename this local.",
  });
}

/** In a call, a function beats a local that has no `Fn` annotation. Once pasted, a library sees every file's functions. */
export function capturedLocals({ libraries, modules }: FlatProgram, facts: FunctionFacts): Found[] {
  return libraries.flatMap(({ item, module }): Found[] => {
    const captured = pastedFunctions(module)
      .flatMap((checked) => (checked.callsValues ? facts.of(checked, calledPlainLocals) : []))
      .find((name) => modules.some((other) => other !== module && other.functionNamed(name)));
    if (!captured) return [];
    return [
      [
        item,
        differs(item.name ?? item, {
          fact: `This library calls its local \`${captured}\`, but the reference pastes it beside a function of that name, and calls that one.`,
          wayOut: "Rename the function.",
        }),
      ],
    ];
  });
}

function calledPlainLocals(checked: CheckedFunction): string[] {
  const annotated = new Set<Name | undefined>(checked.item.parameters.map(({ name }) => name));
  const names: string[] = [];
  if (!isSound(checked)) return names;
  walk(checked.item, (node) => {
    if (node.kind === "let" && node.type) annotated.add(node.name);
    const callee = node.kind === "call" ? withoutParentheses(node.callee) : undefined;
    const local = callee?.kind === "reference" ? checked.referentOf(callee) : undefined;
    if (local?.kind === "local" && !annotated.has(local.name)) names.push(local.name.text);
  });
  return names;
}
