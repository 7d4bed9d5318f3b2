import { type Command, InvalidArgumentError } from "commander";
import { jsonOption, policyOption } from "../commands";

export interface CommonFlags {
  readonly policy?: string;
  readonly maxSteps?: number;
  readonly json?: boolean;
  readonly live?: boolean;
  readonly showValues?: boolean;
  readonly services?: string;
  readonly providers?: string;
  readonly model?: string;
  readonly db?: string;
  readonly handlers?: string;
}

export interface RunFlags extends CommonFlags {
  readonly input?: ReadonlyMap<string, string>;
  readonly record?: string;
}

export interface WorkflowRunFlags extends CommonFlags {
  readonly step?: string;
  readonly approve?: readonly string[];
  readonly trigger?: ReadonlyMap<string, string>;
  readonly record?: boolean;
  readonly evidenceDir?: string;
}

export interface VerifyFlags {
  readonly expectedBundleHash?: string;
  readonly json?: boolean;
}

/** Each action loads its code when it is called, so that other commands do not pay for it. */
export function addRunningCommands(program: Command, workflow: Command): void {
  const run = program
    .command("run")
    .description("run the main function of a file; effects get demo answers unless --live is given")
    .argument("<file>", "an .ax file")
    .option("--input <NAME=TEXT>", "what step_input(NAME) reads, as a String (repeatable)", addPair)
    .option("--record <log>", "write the calls and their answers to an event log")
    .action(async (file: string, flags: RunFlags) => (await import("./run")).runFile(file, flags));
  addCommonOptions(addPolicyOptions(run));

  const replay = program
    .command("replay")
    .description("run a file again with the answers of an event log, and no effect")
    .argument("<file>", "an .ax file")
    .argument("<log>", "an event log written by run --record")
    .action(async (file: string, log: string, flags: CommonFlags) => (await import("./run")).runFile(file, flags, log));
  addCommonOptions(replay);

  const workflowRun = workflow
    .command("run")
    .description("run a workflow; effects get demo answers unless --live is given")
    .argument("[dir]", "the folder of workflow.json", ".")
    .option("--step <id>", "run one step, after those that it depends on")
    .option("--approve <step>", "in a demo run: approve a gate (repeatable)", (id, earlier: string[] = []) => [
      ...earlier,
      id,
    ])
    .option("--trigger <STEP=JSON>", "give a trigger its payload (repeatable)", addPair)
    .option("--record", "write an evidence bundle")
    .option("--evidence-dir <dir>", "where bundles go, in place of DIR/evidence; implies --record")
    .action(async (folder: string, flags: WorkflowRunFlags) => (await import("./run")).runWorkflow(folder, flags));
  addCommonOptions(addPolicyOptions(workflowRun));

  program
    .command("evidence")
    .description("work with the evidence bundles of recorded workflow runs")
    .command("verify")
    .description("check a bundle, and name what was altered")
    .argument("<dir>", "the bundle's folder")
    .option("--expected-bundle-hash <hash>", "the hash that the run printed")
    .addOption(jsonOption())
    .action(async (folder: string, flags: VerifyFlags) => (await import("./evidence")).verifyEvidence(folder, flags));
}

function addPolicyOptions(command: Command): Command {
  return command
    .addOption(policyOption())
    .option("--live", "perform real effects; needs --policy")
    .option("--show-values", "with --live: also print arguments, answers, results and the values in errors")
    .option("--services <file>", "with --live: the private origins and credentials for net.fetch")
    .option("--providers <file>", "with --live: the model providers for llm.call")
    .option("--model <PROVIDER/MODEL>", "with --live: the model for host functions that name none")
    .option("--db <database>", "with --live: the SQLite file or postgres:// URL for db.query")
    .option("--handlers <module>", "with --live: a JavaScript module with handlers of your own");
}

function addCommonOptions(command: Command): void {
  command
    .option("--max-steps <count>", "the most calls and loop turns of a program (default: 10000000)", toCount)
    .addOption(jsonOption());
}

function addPair(written: string, earlier: ReadonlyMap<string, string> = new Map()): ReadonlyMap<string, string> {
  const at = written.indexOf("=");
  if (at < 1) throw new InvalidArgumentError("It needs a name, then `=`, then a value.");
  const name = written.slice(0, at);
  if (earlier.has(name)) throw new InvalidArgumentError("That name has been given a value already.");
  return new Map(earlier).set(name, written.slice(at + 1));
}

function toCount(written: string): number {
  if (!/^\d+$/.test(written) || Number(written) < 1)
    throw new InvalidArgumentError("It must be a whole number above 0.");
  return Math.min(Number(written), Number.MAX_SAFE_INTEGER);
}
