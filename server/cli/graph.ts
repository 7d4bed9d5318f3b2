import { type GraphReport, openProject } from "../engine/index";
import { nodeHost } from "../host/index";
import { failOn } from "./print-findings";
import { printJson, printLines } from "./terminal";

export async function graph(
  folder: string,
  flags: { readonly policy?: string; readonly json?: boolean },
): Promise<void> {
  const engine = openProject(nodeHost(), [folder], flags);
  const drawn = (await engine.explaining()).graph();
  if (flags.json) printJson(graphJson(drawn));
  else if (drawn.steps.length > 0) printLines(mermaid(drawn));
  failOn(engine, drawn.errors, "the graph may be wrong");
}

/** The reference's shape. Each node's `verdicts` is ours, and `edges` has every dependency, however it is written. */
function graphJson({ name, version, steps, edges, order, errors }: GraphReport): object {
  const nodes = steps.toSorted((left, right) => Buffer.compare(Buffer.from(left.id), Buffer.from(right.id)));
  const depended = new Set(edges.map(({ from }) => from));
  const isDag = order.length === steps.length;
  return {
    workflow: name,
    version,
    schema_version: 1,
    node_count: nodes.length,
    edge_count: edges.length,
    is_dag: isDag,
    nodes,
    edges: edges.map(({ from, to }) => [from, to]),
    topological_order: isDag ? order : [],
    roots: nodes.filter((node) => node.depends_on.length === 0).map(({ id }) => id),
    leaves: nodes.filter(({ id }) => !depended.has(id)).map(({ id }) => id),
    error: errors[0]?.message ?? null,
  };
}

const VERDICT_WORDS = { allowed: "allowed", denied: "denied", unknown: "no verdict" };
const SHAPES = { source: ["[", "]"], approval_gate: ["{{", "}}"], external_trigger: ["([", "])"] };

function mermaid({ steps, edges }: GraphReport): string[] {
  // Step ids are users' text, so nodes get numbers.
  const nodeOf = new Map(steps.map((step, index) => [step.id, `s${index}`]));
  const nodes = steps.map((step) => {
    const verdicts = step.verdicts.map(({ capability, verdict }) => `${capability}: ${VERDICT_WORDS[verdict]}`);
    const [open, close] = SHAPES[step.kind];
    const style = step.verdicts.some(({ verdict }) => verdict === "denied") ? ":::denied" : "";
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
