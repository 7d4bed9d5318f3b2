import type { FileId } from "../../../language/location";
import type { Project } from "../../../project/project";
import { createShortlist } from "../../matching";
import { type CompletionList, NO_COMPLETIONS } from "../../results";
import type { Candidate, CompletionRequest } from "./candidate";
import { type Context, contextAt } from "./context";
import { expressions } from "./expressions";
import {
  DECLARATION_SNIPPETS,
  declarationKeywords,
  headerKeywords,
  plainKeywords,
  snippetCandidates,
  typeNames,
} from "./keywords";
import { answeredCapabilities, capabilities, inputNames, packages, parameters, typeOfParameter } from "./listed-names";
import { fieldsAfterDot, missingFields, patterns, variantsAfterColons } from "./members";

/** Each of these characters is also typed where nobody wants a list. */
const OPENED_BY: ReadonlyMap<string, readonly Context["kind"][]> = new Map([
  [".", ["field", "capability"]],
  [":", ["variant"]],
  ["{", ["capability"]],
  [",", ["capability"]],
  ["(", ["parameter"]],
  ['"', ["package", "input", "answered-capability"]],
]);

export const TRIGGER_CHARACTERS: readonly string[] = [...OPENED_BY.keys()];

/** `trigger` is the character whose typing asked for the list, if it was not asked for by a letter or a command. */
export function complete(project: Project, file: FileId, offset: number, trigger?: string): CompletionList {
  const module = project.module(file);
  const found = module && contextAt(module, offset);
  if (!module || !found) return NO_COMPLETIONS;
  const { context, replaces } = found;
  if (trigger && OPENED_BY.get(trigger)?.includes(context.kind) === false) return NO_COMPLETIONS;

  const { text } = module.tree;
  const typed = text.slice(replaces.start, offset);
  const following = /^[ \t]*(::|\S?)/.exec(text.slice(replaces.end, replaces.end + 80))?.[1] ?? "";
  const shortlist = createShortlist(typed);
  const candidates = candidatesFor(context, { project, module, typed, following, shortlist });
  const kept = shortlist.of(candidates, ({ filterText, label }) => filterText ?? label);
  return { items: kept.map((candidate) => ({ ...candidate, replaces })), isIncomplete: shortlist.wasCut() };
}

function candidatesFor(context: Context, request: CompletionRequest): Candidate[] {
  switch (context.kind) {
    case "declaration":
      return [
        ...declarationKeywords(context.isExported),
        ...snippetCandidates(request, context.isExported ? [] : DECLARATION_SNIPPETS),
      ];
    case "header":
      return headerKeywords(context.item);
    case "keyword":
      // Before `=` or `:`, the word is the variable's name.
      return request.following === "=" || request.following === ":" ? [] : plainKeywords([context.word]);
    case "type":
      return [...typeOfParameter(request, context.parameter), ...typeNames(request)];
    case "parameter":
      return parameters(request);
    case "capability":
      return capabilities(context.placed, context.written);
    case "package":
      return packages(request, context.item, context.quotes);
    case "input":
      return inputNames(request, context.quotes);
    case "answered-capability":
      return answeredCapabilities(context.quotes);
    case "field":
      return fieldsAfterDot(request, context.at, context.node);
    case "field-name":
      return missingFields(request, context.at, context.node);
    case "variant":
      return variantsAfterColons(request, context.at, context.enumName);
    case "pattern":
      return patterns(request, context.at, context.node);
    case "expression":
      return expressions(request, context.at);
  }
}
