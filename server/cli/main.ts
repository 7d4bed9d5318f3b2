import { join } from "node:path";
import { Command, CommanderError } from "commander";
import { description, version } from "../../package.json";
import { errorCode, systemReason } from "../host/index";
import { addCheckingCommands, addExplainingCommands, addServerCommands, addTestCommand } from "./commands";
import { addRunningCommands } from "./running/commands";
import { EXIT, printError } from "./terminal";

const HELP_FOOTER = `
Exit status:
  0  fine
  1  errors were found, or the run failed
  2  wrong usage, or input that cannot be read or written
  3  paused at a gate

The manual is in ${join(__dirname, "../docs")}. Start with tutorial.md.`;

/** What commander says of wrong usage waits here, as there may be better advice. */
let complaint = "";

const program = new Command("boruna")
  .description(description)
  .version(version)
  .showHelpAfterError("(add --help to see the usage)")
  .addHelpText("after", HELP_FOOTER)
  .configureOutput({ writeErr: (text) => (complaint += text) })
  .exitOverride();
program
  .command("new")
  .description("write a small workflow with a policy and tests, to start from")
  .argument("<folder>", "where it goes; the workflow takes the folder's name")
  .action(async (folder) => (await import("./new")).newWorkflow(folder));
const workflow = program
  .command("workflow")
  .description("validate, run or draw a workflow, and work with its stored runs");
addCheckingCommands(program, workflow);
addRunningCommands(program, workflow);
addTestCommand(program);
addExplainingCommands(program, workflow);
addServerCommands(program);

// A reader that leaves early, as `head` does, is no failure: the command ends its work and keeps its status.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error) => {
    if (errorCode(error) === "EPIPE" || process.exitCode === EXIT.usage) return;
    process.exitCode = EXIT.usage;
    printError(`The output cannot be written: ${systemReason(error)}.`);
  });
}
program.parseAsync().catch(fail);

async function fail(error: unknown): Promise<void> {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.fine : EXIT.usage;
    if (complaint === "") return;
    const advice = (await import("./reference-usage")).referenceUsageIn(process.argv.slice(2));
    if (advice) printError(advice);
    else process.stderr.write(complaint);
    return;
  }
  // Importing the class would load the engine for `--help` too.
  const isExpected = error instanceof Error && error.name === "UsageProblem";
  const message = isExpected ? error.message : `boruna itself failed, so nothing was decided: ${String(error)}`;
  process.exitCode = EXIT.usage;
  printError(message);
  if (!isExpected && process.env.BORUNA_DEBUG) console.error(error);
}
