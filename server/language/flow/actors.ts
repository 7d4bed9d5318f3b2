import { isDeclared, type Type } from "../types";
import type { Dependences, Node, Stop } from "./dependences";
import type { GatewayCall, Instance } from "./program";
import { ITSELF, type Message, type Path, Strength, SUCCESS, WHOLE } from "./values";

/** What passes between the actors of one program. Any message may arrive at any `receive` that takes its type. */
export class Actors {
  /** Whether some `receive` can take an actor's failure. Otherwise a failure ends the run, which is no flow. */
  readonly catchesFailures: boolean;
  private readonly calls: readonly GatewayCall[];
  private readonly nodes = new Map<string | Instance, Node>();

  constructor(private readonly graph: Dependences) {
    const { calls, instances } = graph.program;
    this.calls = calls.filter(({ name, instance }) => (name === "send" || name === "spawn") && !isHost(instance));
    this.catchesFailures =
      this.calls.length > 0 && instances.some((each) => each.graph.messages.some(({ type }) => takesFailure(type)));
  }

  connectMessage(to: Node, instance: Instance, { type, at }: Message, path: Path): void {
    const { graph } = this;
    const kind = isDeclared(type) ? type.name : type.kind;
    const sent = this.node(`sent ${kind} ${path}`, (node) => {
      for (const { instance: sender, call } of this.calls) {
        const [message, written] = [call.arguments[1], call.written[1]];
        if (!message || !written || !mayFit(sender.function.checked.typeOf(written), type)) continue;
        graph.link(node, sender, message, path, Strength.text, "shared", {
          what: "sent",
          owner: sender.function,
          at: call.at,
        });
      }
    });
    const stop: Stop = { what: "received", owner: instance.function, at };
    graph.connect(to, sent, Strength.text, "shared", stop);
    graph.connect(to, this.order(), Strength.control, "shared", stop);
    if (takesFailure(type))
      graph.connect(to, this.failure(), path === ITSELF ? Strength.data : Strength.text, "shared", stop);
  }

  /** Whatever decides which actors there are, who sends to whom, and so when each runs and which message it gets. */
  order(): Node | undefined {
    if (this.calls.length === 0) return undefined;
    const { graph } = this;
    return this.node("order", (node) => {
      for (const { instance, call } of this.calls) {
        graph.connectControl(node, instance, call.control, "shared", {
          what: "sent",
          owner: instance.function,
          at: call.at,
        });
        if (call.arguments[0]) graph.link(node, instance, call.arguments[0], ITSELF, Strength.control, "shared");
      }
      for (const instance of graph.program.instances) {
        for (const { control } of instance.graph.messages) graph.connectControl(node, instance, control, "shared");
      }
      // A failure wakes its parent sooner or later, which matters only if another actor sends or spawns meanwhile.
      const spawned = runBy(this.spawned());
      if (this.calls.some(({ instance }) => spawned.has(instance)))
        graph.connect(node, this.failure(), Strength.control, "shared");
    });
  }

  /** All that the actor, or else any actor, reads. Any of it may make it fail, and its message may quote that. */
  failure(actor?: Instance): Node | undefined {
    if (!this.catchesFailures) return undefined;
    return this.node(actor ?? "failure", (node) => this.connectAllRead(node, runBy(actor ? [actor] : this.spawned())));
  }

  private spawned(): Instance[] {
    return this.graph.program.instances.filter(({ callers }) => callers.some(({ call }) => call.isSpawned));
  }

  /** Whatever can make the program fail by itself, for a step that is then tried again from its start. */
  ownFailure(): Node {
    const { graph } = this;
    const { entries } = graph.program;
    return this.node("own failure", (node) => {
      if (this.calls.length > 0) this.connectAllRead(node, runBy(this.spawned()));
      graph.connect(node, this.order(), Strength.control, "shared");
      for (const main of entries) {
        const { item, signature } = main.function.checked;
        const stop: Stop = { what: "failure", owner: main.function, at: item.name ?? item };
        graph.link(node, main, main.graph.success, ITSELF, Strength.control, "shared", stop);
        if (signature.result.kind === "result")
          graph.link(node, main, main.graph.result, ITSELF, Strength.control, "shared", stop);
      }
    });
  }

  private connectAllRead(node: Node, instances: ReadonlySet<Instance>): void {
    for (const instance of instances) {
      const { calls, messages } = instance.graph;
      for (const read of [...calls.filter(({ gateway }) => gateway), ...messages]) {
        const stop: Stop = { what: "failure", owner: instance.function, at: read.at };
        this.graph.link(node, instance, read, WHOLE, Strength.text, "shared", stop);
        if (read.kind === "call") this.graph.link(node, instance, read, SUCCESS, Strength.data, "shared", stop);
      }
    }
  }

  private node(key: string | Instance, connect: (node: Node) => void): Node {
    const known = this.nodes.get(key);
    if (known) return known;
    const node: Node = { inputs: [] };
    this.nodes.set(key, node);
    connect(node);
    return node;
  }
}

/** The instances and all that they call or spawn. */
function runBy(starts: readonly Instance[]): Set<Instance> {
  const all = new Set(starts);
  for (const { callees } of all) for (const callee of [...callees.values()].flat()) all.add(callee);
  return all;
}

function isHost(instance: Instance): boolean {
  return instance.function.checked.signature.isHost;
}

function takesFailure({ kind }: Type): boolean {
  return kind === "result" || kind === "unknown";
}

function mayFit(sent: Type, taken: Type): boolean {
  if (sent.kind === "unknown" || taken.kind === "unknown") return true;
  return sent.kind === taken.kind && (!isDeclared(sent) || (isDeclared(taken) && sent.name === taken.name));
}
