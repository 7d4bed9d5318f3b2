import { type Command, Option } from "commander";
import { jsonOption, policyOption } from "../options";

export function addExplainingCommands(program: Command, workflow: Command): void {
  const capability = program.command("capability").description("list, explain and compare capabilities");
  capability
    .command("list")
    .description("list the eleven capabilities")
    .addOption(jsonOption())
    .action(async (flags) => (await import("./list-capabilities")).listCapabilities(flags));
  capability
    .command("why")
    .description("show every route from a step or a package to the calls that need a capability")
    .argument("<name>", "a capability, such as net.fetch")
    .argument("[path]", "a file or a folder", ".")
    .addOption(jsonOption())
    .action(async (name, path, flags) => (await import("./why")).why(name, path, flags));
  capability
    .command("diff")
    .description("show what steps, packages and policies gained or lost since a git revision; exit with 1 on a gain")
    .argument("<revision>", "such as origin/main")
    .argument("[path]", "a file or a folder", ".")
    .addOption(policyOption())
    .addOption(jsonOption().conflicts("format"))
    .addOption(new Option("--format <format>", "how to print it").choices(["text", "json", "markdown"]))
    .action(async (revision, path, flags) => (await import("./diff")).diff(revision, path, flags));

  const policy = program.command("policy").description("validate, show and generate policies");
  policy
    .command("validate")
    .description("check a policy file; exit with 1 if it is unreadable and 2 if it is invalid, as the reference does")
    .argument("<file>", "a policy file")
    .addOption(jsonOption())
    .action(async (file, flags) => (await import("./policy")).validatePolicy(file, flags));
  policy
    .command("show")
    .description("show what a policy allows")
    .argument("<policy>", "a policy file, or a built-in name")
    .addOption(jsonOption())
    .action(async (choice, flags) => (await import("./policy")).showPolicy(choice, flags));
  policy
    .command("generate")
    .description("print the least policy that allows what a workflow lists and needs")
    .argument("<dir>", "the folder of workflow.json")
    .action(async (folder) => (await import("./generate-policy")).generatePolicy(folder));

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
    .argument("<dir>", "the folder of workflow.json")
    .addOption(policyOption())
    .addOption(jsonOption())
    .action(async (folder, flags) => (await import("./graph")).graph(folder, flags));
}
