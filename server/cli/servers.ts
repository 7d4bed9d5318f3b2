import type { Command } from "commander";

/** For the help alone: the launcher starts a server before this bundle is loaded. */
export function addServerCommands(program: Command): void {
  program
    .command("lsp")
    .description("serve the Language Server Protocol on stdio")
    .option("--stdio", "the transport, which is also the default");
  program.command("mcp").description("serve the Model Context Protocol on stdio");
  program.command("dap").description("serve the Debug Adapter Protocol on stdio");
}
