import { type CapabilitySet, hasCapability } from "../../capabilities/capability-set";
import { UNKNOWN_TEXT } from "../../capabilities/target";
import { Dependences, type Node, type Port, type Stop } from "../../language/flow/dependences";
import { ANY_FIELD, type Field, fieldsAt, pathsAt } from "../../language/flow/fields";
import type { GatewayCall } from "../../language/flow/program";
import { copiesColumns } from "../../language/flow/sources";
import { type Path, pathInto, Strength, WHOLE } from "../../language/flow/values";
import { withAdded } from "../../language/lists";
import type { FileId } from "../../language/location";
import { locateIn } from "../../language/module";
import { inBackticks } from "../../protocol/text";
import { needsOfMain, sourceOf } from "../analysis/needs";
import { programOfMain } from "../analysis/programs";
import { showTarget, touchesOf } from "../analysis/reach";
import { parametersOf } from "../analysis/step-parameters";
import type { Hop } from "../analysis/why";
import { type Project, perProject } from "../project";
import type { Step, Workflow } from "../workflows/workflow";
import type { Sink, Source } from "./flow";
import { cellsRead, isFileCell, writersIn, writesOf } from "./stores";

/** Something in a workflow that a sink depends on, with the things that depend on it in turn. */
export interface Vertex {
  users: Use[];
  readonly sink: Sink | undefined;
  /** For a search: the last one that came here, and with which sources. */
  search: object | undefined;
  seen: Set<unknown> | undefined;
}

export interface Use {
  readonly by: Vertex;
  readonly strength: Strength;
  readonly stop: Stop | Hop | undefined;
}

/** Every vertex of a graph that has no edges. */
const UNCONNECTED: Vertex = { users: [], sink: undefined, search: undefined, seen: undefined };

/** A step's program, or the one file that runs. */
interface Part {
  readonly step: Step | undefined;
  readonly graph: Dependences;
  /** A node has two vertices: one for the ways that may still go up to a caller, and one for those inside a call. */
  readonly open: Map<Node, Vertex>;
  readonly inCall: Map<Node, Vertex>;
}

/** Which flows to look for. */
export interface FlowQuery {
  /** Weaker ones are left out. */
  readonly least: Strength;
  /** Functions whose result carries nothing, each as `REAL_PATH#NAME`. */
  readonly trusted: readonly string[];
  readonly sinks: CapabilitySet;
  /** What to follow of such a call, if anything. */
  follow(graph: Dependences, call: GatewayCall, sink: Sink): Node | undefined;
  isSource(source: Source): boolean;
}

/** A place where the programs of a workflow meet. The id of a file that runs alone is empty. */
type Junction =
  | readonly [kind: "sinks" | "gates before" | "results before", step: string]
  | readonly [kind: "result", step: string, path: Path]
  | readonly [kind: "writes", step: string, cell: string]
  | readonly [kind: "cell", step: "", cell: string];

/** The junction, as a key, at which all the step's sinks begin. */
export function sinksOf(step: Step | undefined): string {
  return JSON.stringify(["sinks", step?.id ?? ""] satisfies Junction);
}

const dependencesOf = perProject((project, key: string) => {
  const [source, least, trusted] = JSON.parse(key) as [FileId, Strength, string[]];
  const program = programOfMain(project, source);
  const named = trusted.length === 0 ? [] : program.functions.map(({ checked }) => checked.signature);
  const signatures = new Set(
    named.filter(({ file, name }) => trusted.includes(`${project.files.realPath(file)}#${name}`)),
  );
  return new Dependences(program, { least, isTrusted: (signature) => signatures.has(signature) });
});

/** All that some sinks of a workflow, or of a file that runs alone, depend on: the programs joined by inputs, gates and stores. */
export class FlowGraph {
  readonly sources: { readonly source: Source; readonly vertex: Vertex }[] = [];
  /** Where a step takes in the result of another. */
  readonly crossings: { readonly from: Step; readonly to: Step; readonly vertex: Vertex }[] = [];
  readonly junctions = new Map<string, Vertex>();
  size = 0;
  sinkCount = 0;
  private readonly workflow: Workflow | undefined;
  private readonly parts = new Map<Step | undefined, Part>();
  private readonly pending: (() => void)[] = [];
  private readonly least: Strength;

  /** It begins at the sinks of all steps. Given one junction, it only finds the sources and the junctions next to it, and has no edges. */
  constructor(
    private readonly project: Project,
    private readonly file: FileId,
    private readonly query: FlowQuery,
    private readonly only?: string,
  ) {
    this.workflow = project.roleOf(file) === "workflow" ? project.workflow(file) : undefined;
    this.least = query.least;
    if (only !== undefined) this.connectJunction(this.vertex(), JSON.parse(only));
    else for (const step of this.workflow?.steps ?? [undefined]) this.junction(["sinks", step?.id ?? ""]);
    for (const connect of this.pending) connect();
    this.pending.length = 0;
  }

  /** Whether some program was too large to follow. */
  get hasGivenUp(): boolean {
    return [...this.parts.values()].some(({ graph }) => graph.hasGivenUp);
  }

  /** Undefined for a step that runs no code, or that needs none of the capabilities. */
  private partOf(step: Step | undefined, needed?: CapabilitySet): Part | undefined {
    const source = this.workflow ? step && sourceOf(step) : this.file;
    if (!source || (needed !== undefined && !(needsOfMain(this.project, source) & needed))) return undefined;
    const known = this.parts.get(step);
    if (known) return known;
    const graph = dependencesOf(this.project, JSON.stringify([source, this.least, this.query.trusted]));
    this.parts.set(step, { step, graph, open: new Map(), inCall: new Map() });
    return this.parts.get(step);
  }

  private vertex(sink?: Sink): Vertex {
    this.size++;
    return this.only !== undefined ? UNCONNECTED : { users: [], sink, search: undefined, seen: undefined };
  }

  private connect(to: Vertex, from: Vertex | undefined, strength: Strength, stop?: Use["stop"]): void {
    if (from && strength >= this.least && this.only === undefined)
      from.users = withAdded(from.users, { by: to, strength, stop });
  }

  private vertexOf(part: Part, node: Node | undefined, isInCall = false): Vertex | undefined {
    const vertices = isInCall ? part.inCall : part.open;
    const known = node && vertices.get(node);
    if (!node || known) return known;
    const vertex = this.vertex();
    vertices.set(node, vertex);
    this.pending.push(() => {
      if (node.port) this.connectPort(vertex, part, node.port);
      for (const { from, strength, kind, stop } of part.graph.inputsOf(node)) {
        if (kind === "argument" && isInCall) continue;
        this.connect(
          vertex,
          this.vertexOf(part, from, kind === "result" || (kind === "within" && isInCall)),
          strength,
          stop,
        );
      }
    });
    return vertex;
  }

  private junction(junction: Junction): Vertex {
    const key = JSON.stringify(junction);
    const known = this.junctions.get(key);
    if (known) return known;
    const vertex = this.vertex();
    this.junctions.set(key, vertex);
    if (this.only === undefined) this.pending.push(() => this.connectJunction(vertex, junction));
    return vertex;
  }

  private connectJunction(vertex: Vertex, [kind, id, detail = ""]: Junction): void {
    const step = this.workflow?.stepNamed(id);
    const earlier = (step && this.workflow?.dependenciesOf(step)) || [];
    switch (kind) {
      case "sinks":
        this.addSinks(this.partOf(step, this.query.sinks));
        break;
      case "result": {
        const part = this.partOf(step);
        const hop = step && { label: `step ${inBackticks(id)} gives it as its result`, location: step.idLocation };
        this.connect(vertex, part && this.vertexOf(part, part.graph.result(detail)), Strength.text, hop);
        break;
      }
      case "results before":
        for (const each of earlier) {
          this.connect(vertex, this.resultOf(each, WHOLE), Strength.text);
          this.connect(vertex, this.junction([kind, each.id]), Strength.text);
        }
        break;
      case "gates before":
        for (const each of earlier) this.connect(vertex, this.junction([kind, each.id]), Strength.control);
        this.connectScore(vertex, step);
        break;
      case "cell":
        for (const writer of writersIn(this.project, this.file).byCell.get(detail) ?? []) {
          this.connect(vertex, this.junction(["writes", writer, detail]), Strength.text);
        }
        break;
      case "writes": {
        const part = this.partOf(step);
        for (const call of (part && writesOf(part.graph.program).get(detail)) ?? [])
          this.connectWrite(vertex, part as Part, call);
        break;
      }
    }
  }

  private addSinks(part: Part | undefined): void {
    for (const call of part?.graph.program.calls ?? []) {
      if (!part || !hasCapability(this.query.sinks, call.capability)) continue;
      for (const sink of endsOf(part, call)) {
        const node = this.query.follow(part.graph, call, sink);
        if (!node) continue;
        this.connect(this.vertex(sink), this.vertexOf(part, node), Strength.text);
        this.sinkCount++;
      }
    }
  }

  private connectPort(vertex: Vertex, part: Part, port: Port): void {
    const { workflow, project } = this;
    const { step, graph } = part;
    if (port.kind === "answer") this.addAnswer(vertex, part, port.call, port.field);
    else if (port.kind === "stored") this.connectStores(vertex, part, port.call);
    if (!workflow || !step) return;
    if (port.kind === "start") {
      if (hasScores(project, this.file))
        this.connect(vertex, this.junction(["gates before", step.id]), Strength.control);
      if (startsAfresh(step)) this.connect(vertex, this.vertexOf(part, graph.actors.ownFailure()), Strength.control);
    } else if (port.kind === "input") {
      const { name, call } = port;
      const giver = name === undefined ? undefined : workflow.inputSource(step, name);
      const from = name === undefined ? this.junction(["results before", step.id]) : this.resultOf(giver, WHOLE);
      if (giver) this.crossings.push({ from: giver, to: step, vertex });
      const label = `step ${inBackticks(step.id)} reads it as an input`;
      this.connect(vertex, from, Strength.text, { label, location: locateIn(call.owner, call.at) });
    } else if (port.kind === "parameter") {
      const parameter = parametersOf(project, workflow, step)[port.index];
      const main = graph.program.entries[0]?.function;
      const written = main?.checked.item.parameters[port.index]?.name;
      if (!parameter?.source || !main || !written) return;
      const { name, type, source, takes } = parameter;
      this.crossings.push({ from: source, to: step, vertex });
      const hop = { label: `step ${inBackticks(step.id)} takes it as \`${name}\``, location: locateIn(main, written) };
      for (const field of takes === "payload" ? fieldsAt(type, port.path) : []) {
        this.connect(vertex, this.payloadOf(source, field), field.isText ? Strength.text : Strength.data, hop);
      }
      for (const { path, isText } of takes === "payload" ? [] : pathsAt(type, port.path)) {
        const from = this.resultOf(source, takes === "ok" ? pathInto("Ok", path) : path);
        this.connect(vertex, from, isText ? Strength.text : Strength.data, hop);
      }
    }
  }

  private addSource(vertex: Vertex, source: Source): Vertex {
    if (this.query.isSource(source)) this.sources.push({ source, vertex });
    return vertex;
  }

  private addAnswer(vertex: Vertex, part: Part, call: GatewayCall, field: Field): void {
    for (const end of endsOf(part, call)) this.addSource(vertex, { field, ...end });
  }

  private payloadOf(step: Step, field: Field): Vertex {
    const { id: name, idLocation: location } = step;
    const target = { text: name, isWhole: true };
    return this.addSource(this.vertex(), { capability: "trigger", target, step, name, location, field });
  }

  private resultOf(step: Step | undefined, path: Path): Vertex | undefined {
    if (step?.kind === "external_trigger") return this.payloadOf(step, ANY_FIELD);
    return step && this.junction(["result", step.id, path]);
  }

  /** A confidence score decides whether the steps behind its gate run unasked. */
  private connectScore(vertex: Vertex, step: Step | undefined): void {
    const score = step?.kind === "approval_gate" ? step.confidenceGate?.sourceStep : undefined;
    if (!score) return;
    const hop = { label: `it is the score of gate ${inBackticks(step?.id ?? "")}`, location: score.location };
    this.connect(vertex, this.resultOf(this.workflow?.stepNamed(score.text), WHOLE), Strength.control, hop);
  }

  private connectStores(vertex: Vertex, { graph }: Part, read: GatewayCall): void {
    const { byCell, origins } = writersIn(this.project, this.file);
    const cells = new Set(touchesOf(graph.program, read).flatMap((touch) => cellsRead(touch, origins)));
    const hop = { label: `\`${read.name}\` may read it back`, location: locateIn(read.owner, read.at) };
    for (const cell of cells) {
      const strength = isFileCell(cell) ? Strength.text : Strength.data;
      if (byCell.has(cell) && strength >= this.least)
        this.connect(vertex, this.junction(["cell", "", cell]), strength, hop);
    }
  }

  private connectWrite(stored: Vertex, part: Part, call: GatewayCall): void {
    const { graph } = part;
    const hop = { label: `\`${call.name}\` stores it`, location: locateIn(call.owner, call.at) };
    this.connect(stored, this.vertexOf(part, graph.useBy(call)), Strength.text, hop);
    // Actors may write and read in another order.
    if (this.least === Strength.control)
      this.connect(stored, this.vertexOf(part, graph.actors.order()), Strength.control, hop);
    if (call.capability === "db.query" && copiesColumns(graph.program, call))
      this.addAnswer(stored, part, call, ANY_FIELD);
  }
}

const hasScores = perProject((project, file: FileId) =>
  project.workflow(file)?.steps.some((step) => step.kind === "approval_gate" && step.confidenceGate),
);

/** Whether a failure of the step's own code makes it repeat its calls. After a failed call, it goes on at that call. */
function startsAfresh({ retry }: Step): boolean {
  if (!retry || retry.maxAttempts < 2) return false;
  const isOwn = (failure: string): boolean => failure !== "transient_network" && failure !== "wall_time_exceeded";
  return retry.retryOn.length > 0 ? retry.retryOn.some(isOwn) : retry.onTransient;
}

/** One for each target that the call may have. */
function endsOf({ step, graph }: Part, call: GatewayCall): Sink[] {
  const { capability, name } = call;
  const location = locateIn(call.owner, call.at);
  const targets = new Map(touchesOf(graph.program, call).map(({ target }) => [showTarget(target), target]));
  return [...(targets.size > 0 ? targets.values() : [UNKNOWN_TEXT])].map((target) => ({
    capability,
    target,
    step,
    name,
    location,
  }));
}
