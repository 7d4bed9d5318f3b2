import type { FunctionItem } from "../../../../grammar/ast";
import { CAPABILITIES } from "../../../capabilities/capabilities";
import { needsOfKeyword } from "../../../language/builtins";
import { showNeeds } from "../../../language/show";
import { BUILTIN_RECORDS, GENERIC_TYPES, PLAIN_TYPES } from "../../../language/types";
import { describe, describeWord } from "../describe";
import { type Candidate, type CompletionRequest, placeholder } from "./candidate";

export function declarationKeywords(isExported: boolean): Candidate[] {
  return plainKeywords(isExported ? ["fn", "type", "enum"] : ["fn", "type", "enum", "import", "export", "module"]);
}

export function headerKeywords({ clauses }: FunctionItem): Candidate[] {
  const hasIntent = clauses.some(({ kind }) => kind === "intent");
  return plainKeywords(hasIntent ? ["requires", "ensures"] : ["requires", "ensures", "intent"]);
}

export function plainKeywords(words: readonly string[]): Candidate[] {
  return words.map((word) => {
    const documentation = describeWord(word);
    const note = showNeeds(needsOfKeyword(word));
    return { label: word, kind: "keyword", note, detail: note, documentation: documentation && (() => documentation) };
  });
}

export function typeNames({ project, module, following }: CompletionRequest): Candidate[] {
  const builtIn = (label: string, snippet?: string): Candidate => ({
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
    ...[
      ...new Map(
        [...BUILTIN_RECORDS.values(), ...module.scope.types.values()].map((type) => [type.name, type]),
      ).values(),
    ].map(
      (type): Candidate => ({
        label: type.name,
        kind: type.kind,
        documentation: () => describe(project, { kind: "type", type }, { module }),
      }),
    ),
  ];
}

/**
 * Snippets come from here and not from the editor's own list, which would offer them in strings and comments too.
 * In the body, `«1:name»` stands for the protocol's `${1:name}`, which reads like a mistake in a TypeScript string.
 */
type Snippet = readonly [label: string, detail: string, body: string];

const CAPABILITY_CHOICES = CAPABILITIES.map(({ name }) => name).join(",");

export const DECLARATION_SNIPPETS: readonly Snippet[] = [
  ["fn", "A pure function", "fn «1:name»(«2:value»: «3:Int») -> «4:Int» {\n\t«0:$2»\n}"],
  [
    "fncap",
    "A function that declares a capability",
    `fn «1:name»(«2:text»: «3:String») -> «4:String» !{«5|${CAPABILITY_CHOICES}|»} {\n\t«0:$2»\n}`,
  ],
  ["main", "Where a file or a workflow step starts", "fn main() -> «1:Int» {\n\t«0:0»\n}"],
  [
    "step",
    "A workflow step that reads the result of an earlier one",
    "fn main(«1:input»: «2:String») -> «3:String» {\n\t«0:$1»\n}",
  ],
  [
    "fncontract",
    "A function with a precondition and a postcondition",
    "fn «1:name»(«2:value»: Int) -> Int\nrequires «3:$2 >= 0»\nensures «4:result >= 0» {\n\t«0:$2»\n}",
  ],
  ["type", "A record type", "type «1:Name» {\n\t«2:field»: «3:Int»,$0\n}"],
  ["enum", "An enum type", "enum «1:Name» {\n\t«2:First»,\n\t«3:Second»(«4:Int»),$0\n}"],
  ["import", "Import a library", 'import "«1:name»"'],
];

export const STATEMENT_SNIPPETS: readonly Snippet[] = [
  ["let", "A variable", "let «1:name» = «0:value»"],
  ["for", "Loop over a List", "for «1:item» in «2:items» {\n\t$0\n}"],
  ["while", "Loop while a condition holds", "while «1:condition» {\n\t$0\n}"],
];

export const EXPRESSION_SNIPPETS: readonly Snippet[] = [
  ["if", "Choose between two blocks", "if «1:condition» {\n\t$2\n} else {\n\t$0\n}"],
  ["match", "Choose by a value's shape", "match «1:value» {\n\t«2:0» => «3:first»,\n\t_ => «0:other»,\n}"],
  [
    "matchoption",
    "Take an Option apart",
    "match «1:option» {\n\tSome(«2:value») => «3:$2»,\n\tNone => «0:fallback»,\n}",
  ],
  [
    "matchresult",
    "Take a Result apart",
    "match «1:outcome» {\n\tOk(«2:value») => «3:$2»,\n\tErr(«4:error») => «0:fallback»,\n}",
  ],
];

/** A snippet is a whole construct, so none is offered in front of the rest of one. */
export function snippetCandidates({ following }: CompletionRequest, snippets: readonly Snippet[]): Candidate[] {
  if (!["", "}", ")", "]", ","].includes(following)) return [];
  return snippets.map(([label, detail, body]) => ({
    label,
    kind: "snippet",
    detail,
    note: detail,
    snippet: body.replaceAll("«", "${").replaceAll("»", "}"),
  }));
}
