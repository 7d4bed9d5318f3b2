// The answers of a test. Its own come before those of `demo.json`, and what goes out into the world gets no stock answer.

import { didYouMean } from "../../../grammar/explanation";
import { CAPABILITIES, type CapabilityName, findCapability } from "../../capabilities/capabilities";
import { BRING_DATA } from "../../capabilities/flow-rules";
import type { Location } from "../../language/location";
import { closestName } from "../../language/suggest";
import { NET_REPLY } from "../../language/types";
import type { DemoAnswer, PlainJson } from "../../project/demo";
import type { AnsweredBy } from "../../protocol/run-report";
import { toPlain } from "../../vm/convert/plain";
import { showValue } from "../../vm/convert/show";
import type { CapabilityCall, CapabilitySite } from "../../vm/handlers";
import { Fault } from "../../vm/run-error";
import { type TypedValue, ValueError } from "../../vm/values/value";
import { DemoAnswers, findAnswer, giveAnswer, isSame } from "../demo-answers";
import type { HttpReply } from "../failures";
import type { RunPlan } from "../plan";
import { type Reporter, sourceArguments } from "../reporter";

/** The message is made of whole sentences, one to a line. */
export function testFault(...lines: readonly string[]): Fault {
  return new Fault("TestFailed", lines.join("\n"));
}

/** What one run of a test has to give. */
export class GivenAnswers {
  private readonly queues = new Map<CapabilityName, { readonly answers: DemoAnswer[]; taken: number }>();
  private readonly used = new Set<DemoAnswer>();

  /** `written` has a scenario's answers. A function's are queued while it runs. */
  constructor(readonly written: readonly DemoAnswer[] | undefined) {}

  queue(kind: DemoAnswer["kind"], name: string, value: TypedValue, location: Location): void {
    const capability = findCapability(name)?.name;
    if (!capability) {
      const meant = closestName(
        name,
        CAPABILITIES.map((each) => each.name),
      );
      throw testFault(
        `There is no capability \`${name}\`.`,
        didYouMean(meant) ?? "`boruna capability list` names them.",
      );
    }
    const queue = this.queues.get(capability) ?? { answers: [], taken: 0 };
    this.queues.set(capability, queue);
    const [base, plain] = [{ capability, args: [], location }, toPlain(value)];
    const isReply = value.type.kind === "record" && value.type.name === NET_REPLY.name && !value.type.file;
    const reply = plain as HttpReply;
    if (kind === "error") queue.answers.push({ ...base, kind, error: plain as string });
    else
      queue.answers.push({
        ...base,
        kind,
        ...(isReply ? { result: reply.body, reply } : { result: plain as PlainJson }),
      });
  }

  /** Of the written answers with the same `args`, each serves one call, and the last all further ones. */
  take(call: CapabilityCall, written: readonly DemoAnswer[]): DemoAnswer | undefined {
    const queue = this.queues.get(call.site.capability);
    if (queue && queue.taken < queue.answers.length) return queue.answers[queue.taken++];
    const first = written.length > 0 ? findAnswer(written, call.arguments) : undefined;
    if (!first) return undefined;
    const series = written.filter(({ args }) => isSame([...args], call.arguments.slice(0, first.args.length)));
    const answer = series.find((each) => !this.used.has(each)) ?? (series.at(-1) as DemoAnswer);
    this.used.add(answer);
    return answer;
  }

  firstUnused(): DemoAnswer | undefined {
    const queued = [...this.queues.values()].flatMap(({ answers, taken }) => answers[taken] ?? []);
    return queued[0] ?? this.written?.find((answer) => !this.used.has(answer));
  }
}

export class TestAnswers extends DemoAnswers {
  constructor(
    plan: RunPlan,
    reporter: Reporter,
    private readonly given: GivenAnswers,
  ) {
    super(plan, reporter);
  }

  override answererFor(site: CapabilitySite, tell: (who: AnsweredBy) => void): (call: CapabilityCall) => unknown {
    const written = this.answersFor(site, this.given.written ?? []);
    let current: CapabilityCall;
    const fromDemo = super.answererFor(site, (who) => {
      if (who === "stock" && BRING_DATA.includes(site.capability)) throw this.unanswered(current);
      tell(who);
    });
    return (call) => {
      current = call;
      const answer = this.given.take(call, written);
      try {
        if (!answer) return fromDemo(call);
        tell("test");
        return giveAnswer(answer, site, call.arguments, "the test's answer");
      } catch (error) {
        // A scenario that expects a failure must not pass on this one.
        throw error instanceof ValueError ? testFault(`The call cannot be answered: ${error.message}.`) : error;
      }
    };
  }

  private unanswered({ site, values }: CapabilityCall): Fault {
    const { name, capability } = site;
    const shown = sourceArguments(site, values).map((value) => showValue(value, 200));
    const { written } = this.given;
    const wayOut = written?.some((answer) => answer.capability === capability)
      ? `Each of the scenario's answers for \`${capability}\` has other \`args\`, or a result of another type.`
      : written
        ? `Give \`${capability}\` one under \`answers\`, or in \`demo.json\`.`
        : `Queue one before the call with \`demo_answer("${capability}", …)\`, or add one to \`demo.json\`.`;
    return testFault(`The test has no answer for \`${name}(${shown.join(", ")})\`.`, wayOut);
  }
}
