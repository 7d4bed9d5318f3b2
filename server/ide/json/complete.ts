import type { Span } from "../../../grammar/ast";
import type { FileId } from "../../language/location";
import type { JsonDocument } from "../../project/json/document";
import { type JsonPlace, placeAt } from "../../project/json/place";
import { plainShape, type Shape } from "../../project/json/shape";
import type { Project } from "../../project/project";
import { paragraph, prose } from "../markup";
import type { Completion } from "../results";
import { type Suggestion, suggestStrings } from "./suggestions";

export const JSON_TRIGGER_CHARACTERS: readonly string[] = ['"', "/"];

/** Keys and values, from the same description of the format that validates the file. */
export function completeJson(project: Project, file: FileId, offset: number): Completion[] {
  const json = project.json(file);
  const place = json && placeAt(json, offset);
  const shape = place?.shape;
  if (!json || !place || !shape) return [];
  const replaces = typedSpan(json, place, offset);
  if (!replaces) return [];
  const isQuoted = json.text[replaces.start] === '"' && replaces.end > replaces.start;
  const typed = json.text.slice(replaces.start + (isQuoted ? 1 : 0), offset);
  const lacksValue = place.kind === "key" && !/^\s*:/.test(json.text.slice(replaces.end, replaces.end + 100));

  const asString = ({ value, ...suggestion }: Suggestion, valueShape: Shape | undefined): Completion => {
    const quoted = JSON.stringify(suggestion.label);
    const completion = { ...suggestion, replaces, text: quoted, filterText: isQuoted ? quoted : suggestion.label };
    if (!lacksValue) return completion;
    if (value !== undefined) return { ...completion, text: `${quoted}: ${JSON.stringify(value)}` };
    const snippet = `${quoted.replace(/[\\$}]/g, "\\$&")}: ${valueSnippet(valueShape)}`;
    return { ...completion, text: `${quoted}: `, snippet };
  };

  const offered = new Set(place.otherKeys);
  const isNew = (label: string): boolean => offered.size < offered.add(label).size;
  if (shape.type === "string") {
    const around = place.field && plainShape(place.field.shape, place.container);
    const map = around ?? plainShape(json.format.shape, json.tree);
    return suggestStrings(project, json, place, shape, typed)
      .filter(({ label }) => isNew(label))
      .map((suggestion) => asString(suggestion, map.type === "map" ? map.values : undefined));
  }
  if (shape.type === "boolean") return ["true", "false"].map((label) => ({ label, kind: "keyword", replaces }));
  if (shape.type !== "record" || place.kind !== "key") return [];
  return [...shape.fields]
    .filter(([key]) => isNew(key))
    .map(([label, field]) =>
      asString({ label, kind: "property", documentation: () => [paragraph(...prose(field.doc))] }, field.shape),
    );
}

/** What an item replaces. Undefined after a finished value, where a comma comes next. */
function typedSpan({ text }: JsonDocument, { token }: JsonPlace, offset: number): Span | undefined {
  if (!token) {
    let start = offset;
    while (/[\w./-]/.test(text.charAt(start - 1))) start--;
    return /[{[,:]$/.test(text.slice(0, start).trimEnd()) ? { start, end: offset } : undefined;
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
