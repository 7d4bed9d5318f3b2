import type { FileSpan } from "../../../grammar/ast";
import { addNew } from "../../language/lists";
import type { FileId } from "../../language/location";
import type { JsonDocument } from "../../project/json/document";
import { type JsonPlace, placeAt } from "../../project/json/place";
import { plainShape, type Shape } from "../../project/json/shape";
import type { Project } from "../../project/project";
import { paragraph, prose } from "../markup";
import { createShortlist } from "../matching";
import { type Completion, type CompletionList, NO_COMPLETIONS } from "../results";
import { withAnswerTypes } from "./demo-answers";
import { skeletonOf, unclaimedJson } from "./new-files";
import { type Suggestion, suggestStrings } from "./suggestions";

export const JSON_TRIGGER_CHARACTERS: readonly string[] = ['"', "/"];

/** Keys and values, from the same description of the format that validates the file. */
export function completeJson(project: Project, file: FileId, offset: number): CompletionList {
  const json = project.json(file) ?? unclaimedJson(project, file, offset);
  if (!json) return NO_COMPLETIONS;
  const { items, isIncomplete } = keysAndValues(
    project,
    withAnswerTypes(project, withForgottenComma(json, offset)),
    offset,
  );
  return { items: [...skeletonOf(json, offset), ...items], isIncomplete };
}

function keysAndValues(project: Project, json: JsonDocument, offset: number): CompletionList {
  const place = placeAt(json, offset);
  const shape = place?.shape;
  if (!place || !shape) return NO_COMPLETIONS;
  const replaces = typedSpan(json, place, offset);
  if (!replaces) return NO_COMPLETIONS;
  const isQuoted = json.text[replaces.start] === '"' && replaces.end > replaces.start;
  const typed = json.text.slice(replaces.start + (isQuoted ? 1 : 0), offset);
  const following = /\S/.exec(json.text.slice(replaces.end))?.[0];
  const lacksValue = place.kind === "key" && following !== ":";
  const comma = following === '"' ? "," : "";

  const asString = ({ value, ...suggestion }: Suggestion, valueShape: Shape | undefined): Completion => {
    const quoted = JSON.stringify(suggestion.label);
    const completion = { ...suggestion, replaces, text: quoted, filterText: isQuoted ? quoted : suggestion.label };
    if (!lacksValue) return completion;
    if (value !== undefined) return { ...completion, text: `${quoted}: ${JSON.stringify(value)}${comma}` };
    const snippet = `${quoted.replace(/[\\$}]/g, "\\$&")}: ${valueSnippet(valueShape)}${comma}`;
    const inner = valueShape && plainShape(valueShape, undefined);
    const first = inner?.type === "array" ? plainShape(inner.items, undefined) : inner;
    const hasChoices = first?.type === "boolean" || (first?.type === "string" && (first.meaning ?? first.values));
    return { ...completion, text: `${quoted}: `, snippet, opens: hasChoices ? "completions" : undefined };
  };

  const offered = new Set(place.otherKeys);
  const isNew = (label: string): boolean => addNew(offered, label);
  if (shape.type === "string") {
    const around = place.field && plainShape(place.field.shape, place.container);
    const map = around ?? plainShape(json.format.shape, json.tree);
    const shortlist = createShortlist(typed);
    const suggestions = suggestStrings(project, json, place, shape, typed).filter(({ label }) => isNew(label));
    const items = shortlist
      .of(suggestions, ({ label }) => label)
      .map((suggestion) => asString(suggestion, map.type === "map" ? map.values : undefined));
    return { items, isIncomplete: shortlist.wasCut() };
  }
  if (shape.type !== "record" || place.kind !== "key")
    return { items: otherValues(shape, replaces), isIncomplete: false };
  const items = [...shape.fields]
    .filter(([key]) => isNew(key))
    .map(([label, field]) =>
      asString({ label, kind: "property", documentation: () => [paragraph(...prose(field.doc))] }, field.shape),
    );
  return { items, isIncomplete: false };
}

function otherValues(shape: Shape, replaces: FileSpan): Completion[] {
  if (shape.type === "boolean") return ["true", "false"].map((label) => ({ label, kind: "keyword", replaces }));
  if (shape.type !== "record" || replaces.end > replaces.start) return [];
  return [{ label: "{}", kind: "value", replaces, text: "{}", snippet: valueSnippet(shape) }];
}

/** People start a new line before they end the last with a comma. It takes the line break's place, so no offset moves. */
function withForgottenComma(json: JsonDocument, offset: number): JsonDocument {
  const { text } = json;
  const lineStart = text.lastIndexOf("\n", offset - 1) + 1;
  const before = text.slice(0, lineStart).trimEnd();
  if (!/["\w\]}]/.test(before.slice(-1)) || !/^\s*"?[^":,]*$/.test(text.slice(lineStart, offset))) return json;
  return { ...json, text: `${before},${text.slice(before.length + 1)}` };
}

/** What an item replaces. Undefined after a finished value, where a comma comes next. */
function typedSpan({ text }: JsonDocument, { token }: JsonPlace, offset: number): FileSpan | undefined {
  if (!token) {
    let start = offset;
    while (/[\w./-]/.test(text.charAt(start - 1))) start--;
    return /^$|[{[,:]$/.test(text.slice(0, start).trimEnd()) ? { start, end: offset } : undefined;
  }
  const { start, end } = token.location;
  if (text[start] !== '"') return { start, end };
  // A string that lacks its closing quote runs on over its neighbours, or to the end of the line.
  const isClosed = end > start + 1 && text[end - 1] === '"' && /^[\s,:\]}]?$/.test(text.charAt(end));
  if (!isClosed) return { start, end: offset };
  return offset < end ? { start, end } : undefined;
}

/** An object comes with the keys that it must have. */
function valueSnippet(shape: Shape | undefined, stop = 0): string {
  const plain = shape && plainShape(shape, undefined);
  switch (plain?.type) {
    case "string":
      return `"$${stop}"`;
    case "array":
      return `[$${stop}]`;
    case "record": {
      const required = [...plain.fields].filter(([, { required }]) => required !== undefined);
      if (stop > 0 || required.length === 0) return `{$${stop}}`;
      return `{ ${required.map(([key, field], index) => `"${key}": ${valueSnippet(field.shape, index + 1)}`).join(", ")} }`;
    }
    case "map":
      return `{$${stop}}`;
    default:
      return `$${stop}`;
  }
}
