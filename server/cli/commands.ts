// The words and flags of each command. Its code is loaded only when it runs.
import { type Command, Option } from "commander";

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
    .argument("[dir]", "the folder of workflow.json", ".")
    .option("--print-hash", "also print the workflow's hash")
    .action(async (folder, flags) => (await import("./check")).validateWorkflow(folder, flags));

  program
    .command("fmt")
    .description("format .ax files in place")
    .argument("[paths...]", "files or folders (default: the working folder)")
    .option("--check", "change nothing, and exit with 1 if a file is not formatted")
    .action(async (paths, flags) => (await import("./check")).formatFiles(paths, flags));
}

function withReportOptions(command: Command): Command {
  return command
    .addOption(policyOption())
    .option("--portable", "make an error of what the reference would reject or run to another result")
    .option("--deny-warnings", "exit with 1 on a warning too")
    .addOption(jsonOption().conflicts("format"))
    .addOption(new Option("--format <format>", "how to print findings").choices(["text", "json", "sarif", "github"]));
}

export function addTestCommand(program: Command): void {
  program
    .command("test")
    .description("run the tests in NAME_test.ax files and the scenarios in NAME.test.json files; never live")
    .argument("[paths...]", "files or folders (default: the working folder)")
    .option("--filter <text>", "run only the tests whose name holds this text")
    .option("--seed <n>", "generate the same values for properties as the run that showed this seed")
    .option("--watch", "run again whenever a file changes")
    .option("--coverage", "show the lines with a statement that no test ran")
    .option("--lcov <file>", "write the coverage to a file, in the lcov format")
    .addOption(jsonOption().conflicts("format"))
    .addOption(new Option("--format <format>", "how to print the results").choices(["text", "json", "junit"]))
    .action(async (paths, flags) => (await import("./test")).test(paths, flags));
}

export function addExplainingCommands(program: Command, workflow: Command): void {
  const capability = program.command("capability").description("list, explain and compare capabilities");
  capability
    .command("list")
    .description("list the eleven capabilities")
    .addOption(jsonOption())
    .action(async (flags) => (await import("./explain")).listCapabilities(flags));
  capability
    .command("why")
    .description("show every route from a step or a package to the calls that need a capability")
    .argument("<name>", "a capability, such as net.fetch")
    .argument("[path]", "a file or a folder", ".")
    .addOption(jsonOption())
    .action(async (name, path, flags) => (await import("./explain")).why(name, path, flags));
  capability
    .command("flows")
    .description("show whose data can get to which call, with its route")
    .argument("[path]", "a file or a folder", ".")
    .addOption(jsonOption())
    .action(async (path, flags) => (await import("./explain")).flows(path, flags));
  capability
    .command("diff")
    .description("show what steps, packages and policies gained or lost since a git revision; exit with 1 on a gain")
    .argument("<revision>", "such as origin/main")
    .argument("[path]", "a file or a folder", ".")
    .addOption(policyOption())
    .option("--accept <fingerprint>", "pass exactly the gains that an earlier diff printed this fingerprint for")
    .addOption(jsonOption().conflicts("format"))
    .addOption(new Option("--format <format>", "how to print it").choices(["text", "json", "markdown"]))
    .action(async (revision, path, flags) => (await import("./diff")).diff(revision, path, flags));

  const policy = program.command("policy").description("validate, show and generate policies");
  policy
    .command("validate")
    .description("check a policy file; exit with 1 if it is unreadable and 2 if it is invalid, as the reference does")
    .argument("<file>", "a policy file")
    .addOption(jsonOption())
    .action(async (file, flags) => (await import("./explain")).validatePolicy(file, flags));
  policy
    .command("show")
    .description("show what a policy allows")
    .argument("<policy>", "a policy file, or a built-in name")
    .addOption(jsonOption())
    .action(async (choice, flags) => (await import("./explain")).showPolicy(choice, flags));
  policy
    .command("generate")
    .description("print the least policy that allows what a workflow reaches")
    .argument("[dir]", "the folder of workflow.json", ".")
    .action(async (folder) => (await import("./explain")).generatePolicy(folder));

  program
    .command("pkg")
    .description("inspect packages")
    .command("tree")
    .description("show each package with its own and its inherited capabilities")
    .argument("[dir]", "the folder of package.ax.json, or one above several", ".")
    .addOption(jsonOption())
    .action(async (folder, flags) => (await import("./package-tree")).packageTree(folder, flags));

  workflow
    .command("graph")
    .description("print the steps and their capabilities as a Mermaid chart")
    .argument("[dir]", "the folder of workflow.json", ".")
    .addOption(policyOption())
    .addOption(jsonOption())
    .action(async (folder, flags) => (await import("./graph")).graph(folder, flags));
}

/** For the help alone: the launcher starts a server before this bundle is loaded. */
export function addServerCommands(program: Command): void {
  program
    .command("lsp")
    .description("serve the Language Server Protocol on stdio")
    .option("--stdio", "the transport, which is also the default");
  program.command("mcp").description("serve the Model Context Protocol on stdio");
  program.command("dap").description("serve the Debug Adapter Protocol on stdio");
}

export function policyOption(): Option {
  return new Option("-p, --policy <policy>", "allow-all, deny-all, default, or a policy file");
}

export function jsonOption(): Option {
  return new Option("--json", "print JSON");
}
