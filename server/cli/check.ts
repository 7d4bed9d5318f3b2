// The commands `check`, `workflow validate` and `fmt`.
import { type Engine, type Finding, openProject, type Rewrite } from "../engine/index";
import { nodeHost } from "../host/index";
import { counted } from "../protocol/text";
import { countFindings, printFindings } from "./print-findings";
import { EXIT, type ExitStatus, printable, printError, printJson, printLines } from "./terminal";

interface CheckFlags {
  readonly policy?: string;
  readonly portable?: boolean;
  readonly json?: boolean;
  readonly format?: "text" | "json" | "sarif" | "github";
  readonly denyWarnings?: boolean;
}

export async function check(written: string[], flags: CheckFlags & { readonly fix?: boolean }): Promise<void> {
  const paths = written.length > 0 ? written : ["."];
  const engine = openProject(nodeHost(), paths, flags);
  const rewrites = flags.fix ? await (await engine.rewriting()).fix() : [];
  for (const rewrite of rewrites) {
    if (rewrite.kind !== "changed") printUnchanged(engine, rewrite);
    else
      printLines(
        rewrite.fixes.map((title) => printable(`Fixed ${engine.nameOf(rewrite.file)}: ${title}`)),
        process.stderr,
      );
  }
  const { files, findings } = engine.check({ hints: formatOf(flags) === "json" });
  const summary = (count: string): string[] => {
    if (files.length === 0) return ["No .ax files or workflows were found."];
    return [`Checked ${counted(files.length, "file")}: ${count || "no findings"}.`];
  };
  await printOutput(engine, { findings, subject: paths.join(" "), summary }, flags);
  if (rewrites.some(({ kind }) => kind === "failed")) process.exitCode = EXIT.usage;
}

export async function validateWorkflow(folder: string, flags: CheckFlags & { printHash?: boolean }): Promise<void> {
  const engine = openProject(nodeHost(), [folder], flags);
  const { file, name, version, hash = null, order, policy, findings } = engine.checkWorkflow();
  const summary = (count: string, status: ExitStatus): string[] => {
    if (status !== EXIT.fine) return [`Workflow \`${name}\` is not valid: ${count}.`];
    return [
      `Workflow \`${name}\` ${version} is valid${count && `, with ${count}`}.`,
      `  policy: ${policy ?? "none chosen"}`,
      `  execution order: ${order.join(" -> ")}`,
      ...(flags.printHash ? [`workflow_hash=${hash}`] : []),
    ];
  };
  const extraJson = {
    valid: findings.every(({ severity }) => severity !== "error"),
    workflow_name: name,
    workflow_version: version,
    workflow_hash: hash,
    execution_order: order,
  };
  await printOutput(engine, { findings, subject: engine.nameOf(file), summary, extraJson }, flags);
}

export async function formatFiles(written: string[], flags: { readonly check?: boolean }): Promise<void> {
  const engine = openProject(nodeHost(), written.length > 0 ? written : ["."]);
  const { files, rewrites } = await (await engine.rewriting()).format({ save: !flags.check });
  for (const rewrite of rewrites) {
    if (rewrite.kind !== "changed") printUnchanged(engine, rewrite);
    else printLines([printable(`${flags.check ? "Not formatted:" : "Formatted"} ${engine.nameOf(rewrite.file)}`)]);
  }
  const count = (wanted: Rewrite["kind"]): number => rewrites.filter(({ kind }) => kind === wanted).length;
  printLines([`${count("changed")} of ${counted(files.length, "file")} ${flags.check ? "would change" : "changed"}.`]);
  if (count("failed") > 0) process.exitCode = EXIT.usage;
  else if (count("broken") > 0 || (flags.check && count("changed") > 0)) process.exitCode = EXIT.failed;
}

function printUnchanged(engine: Engine, rewrite: Exclude<Rewrite, { kind: "changed" }>): void {
  if (rewrite.kind === "broken") printFindings(engine, rewrite.causes, process.stderr);
  if (rewrite.kind === "left") printLines([printable(rewrite.message)], process.stderr);
  else printError(rewrite.message);
}

interface CheckOutput {
  readonly findings: readonly Finding[];
  /** What was checked, as the user named it. */
  readonly subject: string;
  /** The last lines of the text format, given the count of findings in words. */
  summary(count: string, status: ExitStatus): string[];
  readonly extraJson?: object;
}

/** Prints the findings in the chosen format, and sets the exit status. */
async function printOutput(engine: Engine, output: CheckOutput, flags: CheckFlags): Promise<void> {
  const { findings, subject, summary, extraJson } = output;
  const fails = ({ severity }: Finding): boolean =>
    severity === "error" || (severity === "warning" && flags.denyWarnings === true);
  const status = findings.some(fails) ? EXIT.failed : EXIT.fine;
  process.exitCode = status;
  const shown = findings.filter(({ severity }) => severity !== "hint");
  switch (formatOf(flags)) {
    case "json":
      return printJson({ version: 1, file: subject, ...extraJson, diagnostics: engine.diagnostics(findings) });
    case "sarif":
      return printJson((await import("./ci-formats")).sarifLog(engine, shown));
    case "github":
      return printLines((await import("./ci-formats")).githubAnnotations(engine, shown));
    default:
      printFindings(engine, shown, process.stdout);
      return printLines(summary(countFindings(shown), status).map(printable));
  }
}

function formatOf({ json, format }: CheckFlags): CheckFlags["format"] {
  return json ? "json" : format;
}
