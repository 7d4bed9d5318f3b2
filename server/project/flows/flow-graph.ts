import { type CapabilitySet, hasCapability, setOf } from "../../capabilities/capability-set";
import { UNKNOWN_TEXT } from "../../capabilities/target";
import { locateIn } from "../../language/call-graph";
import { Dependences, type Node, type Port, type Stop } from "../../language/flow/dependences";
import { ANY_FIELD, type Field, fieldsAt, pathsAt } from "../../language/flow/fields";
import type { GatewayCall } from "../../language/flow/program";
import { copiesColumns } from "../../language/flow/sources";
import { type Path, pathInto, Strength, WHOLE } from "../../language/flow/values";
import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import { inBackticks } from "../../protocol/text";
import { needsOfMain } from "../analysis/needs";
import { perProject } from "../analysis/per-project";
import { programOfMain } from "../analysis/programs";
import { showTarget, touchesOf } from "../analysis/reach";
import { type Runner, runnersOf } from "../analysis/source-users";
import { parametersOf } from "../analysis/step-parameters";
import type { Hop } from "../analysis/why";
import type { Project } from "../project";
import type { Step, Workflow } from "../workflows/workflow";
import type { Sink, Source } from "./flow";
import { cellsRead, cellsWritten, isFileCell, isOriginCell } from "./stores";

/** Something in a workflow that a sink depends on, with the things that depend on it in turn. */
export interface Vertex {
  readonly users: Use[];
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

/** A step's program, or the one file that runs. */
interface Part {
  readonly step: Step | undefined;
  readonly graph: Dependences;
  /** A node has two vertices: one for the ways that may still go up to a caller, and one for those inside a call. */
  readonly open: Map<Node, Vertex>;
  readonly inCall: Map<Node, Vertex>;
}

const STORING: CapabilitySet = setOf("db.query", "fs.write");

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
  size = 0;
  sinkCount = 0;
  private readonly workflow: Workflow | undefined;
  private readonly runners: ReadonlyMap<Step | undefined, Runner>;
  private readonly parts = new Map<Step | undefined, Part>();
  private readonly named = new Map<string, Vertex>();
  private readonly pending: (() => void)[] = [];
  private writes: { byCell: Map<string, [Part, GatewayCall][]>; origins: string[] } | undefined;

  /** `trusted` names functions as `REAL_PATH#NAME`. */
  constructor(
    private readonly project: Project,
    file: FileId,
    private readonly least: Strength,
    private readonly trusted: readonly string[],
  ) {
    this.workflow = project.roleOf(file) === "workflow" ? project.workflow(file) : undefined;
    this.runners = new Map(runnersOf(project, file).map((runner) => [runner.use?.step, runner]));
  }

  /** The programs that were too large to follow. */
  get givenUp(): FileId[] {
    return [...this.parts].flatMap(([step, { graph }]) => (graph.hasGivenUp && this.runners.get(step)?.source) || []);
  }

  /** Adds the calls of these capabilities for which `nodeOf` gives what to follow, and all that they depend on. */
  addSinks(
    capabilities: CapabilitySet,
    nodeOf: (graph: Dependences, call: GatewayCall, sink: Sink) => Node | undefined,
  ): void {
    for (const [part, call] of this.callsOf(capabilities)) {
      for (const sink of endsOf(part, call)) {
        const node = nodeOf(part.graph, call, sink);
        if (!node) continue;
        const vertex = this.vertex(sink);
        this.connect(vertex, this.vertexOf(part, node), Strength.text);
        this.sinkCount++;
      }
    }
    for (const connect of this.pending) connect();
    this.pending.length = 0;
  }

  private *callsOf(capabilities: CapabilitySet): Iterable<[Part, GatewayCall]> {
    for (const [step, { source }] of this.runners) {
      const part = needsOfMain(this.project, source) & capabilities ? this.partOf(step) : undefined;
      for (const call of part?.graph.program.calls ?? []) {
        if (part && hasCapability(capabilities, call.capability)) yield [part, call];
      }
    }
  }

  private partOf(step: Step | undefined): Part | undefined {
    const known = this.parts.get(step);
    const source = known ? undefined : this.runners.get(step)?.source;
    if (!source) return known;
    const graph = dependencesOf(this.project, JSON.stringify([source, this.least, this.trusted]));
    this.parts.set(step, { step, graph, open: new Map(), inCall: new Map() });
    return this.parts.get(step);
  }

  private vertex(sink?: Sink): Vertex {
    this.size++;
    return { users: [], sink, search: undefined, seen: undefined };
  }

  private connect(to: Vertex, from: Vertex | undefined, strength: Strength, stop?: Use["stop"]): void {
    if (strength >= this.least) from?.users.push({ by: to, strength, stop });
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

  /** A vertex that belongs to the workflow, and to none of its programs. */
  private shared(key: string, connect: (vertex: Vertex) => void): Vertex {
    const known = this.named.get(key);
    if (known) return known;
    const vertex = this.vertex();
    this.named.set(key, vertex);
    this.pending.push(() => connect(vertex));
    return vertex;
  }

  private connectPort(vertex: Vertex, part: Part, port: Port): void {
    const { workflow, project } = this;
    const { step, graph } = part;
    if (port.kind === "answer") this.addAnswer(vertex, part, port.call, port.field);
    else if (port.kind === "stored") this.connectStores(vertex, part, port.call);
    if (!workflow || !step) return;
    if (port.kind === "start") {
      this.connect(vertex, this.gatesBefore(workflow, step), Strength.control);
      if (startsAfresh(step)) this.connect(vertex, this.vertexOf(part, graph.actors.ownFailure()), Strength.control);
    } else if (port.kind === "input") {
      const { name, call } = port;
      const from =
        name === undefined
          ? this.resultsBefore(workflow, step)
          : this.resultOf(workflow.inputSource(step, name), WHOLE);
      const label = `step ${inBackticks(step.id)} reads it as an input`;
      this.connect(vertex, from, Strength.text, { label, location: locateIn(call.owner, call.at) });
    } else if (port.kind === "parameter") {
      const parameter = parametersOf(project, workflow, step)[port.index];
      const main = graph.program.entries[0]?.function;
      const written = main?.checked.item.parameters[port.index]?.name;
      if (!parameter?.source || !main || !written) return;
      const { name, type, source, takes } = parameter;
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

  private addAnswer(vertex: Vertex, part: Part, call: GatewayCall, field: Field): void {
    for (const end of endsOf(part, call)) this.sources.push({ source: { ...end, field }, vertex });
  }

  private payloadOf(step: Step, field: Field): Vertex {
    const { id, idLocation: location } = step;
    const target = { text: id, isWhole: true };
    return this.shared(JSON.stringify([id, field]), (vertex) => {
      this.sources.push({ source: { capability: "trigger", target, step, name: id, location, field }, vertex });
    });
  }

  private resultOf(step: Step | undefined, path: Path): Vertex | undefined {
    if (step?.kind === "external_trigger") return this.payloadOf(step, ANY_FIELD);
    const part = step && this.partOf(step);
    if (!step || !part) return undefined;
    return this.shared(`result ${path} ${step.id}`, (vertex) => {
      const hop = { label: `step ${inBackticks(step.id)} gives it as its result`, location: step.idLocation };
      this.connect(vertex, this.vertexOf(part, part.graph.result(path)), Strength.text, hop);
    });
  }

  private resultsBefore(workflow: Workflow, step: Step): Vertex {
    return this.shared(`results ${step.id}`, (vertex) => {
      for (const earlier of workflow.dependenciesOf(step)) {
        this.connect(vertex, this.resultOf(earlier, WHOLE), Strength.text);
        this.connect(vertex, this.resultsBefore(workflow, earlier), Strength.text);
      }
    });
  }

  /** A confidence score decides whether the steps behind its gate run unasked. */
  private gatesBefore(workflow: Workflow, step: Step): Vertex {
    return this.shared(`gates ${step.id}`, (vertex) => {
      for (const earlier of workflow.dependenciesOf(step)) {
        this.connect(vertex, this.gatesBefore(workflow, earlier), Strength.control);
      }
      const score = step.kind === "approval_gate" ? step.confidenceGate?.sourceStep : undefined;
      if (!score) return;
      const hop = { label: `it is the score of gate ${inBackticks(step.id)}`, location: score.location };
      this.connect(vertex, this.resultOf(workflow.stepNamed(score.text), WHOLE), Strength.control, hop);
    });
  }

  private connectStores(vertex: Vertex, { graph }: Part, read: GatewayCall): void {
    const { byCell, origins } = this.allWrites();
    const cells = new Set(touchesOf(graph.program, read).flatMap((touch) => cellsRead(touch, origins)));
    const hop = { label: `\`${read.name}\` may read it back`, location: locateIn(read.owner, read.at) };
    for (const cell of cells) {
      const strength = isFileCell(cell) ? Strength.text : Strength.data;
      if (!byCell.has(cell) || strength < this.least) continue;
      const written = this.shared(`cell ${cell}`, (stored) => {
        for (const [part, call] of byCell.get(cell) ?? []) this.connectWrite(stored, part, call);
      });
      this.connect(vertex, written, strength, hop);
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

  private allWrites(): NonNullable<FlowGraph["writes"]> {
    if (this.writes) return this.writes;
    const byCell = new Map<string, [Part, GatewayCall][]>();
    for (const [part, call] of this.callsOf(STORING)) {
      for (const cell of new Set(touchesOf(part.graph.program, call).flatMap(cellsWritten)))
        addTo(byCell, cell, [part, call]);
    }
    this.writes = { byCell, origins: [...byCell.keys()].filter(isOriginCell) };
    return this.writes;
  }
}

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
