import { createRequire } from "node:module";
import type { Command } from "commander";

/** Each server is a bundle of its own beside this one, so that no command pays for another's libraries. */
export function addServerCommands(program: Command): void {
  const start = (bundle: string) => (): void => {
    createRequire(__filename)(`./${bundle}.cjs`);
  };
  program
    .command("lsp")
    .description("serve the Language Server Protocol on stdio")
    .option("--stdio", "the transport, which is also the default")
    // Editors add flags of their own, such as --clientProcessId.
    .allowUnknownOption()
    .allowExcessArguments()
    .action(start("lsp"));
  program.command("mcp").description("serve the Model Context Protocol on stdio").action(start("mcp"));
  program.command("dap").description("serve the Debug Adapter Protocol on stdio").action(start("dap"));
}
