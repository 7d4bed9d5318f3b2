import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { createRunProcess } from "../run/process/run-process";
import { createServer } from "./server";

const processes = createRunProcess();
process.stdin.on("end", () => processes.dispose());
process.stdout.on("error", () => process.exit());
void createServer(processes.execute).connect(new StdioServerTransport());
