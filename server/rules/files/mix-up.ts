import { joinSentences } from "../../../grammar/explanation";
import { closestName } from "../../language/suggest";
import type { JsonDocument } from "../../project/json/document";
import { propertiesOf } from "../../project/json/nodes";
import type { Report } from "../rule";

/**
 * For a file that may be another product's: the first error also says how to settle that, if the file is at fault as a
 * whole. One that has none of the keys that count is a single mistake, and gets only that error.
 */
export function withMixUpAdvice(reports: Report[], json: JsonDocument | undefined, advice: string): Report[] {
  const [first] = reports
    .filter(({ severity }) => severity === "error")
    .sort((left, right) => left.location.start - right.location.start);
  if (!first) return reports;
  const isOffAsAWhole =
    !json ||
    json.problems.some(
      ({ severity, kind, path = [] }) =>
        severity === "error" && path.length <= 1 && kind !== "empty" && kind !== "duplicate-key",
    );
  if (!isOffAsAWhole) return reports;
  const advised = { ...first, wayOut: joinSentences(first.wayOut, advice) };
  return json && looksForeign(json) ? [advised] : reports.map((report) => (report === first ? advised : report));
}

function looksForeign({ root, format: { shape } }: JsonDocument): boolean {
  if (shape.type !== "record") return false;
  const written = propertiesOf(root).map(({ key }): string => key.value);
  const required = [...shape.fields].flatMap(([key, field]) => (field.required === "always" ? key : []));
  const telling = required.length > 0 ? required : [...shape.fields.keys()];
  return !telling.some((key) => written.includes(key) || closestName(key, written));
}
