import { paragraph, prose, toMarkdown } from "../../ide/markup";
import {
  type Aspects,
  type CapabilityDiff,
  type Change,
  hasGains,
  type PolicyChange,
} from "../../project/analysis/capability-diff";
import type { WeakenedCheck } from "../../project/analysis/weakened-checks";
import type { Project } from "../../project/project";
import { routesJson } from "../../rules/routes-json";
import { colorsFor, displayLocation, displayPath, printable } from "../terminal";
import { routeLines } from "./route-lines";

interface DiffView {
  readonly project: Project;
  readonly revision: string;
  readonly diff: CapabilityDiff;
  /** False if errors in the working tree may hide a gain. */
  readonly isComplete: boolean;
}

export function diffText(view: DiffView): string[] {
  const colors = colorsFor(process.stdout);
  const changes = view.diff.changes.flatMap((change) => [
    colors.bold(printable(titleOf(change))),
    ...change.lost.map((each) => colors.green(`  - ${describe(each, "no longer")}`)),
    ...change.gained.flatMap((each) => [
      colors.red(`  + ${describe(each, "now")}`),
      ...routeLines(view.project, each.routes, "      "),
    ]),
    ...(change.gained.length === 0 ? [""] : []),
  ]);
  const policies = view.diff.policies.flatMap((change) => [
    colors.bold(printable(policyTitle(change))),
    ...change.allows.map((phrase) => colors.red(printable(`  + allows ${phrase}`))),
    "",
  ]);
  const weakened = view.diff.weakened.flatMap((each) => [colors.red(printable(describeWeakened(each))), ""]);
  return [...changes, ...policies, ...weakened, printable(conclusion(view))];
}

export function diffMarkdown(view: DiffView): string[] {
  const changes = view.diff.changes.flatMap((change) => [
    `### ${markdownOf(titleOf(change))}`,
    "",
    ...change.gained.flatMap((each) => [
      `- **Gained** ${describe(each, "now")}`,
      ...each.routes.routes.map((route) => {
        const hops = route.map(({ label, location }) => `${label} (\`${displayLocation(view.project, location)}\`)`);
        return `  - ${hops.map(markdownOf).join(" → ")}`;
      }),
    ]),
    ...change.lost.map((each) => `- Lost ${describe(each, "no longer")}`),
    "",
  ]);
  const policies = view.diff.policies.flatMap((change) => [
    `### ${markdownOf(policyTitle(change))}`,
    "",
    ...change.allows.map((phrase) => `- **Newly allows** ${markdownOf(phrase)}`),
    "",
  ]);
  const checks = view.diff.weakened.map((each) => `- ${markdownOf(describeWeakened(each))}`);
  const weakened = checks.length > 0 ? ["### Weakened checks", "", ...checks, ""] : [];
  return ["## Capability changes", "", markdownOf(conclusion(view)), "", ...changes, ...policies, ...weakened];
}

export function diffJson({ project, revision, diff, isComplete }: DiffView): object {
  return {
    revision,
    has_gains: hasGains(diff),
    complete: isComplete,
    changes: diff.changes.map(({ kind, name, file, gained, lost }) => ({
      kind,
      name: name ?? null,
      file: displayPath(file),
      gained: gained.map((each) => ({ ...each, routes: routesJson(project, each.routes.routes, displayPath) })),
      lost,
    })),
    policies: diff.policies.map(({ name, replaces, allows }) => ({
      name,
      replaces: replaces ?? null,
      newly_allows: allows,
    })),
    weakened_checks: diff.weakened.map(({ file, change }) => ({ file: displayPath(file), change })),
  };
}

function titleOf({ kind, name, file }: Change): string {
  return `${kind} ${name === undefined ? "" : `\`${name}\` in `}\`${displayPath(file)}\``;
}

function policyTitle({ name, replaces }: PolicyChange): string {
  return `policy \`${name}\`${replaces === undefined ? "" : `, in place of \`${replaces}\``}`;
}

function describeWeakened({ file, change }: WeakenedCheck): string {
  return `\`${displayPath(file)}\` ${change}.`;
}

function describe({ capability, listed, needed }: Aspects, when: string): string {
  const aspects = [...(listed ? ["listed"] : []), ...(needed ? ["needed"] : [])];
  return `\`${capability}\`, ${when} ${aspects.join(" and ")}`;
}

function conclusion({ revision, diff, isComplete }: DiffView): string {
  if (hasGains({ ...diff, weakened: [] })) return `Capabilities were gained since \`${revision}\`.`;
  if (hasGains(diff)) return `Checks were weakened since \`${revision}\`, so a gain could pass unseen.`;
  return isComplete
    ? `Nothing was gained since \`${revision}\`.`
    : `Errors prevent a full comparison with \`${revision}\`.`;
}

function markdownOf(sentence: string): string {
  return toMarkdown([paragraph(...prose(printable(sentence)))]);
}
