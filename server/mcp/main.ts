import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { createRunProcess, nodeHost } from "../host/index";
import { createServer } from "./server";

const processes = createRunProcess();
process.stdin.on("end", () => processes.dispose());
process.stdout.on("error", () => process.exit());
void createServer(nodeHost({ execute: processes.execute })).connect(new StdioServerTransport());
