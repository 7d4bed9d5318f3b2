import { join } from "node:path";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { createRunProcess, nodeHost } from "../host/index";
import { createServer } from "./server";

const processes = createRunProcess();
process.stdin.on("end", () => processes.dispose());
process.stdout.on("error", () => process.exit());
const server = createServer(nodeHost({ execute: processes.execute }), join(__dirname, "../docs"));
void server.connect(new StdioServerTransport());
