import type { FunctionItem } from "../../../../grammar/ast";
import { needsOfKeyword } from "../../../language/builtins";
import { showNeeds } from "../../../language/show";
import { BUILTIN_RECORDS, GENERIC_TYPES, PLAIN_TYPES } from "../../../language/types";
import { describe } from "../describe";
import { describeWord } from "../language-docs";
import { type Offer, placeholder, type Request } from "./offer";

export function declarationKeywords(isExported: boolean): Offer[] {
  return plainKeywords(isExported ? ["fn", "type", "enum"] : ["fn", "type", "enum", "import", "export", "module"]);
}

export function headerKeywords({ clauses }: FunctionItem): Offer[] {
  const hasIntent = clauses.some(({ kind }) => kind === "intent");
  return plainKeywords(hasIntent ? ["requires", "ensures"] : ["requires", "ensures", "intent"]);
}

export function plainKeywords(words: readonly string[]): Offer[] {
  return words.map((word) => {
    const documentation = describeWord(word);
    const note = showNeeds(needsOfKeyword(word));
    return { label: word, kind: "keyword", note, detail: note, documentation: documentation && (() => documentation) };
  });
}

export function typeNames({ project, module, following }: Request): Offer[] {
  const builtIn = (label: string, snippet?: string): Offer => ({
    label,
    kind: "type",
    snippet: following === "<" || following === "(" ? undefined : snippet,
    documentation: () => describeWord(label) ?? [],
  });
  const slots = (examples: readonly string[]): string =>
    examples.map((example, index) => placeholder(index + 1, example)).join(", ");
  return [
    ...[...PLAIN_TYPES.keys()].map((name) => builtIn(name)),
    ...[...GENERIC_TYPES].map(([name, examples]) => builtIn(name, `${name}<${slots(examples)}>`)),
    builtIn("Fn", `Fn(${placeholder(1, "Int")}) -> ${placeholder(2, "Int")}`),
    ...[...new Map([...BUILTIN_RECORDS, ...module.scope.types]).values()].map(
      (type): Offer => ({
        label: type.name,
        kind: type.kind,
        documentation: () => describe(project, { kind: "type", type }, { module }),
      }),
    ),
  ];
}
