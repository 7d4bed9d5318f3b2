// The tools that check and explain, in the shapes of the reference's answers.
import {
  type Engine,
  findCapability,
  type GraphReport,
  type Host,
  openProject,
  openTexts,
  UsageProblem,
} from "../engine/index";
import { type Answer, failure, withWarning } from "./tool";

function openText(host: Host, file: string, text: string, shownAs = "<source>"): Engine {
  return openTexts(host, new Map([[file, text]]), [file], { nameFile: () => shownAs });
}

export function checkSource(host: Host, source: string, name: string): Answer {
  const engine = openText(host, "source.ax", source, name);
  const diagnostics = engine.diagnostics(engine.check().findings).map(({ suggested_patches, ...diagnostic }) => ({
    ...diagnostic,
    ...(suggested_patches.length > 0 && { patches: suggested_patches }),
  }));
  return { success: true, file: name, diagnostics_count: diagnostics.length, diagnostics };
}

/** The kinds of problem that the reference's validator names. For it, every other one is a failure to parse. */
const VALIDATION_KINDS: Partial<Record<GraphReport["problems"][number]["kind"], string>> = {
  empty: "MissingField",
  "unknown-step": "UnknownStep",
  "unknown-input": "UnknownInput",
  "confidence-gate": "InvalidConfidenceGate",
  "duplicate-edge": "DuplicateEdge",
  cycle: "CycleDetected",
};

/** Only the text is given, so the steps' sources are not judged. */
export async function validateWorkflow(host: Host, text: string): Promise<Answer> {
  const graph = (await openText(host, "workflow.json", text).explaining()).graph();
  const unparsable = graph.problems.find(({ kind }) => !VALIDATION_KINDS[kind]);
  if (unparsable) return failure("parse_error", unparsable.message);
  const errors = [
    ...graph.problems.map(({ kind, message, path }) => ({
      kind: kind === "empty" && path?.join() === "steps" ? "EmptyWorkflow" : VALIDATION_KINDS[kind],
      message,
    })),
    ...graph.errors
      .filter(({ rule }) => rule === "unknown-capability")
      .map(({ message }) => ({ kind: "InvalidCapability", message })),
  ];
  if (errors.length > 0) return { success: false, error_kind: "validation_error", errors };
  return {
    success: true,
    workflow_name: graph.name,
    workflow_version: graph.version,
    steps_count: graph.steps.length,
    edges_count: graph.writtenEdges,
    execution_order: graph.order,
  };
}

export async function validatePolicy(host: Host, text: string): Promise<Answer> {
  const read = (await openText(host, "policy.json", text).explaining()).policy("policy.json");
  const ok = read.kind === "valid";
  return { success: true, ok, schema_version: 1, ...(!ok && { errors: read.errors }) };
}

interface WhyInput {
  readonly capability: string;
  readonly source?: string | null | undefined;
  readonly path?: string | null | undefined;
}

export async function why(host: Host, { capability: written, source, path }: WhyInput): Promise<Answer> {
  const isGiven = typeof source === "string";
  if (isGiven && typeof path === "string") return failure("invalid_path", "Give either `source` or `path`, not both.");
  try {
    const engine = isGiven
      ? openText(host, "source.ax", source)
      : openProject(host, [path ?? "."], { isConfined: true });
    const { capability, complete, routes, errors } = (await engine.explaining()).why(written);
    const placed = errors.map(({ message, location }) => ({ message, location: engine.locate(location) }));
    return withWarning({ success: true, capability, complete, routes, errors: placed }, engine);
  } catch (error) {
    if (!(error instanceof UsageProblem)) throw error;
    return failure(findCapability(written) ? "invalid_path" : "unknown_capability", error.message);
  }
}
