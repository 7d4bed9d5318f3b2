// The arguments of a launch, and what the user is told when it is refused.
import * as z from "zod/mini";
import { type DebugRequest, type PreparedRun, UsageProblem } from "../engine";
import { findingLine } from "./console";
import { nativePathOf } from "./dialect";

const MOST_FINDINGS_IN_REFUSAL = 5;
const NATIVE_PATH = z.pipe(z.string(), z.transform(nativePathOf));
const PATH = z.optional(NATIVE_PATH);
const TEXTS = z.optional(z.record(z.string(), z.string()));

/** Editors add keys of their own, which are left out. */
const ARGUMENTS = z.object({
  program: PATH,
  workflow: PATH,
  run: z.optional(z.string()),
  dataDir: PATH,
  step: z.optional(z.string()),
  test: z.optional(z.string()),
  seed: z.optional(z.number()),
  policy: PATH,
  inputs: z.optional(z.record(z.string(), z.unknown())),
  stopOnEntry: z.optional(z.boolean()),
  noDebug: z.optional(z.boolean()),
  portable: z.optional(z.boolean()),
  cwd: PATH,
  folders: z.optional(z.array(NATIVE_PATH)),
  buffers: TEXTS,
});

export function readLaunch(
  given: Readonly<Record<string, unknown>>,
): DebugRequest & { readonly cwd?: string | undefined } {
  // Some clients send null or an empty text for what is not set.
  const result = ARGUMENTS.safeParse(
    Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null && value !== "")),
  );
  if (!result.success) {
    const [issue] = result.error.issues;
    const expected = issue && "expected" in issue ? issue.expected.replace("record", "object") : "value";
    throw new UsageProblem(`The launch argument \`${issue?.path.join(".")}\` must be a JSON ${expected}.`);
  }
  const { inputs, buffers = {} } = result.data;
  return {
    ...result.data,
    // The checked copy would lose an input named `__proto__`.
    inputs: inputs && Object.fromEntries(Object.entries(given.inputs as object).map(asText)),
    buffers: Object.fromEntries(Object.entries(buffers).map(([path, text]) => [nativePathOf(path), text])),
  };
}

/** A value that is no string stands for its JSON, so that `launch.json` needs no escaped quotes. */
function asText([name, value]: [string, unknown]): [string, string] {
  return [name, typeof value === "string" ? value : JSON.stringify(value)];
}

export function explainRefusal({ findings, refusal, basis }: PreparedRun): string {
  if (!findings.some(({ location }) => location === refusal?.location)) return refusal?.message ?? "";
  const rest = findings.length - MOST_FINDINGS_IN_REFUSAL;
  return [
    "The program has errors, so it cannot be debugged.",
    ...basis.summary.findings.slice(0, MOST_FINDINGS_IN_REFUSAL).map(findingLine),
    ...(rest > 0 ? [`The debug console has ${rest} more.`] : []),
  ].join("\n");
}
