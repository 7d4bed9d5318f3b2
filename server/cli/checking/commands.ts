import { type Command, Option } from "commander";
import { jsonOption, policyOption } from "../options";

export function addCheckingCommands(program: Command, workflow: Command): void {
  const check = (parent: Command, name: string, description: string, isRepair = false): void => {
    const command = parent.command(name).description(description);
    withReportOptions(command)
      .argument("[paths...]", "files or folders (default: the working folder)")
      .option("--fix", "apply the safe fixes; a step's list or a policy is never widened")
      .action(async (paths, flags) => (await import("./check")).check(paths, { ...flags, fix: isRepair || flags.fix }));
  };
  check(program, "check", "find mistakes in sources, workflows, policies and manifests");
  const lang = program.command("lang").description("check and check --fix, by the reference's names");
  check(lang, "check", "the same as boruna check");
  check(lang, "repair", "the same as boruna check --fix", true);

  withReportOptions(workflow.command("validate"))
    .description("check a workflow with its steps, their libraries and its policy")
    .argument("<dir>", "the folder of workflow.json")
    .option("--print-hash", "also print the workflow's hash")
    .action(async (folder, flags) => (await import("./validate-workflow")).validateWorkflow(folder, flags));

  program
    .command("fmt")
    .description("format .ax files in place")
    .argument("[paths...]", "files or folders (default: the working folder)")
    .option("--check", "change nothing, and exit with 1 if a file is not formatted")
    .action(async (paths, flags) => (await import("./format-files")).formatFiles(paths, flags));
}

function withReportOptions(command: Command): Command {
  return command
    .addOption(policyOption())
    .option("--portable", "make an error of what the reference would reject or run to another result")
    .option("--deny-warnings", "exit with 1 on a warning too")
    .addOption(jsonOption().conflicts("format"))
    .addOption(new Option("--format <format>", "how to print findings").choices(["text", "json", "sarif", "github"]));
}
