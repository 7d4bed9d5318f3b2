import { type Command, InvalidArgumentError, Option } from "commander";
import { jsonOption, policyOption } from "../commands";

export interface CommonFlags {
  readonly policy?: string;
  readonly maxSteps?: number;
  readonly json?: boolean;
  readonly live?: boolean;
  readonly watch?: boolean;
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

export interface AppFlags extends Pick<CommonFlags, "policy" | "maxSteps" | "json"> {
  readonly messages?: readonly string[];
  readonly effects?: boolean;
}

export interface StoreFlags {
  readonly dataDir?: string;
  readonly json?: boolean;
}

export interface WorkflowRunFlags extends CommonFlags, StoreFlags {
  readonly ephemeral?: boolean;
  readonly concurrency?: number;
  readonly expectWorkflowHash?: string;
  readonly step?: string;
  readonly approve?: readonly string[];
  readonly trigger?: ReadonlyMap<string, string>;
  readonly record?: boolean;
  readonly evidenceDir?: string;
}

export interface ResumeFlags extends WorkflowRunFlags {
  readonly workflowDir?: string;
  readonly acceptChanges?: boolean;
  readonly repeatCall?: boolean;
  readonly assumeResult?: string;
}

export interface DecisionFlags extends StoreFlags {
  readonly approver?: string;
  readonly reason?: string;
  readonly expect?: string;
}

export interface TriggerFlags extends StoreFlags {
  readonly payload?: string;
  readonly payloadFile?: string;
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
    .option(
      "--input <NAME=TEXT>",
      "a parameter of main, as text or JSON, or what step_input reads (repeatable)",
      addPair,
    )
    .option("--record <log>", "write the calls and their answers to an event log")
    .addOption(watchOption())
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
    .option("--ephemeral", "do not store the run, so that it cannot go on later")
    .addOption(watchOption())
    .action(async (folder: string, flags: WorkflowRunFlags) => (await import("./run")).runWorkflow(folder, flags));
  addCommonOptions(addSessionOptions(workflowRun));
  addStoredRunCommands(workflow);
  addFrameworkCommands(program);

  const evidence = program.command("evidence").description("work with the evidence bundles of recorded workflow runs");
  const bundleCommand = (name: string, description: string): Command =>
    evidence
      .command(name)
      .description(description)
      .argument("<dir>", "the bundle's folder")
      .option("--expected-bundle-hash <hash>", "the hash that the run printed")
      .addOption(jsonOption());
  bundleCommand("verify", "check a bundle, and name what was altered").action(
    async (folder: string, flags: VerifyFlags) => (await import("./evidence")).verifyEvidence(folder, flags),
  );
  bundleCommand("inspect", "show a bundle's code, destinations and approvers").action(
    async (folder: string, flags: VerifyFlags) => (await import("./evidence")).inspectEvidence(folder, flags),
  );
}

function addFrameworkCommands(program: Command): void {
  const framework = program.command("framework").description("validate or run an app made of init, update and view");
  framework
    .command("validate")
    .description("check that a file is a framework app")
    .argument("<file>", "an .ax file")
    .addOption(jsonOption())
    .action(async (file: string, flags: AppFlags) => (await import("./framework")).validateApp(file, flags));
  const test = framework
    .command("test")
    .description("send messages to an app, and print its states, its effects and its last view")
    .argument("<file>", "an .ax file")
    .option("-m, --messages <TAG:PAYLOAD,...>", "the messages to send (repeatable)", (list, earlier: string[] = []) => [
      ...earlier,
      list,
    ])
    .option("--effects", "pass effects and views through the gateway, and send the demo answers back as messages")
    .addOption(policyOption())
    .action(async (file: string, flags: AppFlags) => (await import("./framework")).testApp(file, flags));
  addCommonOptions(test);
}

function addStoredRunCommands(workflow: Command): void {
  const stored = () => import("./stored");
  const command = (usage: string, description: string): Command =>
    workflow.command(usage).description(description).addOption(dataDirOption()).addOption(jsonOption());

  command("list", "list the stored runs").action(async (flags: StoreFlags) => (await stored()).listRuns(flags));
  command("show <run>", "show a stored run with its values, and what it waits for").action(
    async (run: string, flags: StoreFlags) => (await stored()).showRun(run, flags),
  );
  for (const verb of ["approve", "reject"]) {
    command(`${verb} <run> <step>`, `${verb} the gate that a stored run waits at`)
      .option("--approver <name>", "who decides (default: the system's user)")
      .option("--reason <text>", "why")
      .option("--expect <hash>", "refuse unless the results before the gate have the hash that show gave")
      .action(async (run: string, step: string, flags: DecisionFlags) =>
        (await stored()).decideGate(run, step, verb === "approve", flags),
      );
  }
  command("trigger <run> <step>", "give its payload to the trigger that a stored run waits at")
    .addOption(new Option("--payload <json>", "the payload").conflicts("payloadFile"))
    .option("--payload-file <file>", "a file that holds the payload")
    .action(async (run: string, step: string, flags: TriggerFlags) => (await stored()).giveTrigger(run, step, flags));

  const resume = workflow
    .command("resume <run>")
    .description("go on with a stored run after a pause, a failure or a kill")
    .option("--workflow-dir <dir>", "the workflow's folder, if it has moved")
    .option("--accept-changes", "go on although the code has changed; gates ask again")
    .option("--repeat-call", "make the write that is in doubt again")
    .option("--assume-result <json>", "go on as if the write that is in doubt had given this")
    .action(async (run: string, flags: ResumeFlags) => (await import("./run")).resumeWorkflow(run, flags));
  addCommonOptions(addSessionOptions(resume));

  command("replay <run>", "run a stored run again on its stored code and answers, with no effect").action(
    async (run: string, flags: StoreFlags) => (await import("./run")).replayWorkflow(run, flags),
  );
  command("prune", "remove stored runs that have ended")
    .requiredOption("--older-than <days>", "how long ago they must have ended", toDays)
    .action(async (flags: StoreFlags & { olderThan: number }) => (await stored()).pruneRuns(flags));
}

/** Saving a file must never repeat a real effect, nor pile up records. */
function watchOption(): Option {
  const lasting = ["live", "record", "evidenceDir", "dataDir"];
  return new Option("--watch", "in demo mode: run again whenever a file changes").conflicts(lasting);
}

function dataDirOption(): Option {
  return new Option("--data-dir <dir>", "the folder of stored runs (default: $BORUNA_DATA_DIR, else .boruna/data)");
}

function addSessionOptions(command: Command): Command {
  return addPolicyOptions(command)
    .addOption(dataDirOption())
    .option("--concurrency <count>", "how many independent steps may run together (default: 1)", toCount)
    .option("--expect-workflow-hash <hash>", "refuse unless workflow validate --print-hash gives this");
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

function toDays(written: string): number {
  if (!/^\d+(\.\d+)?$/.test(written)) throw new InvalidArgumentError("It must be a number of days, such as 30.");
  return Number(written);
}
