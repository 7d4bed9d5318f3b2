// The commands `capability list`, `capability why`, `capability flows` and `policy`.
import { version } from "../../package.json";
import { CAPABILITIES, capabilityReport, openProject, type PolicyReading, type RouteJson } from "../engine/index";
import { nodeHost } from "../host/index";
import { placeText } from "../protocol/run-text";
import { counted } from "../protocol/text";
import { failOn, printFindings } from "./print-findings";
import { colorsFor, printable, printError, printJson, printLines } from "./terminal";

interface JsonFlag {
  readonly json?: boolean;
}

export function listCapabilities(flags: JsonFlag): void {
  const report = capabilityReport(nodeHost().sha256);
  if (flags.json) {
    printJson({ protocol_version: 1, name: "boruna", version, ...report });
    return;
  }
  const row = (id: number | string, name: string, version: string, permits: string): string =>
    `${String(id).padStart(2)}  ${name.padEnd(13)}${version.padEnd(9)}${permits}`;
  printLines([
    row("id", "capability", "version", "permits"),
    ...CAPABILITIES.map((each) => row(each.id, each.name, each.version, each.permits)),
    "",
    `capability_set_hash: ${report.capability_set_hash}`,
  ]);
}

export async function why(name: string, path: string, flags: JsonFlag): Promise<void> {
  const engine = openProject(nodeHost(), [path]);
  const reasons = (await engine.explaining()).why(name);
  const { capability, complete, routes, errors } = reasons;
  if (flags.json) printJson({ capability, complete, routes });
  else {
    const count = routes.length > 0 ? counted(routes.length, "route") : "No route";
    printLines([...routeLines(reasons), printable(`${count} to \`${capability}\` in \`${path}\`.`)]);
  }
  failOn(engine, errors, "routes may be missing");
}

export async function flows(path: string, flags: JsonFlag): Promise<void> {
  const engine = openProject(nodeHost(), [path]);
  const { complete, flows: found, summaries, notes, errors } = (await engine.explaining()).flows();
  if (flags.json) printJson({ complete, flows: found });
  else {
    const { bold } = colorsFor(process.stdout);
    const lines = found.flatMap(({ route }, index) => [
      bold(printable(summaries[index] ?? "")),
      ...routeLines({ routes: [route], isCut: false }, "  "),
    ]);
    printLines([
      ...lines,
      printable(`${found.length > 0 ? counted(found.length, "flow") : "No flow"} in \`${path}\`.`),
    ]);
  }
  printNotes(notes);
  failOn(engine, errors, "flows may be missing");
}

function printNotes(notes: readonly string[]): void {
  const lines = notes.map((note) => printable(`note: ${note}`));
  printLines(lines, process.stderr);
}

const LABEL_WIDTH = 46;

/** A line for each hop, with its position, and an empty line after each route. */
export function routeLines({ routes, isCut }: { routes: readonly RouteJson[]; isCut: boolean }, indent = ""): string[] {
  const colors = colorsFor(process.stdout);
  const lines = routes.flatMap((route) => [
    ...route.map(({ label, location }, index) => {
      const text = printable(`${indent}${index === 0 ? "" : "  → "}${label}`).padEnd(LABEL_WIDTH);
      return `${text}  ${colors.dim(printable(placeText(location)))}`;
    }),
    "",
  ]);
  return isCut ? [...lines, `${indent}There are too many routes to list: these are the shortest.`, ""] : lines;
}

export async function generatePolicy(folder: string): Promise<void> {
  const engine = openProject(nodeHost(), [folder]);
  const { text = "", notes, errors } = (await engine.explaining()).leastPolicy();
  process.stdout.write(text);
  printNotes(notes);
  failOn(engine, errors, "what the workflow needs is not known");
}

export async function validatePolicy(path: string, flags: JsonFlag): Promise<void> {
  if (!(await readPolicy(path, flags, { mustBeFile: true }))) return;
  if (flags.json) printJson({ ok: true });
  else printLines([printable(`OK: ${path}`)]);
}

export async function showPolicy(choice: string, flags: JsonFlag): Promise<void> {
  const policy = await readPolicy(choice, flags);
  if (!policy) return;
  if (flags.json) printJson(policy.json);
  else printLines([`Policy ${choice}`, ...policy.description].map(printable));
}

// The reference's exit statuses for a policy that it cannot use, which are the reverse of ours.
const UNREADABLE = 1;
const INVALID = 2;

/** Undefined after it has printed why, and set the exit status. */
async function readPolicy(
  choice: string,
  flags: JsonFlag,
  options?: { mustBeFile: boolean },
): Promise<(PolicyReading & { kind: "valid" }) | undefined> {
  const engine = openProject(nodeHost(), []);
  const read = (await engine.explaining()).policy(choice, options);
  if (read.kind === "valid") return read;
  process.exitCode = read.kind === "unreadable" ? UNREADABLE : INVALID;
  if (flags.json) printJson({ ok: false, errors: read.errors });
  else if (read.kind === "unreadable") printError(read.errors[0].message);
  else {
    printFindings(engine, read.findings, process.stderr);
    printError(`\`${choice}\` is not a valid policy (${read.errors[0]?.error_kind}).`);
  }
  return undefined;
}
