import {
  code,
  type HolderChange,
  openProject,
  paragraph,
  prose,
  type RevisionDiff,
  type RouteJson,
  toMarkdown,
} from "../engine/index";
import { nodeHost } from "../host/index";
import { placeText } from "../protocol/run-text";
import { inBackticks } from "../protocol/text";
import { routeLines } from "./explain";
import { failOn } from "./print-findings";
import { colorsFor, EXIT, printable, printJson, printLines } from "./terminal";

interface DiffFlags {
  readonly policy?: string;
  readonly accept?: string;
  readonly json?: boolean;
  readonly format?: "text" | "json" | "markdown";
}

interface Review extends RevisionDiff {
  /** The fingerprint that was given, and whether it is that of the gains. */
  readonly accepted: string | undefined;
  readonly isAccepted: boolean;
}

export async function diff(revision: string, path: string, flags: DiffFlags): Promise<void> {
  const engine = openProject(nodeHost(), [path], flags);
  const found = await (await engine.explaining()).diff(revision);
  const accepted = flags.accept?.trim() || undefined;
  const result = { ...found, accepted, isAccepted: accepted !== undefined && accepted === found.fingerprint };
  if (flags.json || flags.format === "json") printJson(diffJson(result));
  else printLines(flags.format === "markdown" ? diffMarkdown(result) : diffText(result));
  process.exitCode = result.fingerprint && !result.isAccepted ? EXIT.failed : EXIT.fine;
  failOn(engine, result.errors, "a gain may be hidden");
}

function diffText(diff: Review): string[] {
  const colors = colorsFor(process.stdout);
  const changes = diff.changes.flatMap((change) => [
    colors.bold(printable(titleOf(change))),
    ...change.lost.map((each) => colors.green(`  - ${describe(each, "no longer")}`)),
    ...change.gained.flatMap((each) => [colors.red(`  + ${describe(each, "now")}`), ...routeLines(each, "      ")]),
    ...change.reach.map(({ capability, summary, location }) => {
      const place = colors.dim(printable(placeText(location)));
      return `${colors.red(printable(`  + \`${capability}\`, new reach: ${summary}`))}  ${place}`;
    }),
    ...change.flows.flatMap(({ summary, route }) => [
      colors.red(printable(`  + ${summary}`)),
      ...routeLines({ routes: route.length > 0 ? [route] : [], isCut: false }, "      "),
    ]),
    "",
  ]);
  const policies = diff.policies.flatMap((change) => [
    colors.bold(printable(policyTitle(change))),
    ...change.allows.map((phrase) => colors.red(printable(`  + allows ${phrase}`))),
    "",
  ]);
  const weakened = diff.weakened.flatMap((each) => [colors.red(printable(describeWeakened(each))), ""]);
  const lines = [...changes, ...policies, ...weakened, ...conclusion(diff).map(printable)];
  return lines.filter((line, index) => line !== "" || lines[index - 1] !== "");
}

function diffMarkdown(diff: Review): string[] {
  const changes = diff.changes.flatMap((change) => [
    `### ${markdownOf(titleOf(change))}`,
    "",
    ...change.gained.flatMap((each) => [`- **Gained** ${describe(each, "now")}`, ...each.routes.map(routeMarkdown)]),
    ...change.reach.map(({ capability, summary, location }) => {
      const what = toMarkdown([paragraph(code(printable(summary)), " (", code(printable(placeText(location))), ")")]);
      return `- **New reach** of \`${capability}\`: ${what}`;
    }),
    ...change.flows.flatMap(({ summary, route }) => [
      `- **New flow:** ${markdownOf(summary)}`,
      ...(route.length > 0 ? [routeMarkdown(route)] : []),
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
  return [
    "## Capability changes",
    "",
    markdownOf(conclusion(diff).join(" ")),
    "",
    ...changes,
    ...policies,
    ...weakened,
  ];
}

function routeMarkdown(route: RouteJson): string {
  return `  - ${route.map(({ label, location }) => markdownOf(`${label} (\`${placeText(location)}\`)`)).join(" → ")}`;
}

function diffJson({ revision, fingerprint, isAccepted, changes, policies, weakened, errors }: Review): object {
  return {
    revision,
    has_gains: fingerprint !== undefined,
    fingerprint: fingerprint ?? null,
    accepted: isAccepted,
    complete: errors.length === 0,
    changes: changes.map(({ kind, name, file, was, gained, lost, reach, flows }) => ({
      kind,
      name: name ?? null,
      file,
      was: was ? { name: was.name ?? null, file: was.file } : null,
      gained: gained.map(({ isCut: _, ...gain }) => gain),
      lost,
      reach,
      flows,
    })),
    policies: policies.map(({ name, replaces, allows }) => ({
      name,
      replaces: replaces ?? null,
      newly_allows: allows,
    })),
    weakened_checks: weakened,
  };
}

function titleOf({ kind, name, file, was }: HolderChange): string {
  const named = (each: NonNullable<typeof was>): string =>
    `${each.name === undefined ? "" : `${inBackticks(each.name)} in `}${inBackticks(each.file)}`;
  return `${kind} ${named({ name, file })}${was ? `, which was ${named(was)}` : ""}`;
}

function policyTitle({ name, replaces }: RevisionDiff["policies"][number]): string {
  return `policy \`${name}\`${replaces === undefined ? "" : `, in place of \`${replaces}\``}`;
}

function describeWeakened({ file, change }: RevisionDiff["weakened"][number]): string {
  return `\`${file}\` ${change}.`;
}

function describe({ capability, listed, needed, reached }: HolderChange["lost"][number], when: string): string {
  // What is newly needed is nearly always newly reached too.
  const aspects = [listed && "listed", needed ? "needed" : reached && "reached by its code"].filter(Boolean);
  return `\`${capability}\`, ${when} ${aspects.join(" and ")}`;
}

function conclusion({ revision, fingerprint, canDoMore, errors, accepted, isAccepted }: Review): string[] {
  const since = inBackticks(revision);
  if (!fingerprint) {
    return [
      errors.length === 0 ? `Nothing was gained since ${since}.` : `Errors prevent a full comparison with ${since}.`,
    ];
  }
  const advice = `Once they are reviewed, \`--accept ${fingerprint}\` passes exactly these changes.`;
  return [
    canDoMore
      ? `Capabilities were gained since ${since}.`
      : `Checks were weakened since ${since}, so a gain could pass unseen.`,
    ...(accepted && !isAccepted ? [`They are not the ones that ${inBackticks(accepted)} accepts.`] : []),
    isAccepted ? `They are accepted by their fingerprint \`${fingerprint}\`.` : advice,
  ];
}

function markdownOf(sentence: string): string {
  return toMarkdown([paragraph(...prose(printable(sentence)))]);
}
