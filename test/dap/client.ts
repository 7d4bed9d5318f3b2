import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import { onTestFinished } from "vitest";
import { Adapter } from "../../server/dap/adapter";
import { BORUNA, folderWith } from "../support/command";

/**
 * An adapter, in a folder with these files; a lone text is `main.ax`. A line that ends in `// break`, which
 * `if CONDITION`, `hits COUNT` and `log MESSAGE` may follow, gets a breakpoint at the launch. It runs in this process, which is quicker, unless `isProcess`.
 */
export async function debuggerFor(texts, { isProcess = false } = {}) {
  const files = typeof texts === "string" ? { "main.ax": texts } : texts;
  const folder = folderWith(files);
  const client = new DebugClient("", "", "boruna");
  client.defaultTimeout = 30_000;
  const adapter = isProcess ? startProcess(folder) : startHere(client);
  client.connect(adapter.stdout, adapter.stdin);

  const output = [];
  let exitCode: number | undefined;
  let threadId = 1;
  client.on("output", ({ body }) => output.push(body));
  client.on("exited", ({ body }) => {
    exitCode = body.exitCode;
  });
  const send = async (command, given?) =>
    (await client.send(command, command === "launch" && !isProcess ? { cwd: folder.path, ...given } : given)).body;
  const frames = async (thread = threadId) => (await send("stackTrace", { threadId: thread })).stackFrames;
  const children = async ({ variablesReference }, page = {}) =>
    (await send("variables", { variablesReference, ...page })).variables;

  /** Answers where the action led: `REASON FUNCTION: LINE`, or `exit CODE`. */
  async function after(action) {
    const halted = new Promise((settle) => {
      const halt = (event) => {
        client.off("stopped", halt).off("terminated", halt);
        settle(event);
      };
      client.on("stopped", halt).on("terminated", halt);
    });
    await action();
    const { event, body } = await halted;
    if (event === "terminated") return `exit ${exitCode}`;
    threadId = body.threadId;
    const [{ name, source, line }] = await frames();
    const text = readFileSync(source.path, "utf8").split("\n")[line - 1];
    return `${body.reason} ${name}: ${text.replace(/\/\/ break.*/, "").trim()}`;
  }

  async function setMarkedBreakpoints() {
    for (const [name, text] of Object.entries(files).filter(([each]) => each.endsWith(".ax"))) {
      const breakpoints = text.split(/\r?\n/).flatMap((line, index) => {
        const mark = /\/\/ break(?: if (.*?))?(?: hits (.*?))?(?: log (.*))?$/.exec(line);
        return mark ? { line: index + 1, condition: mark[1], hitCondition: mark[2], logMessage: mark[3] } : [];
      });
      await send("setBreakpoints", { source: { path: join(folder.path, name) }, breakpoints });
    }
  }

  async function scope(name, depth = 0) {
    const { scopes } = await send("scopes", { frameId: (await frames())[depth].id });
    return children(scopes.find((each) => each.name === name));
  }

  return {
    folder,
    client,
    adapter,
    output,
    send,
    after,
    frames,
    children,
    scope,
    console: () => output.map((line) => line.output).join(""),
    /** Launches `main.ax` under `allow-all`, unless the arguments say otherwise. */
    launch: (given = {}, filters = undefined) =>
      after(async () => {
        await client.initializeRequest();
        await send("launch", given.workflow ? given : { program: "main.ax", policy: "allow-all", ...given });
        await setMarkedBreakpoints();
        if (filters) await send("setExceptionBreakpoints", { filters });
        await send("configurationDone");
      }),
    /** `continue`, `next`, `stepIn`, `stepOut`, `pause` or `terminate`. */
    go: (command, thread?) => after(() => send(command, { threadId: thread ?? threadId })),
    values: async (name, depth?) => (await scope(name, depth)).map((row) => `${row.name} = ${row.value}`),
    evaluate: async (expression, depth = 0, context = "watch") =>
      send("evaluate", { expression, context, frameId: (await frames())[depth].id }),
  };
}

function startProcess(folder) {
  const adapter = spawn(process.execPath, [BORUNA, "dap"], { cwd: folder.path });
  onTestFinished(() => void adapter.kill("SIGKILL"));
  return adapter;
}

function startHere(client) {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  const adapter = new Adapter();
  // As a server, it leaves the process alive when its client disconnects.
  adapter.setRunAsServer(true);
  adapter.start(stdin, stdout);
  onTestFinished(async () => void (await client.disconnectRequest()));
  return { stdin, stdout };
}
