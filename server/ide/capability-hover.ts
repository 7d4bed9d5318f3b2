import { type CapabilityName, capability } from "../capabilities/capabilities";
import { hasCapability } from "../capabilities/capability-set";
import { BUILTINS } from "../language/builtins";
import type { FileId } from "../language/location";
import { judge, type Verdict } from "../project/analysis/verdict";
import type { Project } from "../project/project";
import { explainNeed } from "./capability-hover-why";
import type { CapabilityMention } from "./capability-names";
import { code, DIVIDER, type Inline, link, list, type Markup, paragraph, prose, strong } from "./markup";

const MAX_VERDICTS = 4;

const VERDICT_WORDS: Record<Verdict["kind"], string> = {
  allowed: "Allowed.",
  denied: "Denied.",
  unknown: "No verdict.",
};

/** What the capability is, what the policy says to it, and why this place needs it. */
export function capabilityHover(project: Project, mention: CapabilityMention): Markup {
  const { file, capability: name } = mention;
  const verdicts = verdictsFor(project, file, name).map(({ kind, reason, location }) =>
    paragraph(strong(VERDICT_WORDS[kind]), " ", ...prose(reason), ...(location ? [" ", link("Show", location)] : [])),
  );
  return [
    ...describeCapability(name),
    ...ownAnswers(project, file, name),
    DIVIDER,
    ...missingDeclaration(mention),
    ...verdicts,
    ...explainNeed(project, mention),
  ];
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

function missingDeclaration({ owner, capability: name }: CapabilityMention): Markup {
  const signature = owner?.checked.signature;
  if (!signature || hasCapability(signature.declared, name)) return [];
  return [paragraph(strong("Not declared."), " ", code(signature.name), " must declare it, whatever the policy says.")];
}

/** A source file answers to the policy of each workflow that runs it. */
function ruledBy(project: Project, file: FileId): FileId[] {
  const steps = project.roleOf(file) === "source" ? project.stepsUsing(file) : [];
  return steps.length > 0 ? [...new Set(steps.map(({ workflow }) => workflow.file))] : [file];
}

function verdictsFor(project: Project, file: FileId, name: CapabilityName): Verdict[] {
  const role = project.roleOf(file);
  const ofPackage = packageVerdict(project, file, name);
  if (role === "package-policy") return ofPackage;
  const policies = ruledBy(project, file).map((each) => project.policyFor(each, role === "policy" ? file : undefined));
  const verdicts = new Map(policies.map((policy) => [policy.file ?? policy.name, judge(policy, name)]));
  return [...verdicts.values(), ...ofPackage].slice(0, MAX_VERDICTS);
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
