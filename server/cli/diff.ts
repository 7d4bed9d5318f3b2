import { type HolderChange, openProject, paragraph, prose, type RevisionDiff, toMarkdown } from "../engine/index";
import { nodeHost } from "../host/index";
import { placeText } from "../protocol/run-text";
import { routeLines } from "./explain";
import { failOn } from "./print-findings";
import { colorsFor, EXIT, printable, printJson, printLines } from "./terminal";

interface DiffFlags {
  readonly policy?: string;
  readonly json?: boolean;
  readonly format?: "text" | "json" | "markdown";
}

export async function diff(revision: string, path: string, flags: DiffFlags): Promise<void> {
  const engine = openProject(nodeHost(), [path], flags);
  const result = await (await engine.explaining()).diff(revision);
  if (flags.json || flags.format === "json") printJson(diffJson(result));
  else printLines(flags.format === "markdown" ? diffMarkdown(result) : diffText(result));
  process.exitCode = result.hasGains ? EXIT.failed : EXIT.fine;
  failOn(engine, result.errors, "a gain may be hidden");
}

function diffText(diff: RevisionDiff): string[] {
  const colors = colorsFor(process.stdout);
  const changes = diff.changes.flatMap((change) => [
    colors.bold(printable(titleOf(change))),
    ...change.lost.map((each) => colors.green(`  - ${describe(each, "no longer")}`)),
    ...change.gained.flatMap((each) => [colors.red(`  + ${describe(each, "now")}`), ...routeLines(each, "      ")]),
    ...(change.gained.length === 0 ? [""] : []),
  ]);
  const policies = diff.policies.flatMap((change) => [
    colors.bold(printable(policyTitle(change))),
    ...change.allows.map((phrase) => colors.red(printable(`  + allows ${phrase}`))),
    "",
  ]);
  const weakened = diff.weakened.flatMap((each) => [colors.red(printable(describeWeakened(each))), ""]);
  return [...changes, ...policies, ...weakened, printable(conclusion(diff))];
}

function diffMarkdown(diff: RevisionDiff): string[] {
  const changes = diff.changes.flatMap((change) => [
    `### ${markdownOf(titleOf(change))}`,
    "",
    ...change.gained.flatMap((each) => [
      `- **Gained** ${describe(each, "now")}`,
      ...each.routes.map((route) => {
        const hops = route.map(({ label, location }) => `${label} (\`${placeText(location)}\`)`);
        return `  - ${hops.map(markdownOf).join(" → ")}`;
      }),
    ]),
    ...change.lost.map((each) => `- Lost ${describe(each, "no longer")}`),
    "",
  ]);
  const policies = diff.policies.flatMap((change) => [
    `### ${markdownOf(policyTitle(change))}`,
    "",
    ...change.allows.map((phrase) => `- **Newly allows** ${markdownOf(phrase)}`),
    "",
  ]);
  const checks = diff.weakened.map((each) => `- ${markdownOf(describeWeakened(each))}`);
  const weakened = checks.length > 0 ? ["### Weakened checks", "", ...checks, ""] : [];
  return ["## Capability changes", "", markdownOf(conclusion(diff)), "", ...changes, ...policies, ...weakened];
}

function diffJson({ revision, hasGains, changes, policies, weakened, errors }: RevisionDiff): object {
  return {
    revision,
    has_gains: hasGains,
    complete: errors.length === 0,
    changes: changes.map(({ kind, name, file, gained, lost }) => ({
      kind,
      name: name ?? null,
      file,
      gained: gained.map(({ capability, listed, needed, routes }) => ({ capability, listed, needed, routes })),
      lost,
    })),
    policies: policies.map(({ name, replaces, allows }) => ({
      name,
      replaces: replaces ?? null,
      newly_allows: allows,
    })),
    weakened_checks: weakened,
  };
}

function titleOf({ kind, name, file }: HolderChange): string {
  return `${kind} ${name === undefined ? "" : `\`${name}\` in `}\`${file}\``;
}

function policyTitle({ name, replaces }: RevisionDiff["policies"][number]): string {
  return `policy \`${name}\`${replaces === undefined ? "" : `, in place of \`${replaces}\``}`;
}

function describeWeakened({ file, change }: RevisionDiff["weakened"][number]): string {
  return `\`${file}\` ${change}.`;
}

function describe({ capability, listed, needed }: HolderChange["lost"][number], when: string): string {
  const aspects = [...(listed ? ["listed"] : []), ...(needed ? ["needed"] : [])];
  return `\`${capability}\`, ${when} ${aspects.join(" and ")}`;
}

function conclusion({ revision, changes, policies, hasGains, errors }: RevisionDiff): string {
  if (policies.length > 0 || changes.some(({ gained }) => gained.length > 0))
    return `Capabilities were gained since \`${revision}\`.`;
  if (hasGains) return `Checks were weakened since \`${revision}\`, so a gain could pass unseen.`;
  return errors.length === 0
    ? `Nothing was gained since \`${revision}\`.`
    : `Errors prevent a full comparison with \`${revision}\`.`;
}

function markdownOf(sentence: string): string {
  return toMarkdown([paragraph(...prose(printable(sentence)))]);
}
