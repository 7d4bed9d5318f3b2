// What a step or a program can newly touch, and whose data newly gets to its calls.
import { type CapabilitySet, NO_CAPABILITIES, setOf } from "../../capabilities/capability-set";
import { tokensOf } from "../../capabilities/sql";
import type { KnownText } from "../../capabilities/target";
import { statementsOf } from "../../language/flow/sources";
import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import { locateIn } from "../../language/module";
import { sourceOf } from "../analysis/needs";
import { programOfMain } from "../analysis/programs";
import { describeTouch, NO_CHANGE, reachOf, showTarget, type Touch } from "../analysis/reach";
import type { Flow, Source } from "../flows/flow";
import { deniedFlows, flowsOf } from "../flows/flows";
import { type Project, perProject } from "../project";
import type { Step } from "../workflows/workflow";
import type { Holder, Pairing } from "./holders";

/** The capabilities that its code really calls. Taking a parameter is a call of `step.input`. */
export function reachedBy({ project, source }: Holder): CapabilitySet {
  if (!source) return NO_CAPABILITIES;
  const takesInputs = project.module(source)?.functionNamed("main")?.item.parameters.length;
  return reachOf(project, source).reduce(
    (set, { capability }) => set | setOf(capability),
    takesInputs ? setOf("step.input") : NO_CAPABILITIES,
  );
}

export function gainedReach(is: Holder, was: Holder | undefined): Touch[] {
  const factsOf = (holder: Holder | undefined): Fact<Touch>[] =>
    (holder?.source ? reachOf(holder.project, holder.source) : []).filter(canBeGained).map((touch) => ({
      subject: touch,
      kind: touch.capability,
      parts: [withPort(touch), wholeOrAny(touch.capability === "db.query" ? touch.change : touch.action)],
    }));
  return newAmong(factsOf(is), factsOf(was));
}

/** What a query reads counts by where it flows. */
function canBeGained(touch: Touch): boolean {
  if (touch.capability === "db.query") return touch.action === "write" && touch.change !== NO_CHANGE;
  return describeTouch(touch) !== undefined;
}

function withPort({ target, port }: Touch): KnownText {
  return port ? { ...target, text: `${target.text}:${port}` } : target;
}

export interface GainedFlow {
  readonly flow: Flow;
  /** It was there before, but a rule of the policy let it pass then and denies it now. */
  readonly isNewlyDenied: boolean;
  /** Tells it from every other flow to the same step. */
  readonly key: string;
}

/** Compares the flows of each workflow and program, which it finds only once. */
export class FlowComparison {
  private readonly found = new Map<string, ReadonlyMap<Step | undefined, Flow[]>>();

  constructor(private readonly pairing: Pairing) {}

  gainedBy(is: Holder, was: Holder | undefined): GainedFlow[] {
    if (!is.source || flowsOf(is.project, is.file).extent === "some") return [];
    const gained = (which: "all" | "denied"): GainedFlow[] => {
      const current = this.flowsTo(is, is, which).map((flow) => this.factOf(is, flow));
      const old = was && current.length > 0 ? this.flowsTo(was, is, which).map((flow) => this.factOf(was, flow)) : [];
      // Data that used to get there could steer the call as well.
      const steering = old.map((fact) => ({ ...fact, kind: fact.kind.replace(/^data/, "control") }));
      return newAmong(
        current.map((fact) => ({
          ...fact,
          subject: { flow: fact.subject, isNewlyDenied: which === "denied", key: keyOf(fact) },
        })),
        [...old, ...steering],
      );
    };
    const byKey = new Map([...gained("denied"), ...gained("all")].map((each) => [each.key, each]));
    return [...byKey.values()];
  }

  /** Both revisions are held to today's rules, since a new rule is no gain. */
  private flowsTo({ project, file, step }: Holder, today: Holder, which: "all" | "denied"): readonly Flow[] {
    const key = JSON.stringify([project === today.project, file, today.file, which]);
    let bySink = this.found.get(key);
    if (!bySink) {
      const rules = today.project.policyFor(today.file).policy?.denyFlows ?? [];
      const flows = which === "all" ? flowsOf(project, file).flows : deniedFlows(project, file, rules);
      const grouped = new Map<Step | undefined, Flow[]>();
      for (const flow of flows) addTo(grouped, flow.to.step, flow);
      this.found.set(key, grouped);
      bySink = grouped;
    }
    return bySink.get(step) ?? [];
  }

  /** It leaves out the source's step, so that fetching the same data in another step is no gain. */
  private factOf({ project, file }: Holder, flow: Flow): Fact<Flow> {
    const { from, to, kind } = flow;
    const trigger = from.capability === "trigger" && (this.pairing.successorOf(from.step) ?? from.step);
    const { name } = from.field;
    // A column that the SQL computes is one more field beside the others, and does not stand for them all.
    const isComputed = name === "*" && from.capability === "db.query";
    const field = isComputed
      ? `* ${selectionAt(project, file, from)}`
      : name === "*"
        ? undefined
        : JSON.stringify(name);
    return {
      subject: flow,
      kind: `${kind} ${from.capability} ${to.capability}`,
      parts: [trigger ? wholeOrAny(trigger.id) : from.target, to.target, wholeOrAny(field)],
    };
  }
}

function selectionAt(project: Project, file: FileId, { step, location }: Source): string {
  return selectionsIn(project, (step && sourceOf(step)) || file).get(`${location.start} ${location.file}`) ?? "";
}

/** For the place of each query, its SQL less the clauses that only pick rows. */
const selectionsIn = perProject((project, source: FileId) => {
  const program = programOfMain(project, source);
  const selections = new Map<string, string>();
  for (const call of program.calls.filter(({ capability }) => capability === "db.query")) {
    const statements = statementsOf(program, call).map(({ text }) => {
      const words = tokensOf(text.toLowerCase());
      const last = words.lastIndexOf("from");
      const end = words.findIndex((word, at) => at > last && ["where", "order", "limit"].includes(word));
      return words.slice(0, end < 0 || words[0] !== "select" ? undefined : end).join(" ");
    });
    const { file, start } = locateIn(call.owner, call.at);
    selections.set(`${start} ${file}`, (selections.get(`${start} ${file}`) ?? "") + statements.join(";"));
  }
  return selections;
});

/** One thing that a holder can do. Of each part, such as a host or a method, only the start may be known, or nothing. */
interface Fact<Subject> {
  readonly subject: Subject;
  readonly kind: string;
  readonly parts: readonly KnownText[];
}

function wholeOrAny(text: string | undefined): KnownText {
  return { text: text ?? "", isWhole: text !== undefined };
}

function keyOf({ kind, parts }: Fact<unknown>): string {
  return JSON.stringify([kind, ...parts.map((part) => [showTarget(part), part.isWhole])]);
}

/**
 * Those that no old fact covers. A folder covers what is in it. An "any" covers only what has taken its place: while it
 * is still there, a host that is written beside it is news to a reviewer.
 */
function newAmong<Subject>(current: readonly Fact<Subject>[], old: readonly Fact<unknown>[]): Subject[] {
  const [oldKeys, currentKeys] = [new Set(old.map(keyOf)), new Set(current.map(keyOf))];
  const wide = new Map<string, { fact: Fact<unknown>; isGone: boolean }[]>();
  for (const fact of new Map(old.map((each) => [keyOf(each), each])).values()) {
    if (fact.parts.every(({ isWhole }) => isWhole)) continue;
    addTo(wide, fact.kind, { fact, isGone: !currentKeys.has(keyOf(fact)) });
  }
  const isCovered = ({ kind, parts }: Fact<unknown>): boolean =>
    (wide.get(kind) ?? []).some(({ fact, isGone }) =>
      fact.parts.every(({ text, isWhole }, index) => {
        const part = parts[index] as KnownText;
        if (part.text === text && part.isWhole === isWhole) return true;
        return !isWhole && (text === "" ? isGone : part.text.startsWith(text));
      }),
    );
  return current.filter((fact) => !oldKeys.has(keyOf(fact)) && !isCovered(fact)).map(({ subject }) => subject);
}
