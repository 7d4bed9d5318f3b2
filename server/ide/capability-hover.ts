import { type CapabilityName, capability } from "../capabilities/capabilities";
import { hasCapability, namesIn } from "../capabilities/capability-set";
import { BUILTINS } from "../language/builtins";
import type { FileId } from "../language/location";
import { locateIn, type Module, type PlacedFunction, type Use } from "../language/module";
import { anyRunner, runnersReaching, usersInProject } from "../project/analysis/source-users";
import { judgePolicy, RunVerdicts, type Verdict, worstOf } from "../project/analysis/verdict";
import { judgeStep } from "../project/analysis/workflow-graph";
import type { Project } from "../project/project";
import { flowHover, MAX_RUNNERS } from "./call-flows";
import { explainNeed } from "./capability-hover-why";
import { type CapabilityMention, stepAround } from "./capability-names";
import { code, DIVIDER, type Inline, link, list, type Markup, paragraph, prose, strong } from "./markup";
import { effectAt } from "./source/names";

const MAX_VERDICTS = 4;

const VERDICT_WORDS: Record<Verdict["kind"], string> = {
  allowed: "Allowed.",
  denied: "Denied.",
  unknown: "No verdict.",
};

/** What the capability is, what the policy says to it, and why this place needs it. */
export function capabilityHover(project: Project, mention: CapabilityMention): Markup {
  const { file, capability: name } = mention;
  const general = [...describeCapability(name), ...ownAnswers(project, file, name)];
  const verdicts = showVerdicts(verdictsFor(project, mention));
  // A hover shows only a few lines unscrolled, and at a call those belong to that call.
  const [first, second] = mention.use
    ? [[...verdicts, ...flowHover(project, file, mention.start)], general]
    : [general, verdicts];
  return [...first, DIVIDER, ...second, ...explainNeed(project, mention)];
}

/** The verdicts on what a call of a function leads to. Empty anywhere else. */
export function callHover(project: Project, file: FileId, offset: number): Markup {
  const { placed, use } = effectAt(project.module(file), offset) ?? {};
  if (!placed || !use) return [];
  const runs = runsOf(project, placed.module);
  const verdicts = namesIn(use.needs).flatMap((name) => verdictsOnUses(project, runs, placed, [use], name));
  return [DIVIDER, ...showVerdicts(verdicts)];
}

export function showVerdicts(verdicts: readonly Verdict[]): Markup {
  const distinct = [...new Map(verdicts.map((each) => [each.reason, each])).values()];
  // A denial must not be among those that are left out.
  const shown = distinct.toSorted((left, right) => Number(right.kind === "denied") - Number(left.kind === "denied"));
  return shown
    .slice(0, MAX_VERDICTS)
    .map(({ kind, reason, location }) =>
      paragraph(strong(VERDICT_WORDS[kind]), " ", ...prose(reason), ...(location ? [" ", link("Show", location)] : [])),
    );
}

/** For the steps and the programs that run the module, each of which has its own verdicts. */
export function runsOf(project: Project, module: Module): RunVerdicts[] {
  const runners = runnersReaching(project, usersInProject(project), module, anyRunner);
  return runners.slice(0, MAX_RUNNERS).map((runner) => new RunVerdicts(project, runner));
}

/** The worst verdict of each run on these uses of a function. Where no run gets to them, they are judged as if one did. */
export function verdictsOnUses(
  project: Project,
  runs: readonly RunVerdicts[],
  owner: PlacedFunction,
  uses: readonly Use[],
  name: CapabilityName,
): Verdict[] {
  const verdicts = runs.flatMap(
    (run) => worstOf(uses.flatMap((use) => run.onCall(name, locateIn(owner, use)) ?? [])) ?? [],
  );
  if (verdicts.length > 0) return verdicts;
  const { declared } = owner.checked.signature;
  const lacking = hasCapability(declared, name) ? undefined : owner;
  const own = runs.filter(({ runner }) => runner.source === owner.module.file);
  const { file } = owner.module;
  const asIf = own.length > 0 ? own : [new RunVerdicts(project, { file, source: file, use: undefined })];
  return asIf.map((run) => run.judge(name, lacking));
}

export function describeCapability(name: CapabilityName): Markup {
  const { permits, typicalUse, demoAnswer, alias, keyword } = capability(name);
  const words = BUILTINS.filter((builtin) => builtin.capability === name).map((builtin) => builtin.name);
  const neededBy = [...words, ...(keyword ? [keyword] : [])].flatMap((word): Inline[] => [code(word), ", "]);
  return [
    paragraph(strong(name), ...(alias ? [" (or ", code(alias), ")"] : []), ` permits ${permits}.`),
    list([
      [`Typical use: ${typicalUse}`],
      ["Needed by: ", ...neededBy, `${neededBy.length > 0 ? "and " : ""}host functions that declare it`],
      [`In demo mode: ${demoAnswer}`],
    ]),
  ];
}

/** A source file answers to the policy of each workflow that runs it. */
function ruledBy(project: Project, file: FileId): FileId[] {
  const steps = project.roleOf(file) === "source" ? project.stepsUsing(file) : [];
  return steps.length > 0 ? [...new Set(steps.map(({ workflow }) => workflow.file))] : [file];
}

function verdictsFor(project: Project, mention: CapabilityMention): Verdict[] {
  const { file, capability: name, owner, use } = mention;
  if (owner)
    return verdictsOnUses(project, runsOf(project, owner.module), owner, use ? [use] : owner.checked.uses, name);
  const listing = stepAround(project, mention);
  const judged = listing && judgeStep(project, listing.workflow, listing.step).capabilities;
  if (judged) return judged.filter((each) => each.name === name).map(({ verdict }) => verdict);
  const role = project.roleOf(file);
  const ofPackage = packageVerdict(project, file, name);
  if (role === "package-policy") return ofPackage;
  return [judgePolicy(project.policyFor(file, role === "policy" ? file : undefined), name), ...ofPackage];
}

function packageVerdict(project: Project, file: FileId, name: CapabilityName): Verdict[] {
  const role = project.roleOf(file);
  const manifest = role === "manifest" ? project.manifest(file) : undefined;
  const policy =
    role === "package-policy" ? project.packagePolicy(file) : manifest && project.packagePolicyOf(manifest);
  if (policy?.allowed === undefined) return [];
  const isAllowed = hasCapability(policy.allowed, name);
  const reason = `\`policy.ax.json\` ${isAllowed ? "lets" : "does not let"} the package need \`${name}\`.`;
  return [{ kind: isAllowed ? "allowed" : "denied", reason, location: policy.list?.key }];
}

function ownAnswers(project: Project, file: FileId, name: CapabilityName): Markup {
  const demoFile = project.demoFileFor(ruledBy(project, file)[0] ?? file);
  const answer = demoFile && project.demo(demoFile)?.answers.find((each) => each.capability === name);
  return answer ? [paragraph("Your own answers in ", link("demo.json", answer.location), " come first.")] : [];
}
