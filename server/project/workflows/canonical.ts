import type { Node } from "jsonc-parser";
import { compareUtf8 } from "../../language/lists";
import { propertiesOf, stringOf, stringsOf, valueAt, writtenText } from "../json/nodes";
import type { Step, Workflow } from "./workflow";

/**
 * The compact JSON whose SHA-256 is the reference's `workflow_hash`: defaults filled in, unknown keys dropped, ids
 * sorted. A sequence counts as its edges. It is put together as text, since objects reorder keys such as `"1"` and
 * numbers lose digits.
 */
export function canonicalDefinition(workflow: Workflow): string {
  const { json } = workflow;
  const count = (object: Node | undefined, key: string): string => {
    const node = valueAt(object, key);
    return node?.type === "number" ? writtenText(json, node) : "null";
  };

  function canonicalStep(step: Step): string {
    const { node, retry } = step;
    const budget = valueAt(node, "budget");
    return record({
      kind: plain(step.kind),
      ...fieldsOfKind(step),
      capabilities: plain(stringsOf(valueAt(node, "capabilities"))),
      inputs: textsByName(valueAt(node, "inputs")),
      outputs: textsByName(valueAt(node, "outputs")),
      depends_on: plain(step.dependsOn.map(({ text }) => text)),
      timeout_ms: count(node, "timeout_ms"),
      retry: plain(
        retry && { max_attempts: retry.maxAttempts, on_transient: retry.onTransient, retry_on: retry.retryOn },
      ),
      budget:
        budget?.type === "object"
          ? record({ max_tokens: count(budget, "max_tokens"), max_calls: count(budget, "max_calls") })
          : "null",
      required_capability_versions: textsByName(valueAt(node, "required_capability_versions")),
    });
  }

  return record({
    schema_version: plain(valueAt(json.root, "schema_version")?.value ?? 1),
    name: plain(workflow.name),
    version: plain(workflow.version),
    description: plain(workflow.description),
    steps: sortedObject(workflow.steps.map((step) => [step.id, canonicalStep(step)])),
    edges: plain(edgePairs(workflow)),
  });
}

/** The edges as written, or those that a sequence stands for. */
export function edgePairs({ isSequence, steps, edges }: Workflow): (readonly [string, string])[] {
  if (isSequence) return steps.slice(1).map((step, index) => [(steps[index] as Step).id, step.id]);
  return edges.map(({ from, to }) => [from.text, to.text]);
}

function fieldsOfKind(step: Step): Record<string, string> {
  if (step.kind === "source") return { source: plain(step.source?.text) };
  if (step.kind === "external_trigger") return { description: plain(step.description) };
  const fields = { required_role: plain(step.requiredRole ?? ""), condition: plain(step.condition) };
  if (!step.confidenceGate) return fields;
  const { sourceStep, calibration, alphaPermille } = step.confidenceGate;
  const gate = { source_step: sourceStep.text, calibration: calibration.text, alpha_permille: alphaPermille };
  return { ...fields, confidence_gate: plain(gate) };
}

function plain(value: unknown): string {
  return JSON.stringify(value ?? null);
}

function textsByName(node: Node | undefined): string {
  return sortedObject(propertiesOf(node).map(({ key, value }) => [key.value, plain(stringOf(value))]));
}

function sortedObject(entries: [string, string][]): string {
  return objectText(entries.sort(([left], [right]) => compareUtf8(left, right)));
}

function record(fields: Record<string, string>): string {
  return objectText(Object.entries(fields));
}

function objectText(entries: readonly [string, string][]): string {
  return `{${entries.map(([key, value]) => `${plain(key)}:${value}`).join(",")}}`;
}
