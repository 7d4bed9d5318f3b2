import { type WorkflowGraph, workflowGraph } from "../../project/analysis/workflow-graph";
import { compareUtf8 } from "../../project/order";
import type { Workflow } from "../../project/workflows/workflow";
import { hidingErrors } from "../../rules/hiding-errors";
import { openWorkflow, type ProjectFlags } from "../open-project";
import { printJson, printLines } from "../terminal";
import { failOn } from "./fail-on";

export async function graph(folder: string, flags: ProjectFlags & { readonly json?: boolean }): Promise<void> {
  const { project, workflow } = openWorkflow(folder, flags);
  const drawn = workflowGraph(project, workflow);
  const errors = hidingErrors(project, [workflow.file]);
  if (flags.json) printJson(graphJson(workflow, drawn, errors[0]?.message ?? null));
  else if (drawn.steps.length > 0) printLines(mermaid(drawn));
  await failOn(project, errors, "the graph may be wrong");
}

/** The reference's shape. Each node's `verdicts` is ours, and `edges` has every dependency, however it is written. */
function graphJson(workflow: Workflow, { steps, edges }: WorkflowGraph, error: string | null): object {
  const nodes = steps
    .map(({ step, capabilities }) => ({
      id: step.id,
      kind: step.kind,
      capabilities: step.capabilities.map(({ text }) => text),
      depends_on: workflow
        .dependenciesOf(step)
        .map(({ id }) => id)
        .sort(compareUtf8),
      verdicts: capabilities.map(({ name, verdict }) => ({
        capability: name,
        verdict: verdict.kind,
        reason: verdict.reason,
      })),
    }))
    .sort((left, right) => compareUtf8(left.id, right.id));
  const depended = new Set(edges.map(({ from }) => from));
  const isDag = workflow.order.length === steps.length;
  return {
    workflow: workflow.name,
    version: workflow.version,
    schema_version: 1,
    node_count: nodes.length,
    edge_count: edges.length,
    is_dag: isDag,
    nodes,
    edges: edges.map(({ from, to }) => [from, to]),
    topological_order: isDag ? workflow.order.map(({ id }) => id) : [],
    roots: nodes.filter((node) => node.depends_on.length === 0).map(({ id }) => id),
    leaves: nodes.filter(({ id }) => !depended.has(id)).map(({ id }) => id),
    error,
  };
}

const VERDICT_WORDS = { allowed: "allowed", denied: "denied", unknown: "no verdict" };
const SHAPES = { source: ["[", "]"], approval_gate: ["{{", "}}"], external_trigger: ["([", "])"] };

function mermaid({ steps, edges }: WorkflowGraph): string[] {
  // Step ids are users' text, so nodes get numbers.
  const nodeOf = new Map(steps.map(({ step }, index) => [step.id, `s${index}`]));
  const nodes = steps.map(({ step, capabilities }) => {
    const verdicts = capabilities.map(({ name, verdict }) => `${name}: ${VERDICT_WORDS[verdict.kind]}`);
    const [open, close] = SHAPES[step.kind];
    const style = capabilities.some(({ verdict }) => verdict.kind === "denied") ? ":::denied" : "";
    return `  ${nodeOf.get(step.id)}${open}"${[asEntities(step.id), ...verdicts].join("<br/>")}"${close}${style}`;
  });
  return [
    "flowchart TD",
    ...nodes,
    ...edges.map(({ from, to }) => `  ${nodeOf.get(from)} --> ${nodeOf.get(to)}`),
    ...(nodes.some((node) => node.endsWith(":::denied")) ? ["  classDef denied stroke:#d33,stroke-width:2px"] : []),
  ];
}

/** An underscore inside a word is no emphasis, and stays readable. */
function asEntities(text: string): string {
  return text.replace(/[^\p{L}\p{N} _-]|(?<![\p{L}\p{N}])_/gu, (character) => `#${character.codePointAt(0)};`);
}
