import type { CapabilityName } from "../../capabilities/capabilities";
import type { SureCalls } from "./control";
import type { GatewayCall, Instance, Program } from "./program";
import { type Question, Solver } from "./solver";

/** The calls of one capability that every run of a program makes, if it gets to its end. */
export class CallCounts {
  readonly total: number;
  private readonly solver = new Solver(0);
  private readonly questions = new Map<Instance, Question<number>>();

  constructor(
    private readonly program: Program,
    private readonly capability: CapabilityName,
  ) {
    const [main] = program.entries;
    this.total = main ? this.ofInstance(main) : 0;
  }

  /** The call that has that many sure ones before it. Where the program branches, that of the first branch. */
  after(count: number): GatewayCall | undefined {
    let [instance] = this.program.entries;
    let calls = instance?.graph.sureCalls ?? [];
    let left = count;
    for (const entered = new Set([instance]); instance; ) {
      const from = instance;
      const item = calls.find((each) => {
        const made = this.count(from, each);
        if (left < made) return true;
        left -= made;
        return false;
      });
      if (!item) return undefined;
      if ("oneOf" in item) calls = item.oneOf[0] ?? [];
      else if ("body" in item) [calls, left] = [item.body, left % this.sum(from, item.body)];
      else if (item.gateway) return this.program.calls.find((each) => each.instance === from && each.call === item);
      else {
        [instance] = from.callees.get(item) ?? [];
        if (!instance || entered.has(instance)) return undefined;
        entered.add(instance);
        calls = instance.graph.sureCalls;
      }
    }
    return undefined;
  }

  private ofInstance(instance: Instance): number {
    // A recursion with no way out would count for ever.
    const question =
      this.questions.get(instance) ??
      this.solver.question(({ answer, revisions }) =>
        revisions > 1 ? answer : this.sum(instance, instance.graph.sureCalls),
      );
    this.questions.set(instance, question);
    return this.solver.ask(question);
  }

  private sum(instance: Instance, calls: SureCalls): number {
    const total = calls.reduce((sum, each) => sum + this.count(instance, each), 0);
    return Math.min(total, Number.MAX_SAFE_INTEGER);
  }

  private count(instance: Instance, item: SureCalls[number]): number {
    if ("body" in item) return item.times * this.sum(instance, item.body);
    if (!("oneOf" in item) && item.gateway) return item.gateway.capability === this.capability ? 1 : 0;
    const counts =
      "oneOf" in item
        ? item.oneOf.map((calls) => this.sum(instance, calls))
        : (instance.callees.get(item) ?? []).map((callee) => this.ofInstance(callee));
    return counts.reduce((least, count) => Math.min(least, count), counts[0] ?? 0);
  }
}
