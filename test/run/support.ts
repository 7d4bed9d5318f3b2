import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { dirname } from "node:path";
import { onTestFinished } from "vitest";
import { createChecker } from "../../server/rules/checker";
import { executePlan } from "../../server/run/execute-plan";
import { liveEffects } from "../../server/run/live/live-effects";
import { runFile, runWorkflow } from "../../server/run/runner";
import { BORUNA, folderWith as commandFolder } from "../support/command";
import { fixture, id, ROOT } from "../support/fixture";

export const BUNDLES = dirname(BORUNA);

/** A runner over files in memory. It runs in this process unless `execute` is given. */
export function runnerOver(files, { policy = "allow-all", execute = executePlan } = {}) {
  const { project, write } = fixture(files, { policy: policy ?? undefined });
  const nameFile = (file) => file.slice(ROOT.length + 1);
  return { project, write, checker: createChecker(project), execute, nameFile, readJson: JSON.parse };
}

/** `files` is the text of `main.ax`, or all the files. */
export function runMain(files, { policy, execute, hooks, ...request } = {}) {
  const runner = runnerOver(typeof files === "string" ? { "main.ax": files } : files, { policy, execute });
  return runFile(runner, { file: id("main.ax"), ...request }, hooks);
}

export function runFlow(files, { policy, execute, hooks, ...request } = {}) {
  return runWorkflow(runnerOver(files, { policy, execute }), { workflow: id("workflow.json"), ...request }, hooks);
}

export function liveExecutor(options = {}) {
  return async (plan, hooks) => {
    const effects = await liveEffects(plan, { bundles: BUNDLES, ...options });
    try {
      return await executePlan(plan, { ...hooks, effects, isResponsive: true });
    } finally {
      await effects.close();
    }
  };
}

/** Runs a program live, under a policy that allows everything and has the further keys of `policy`. */
export function runLive(source, { policy = {}, hooks, ...options } = {}) {
  const files = { "main.ax": source, "live.json": { default_allow: true, ...policy } };
  return runMain(files, { policy: "live.json", mode: "live", execute: liveExecutor(options), hooks });
}

/** Only the path, since these tests start the command line without waiting for it. */
export const folderWith = (files) => commandFolder(files).path;

/** A server on loopback that keeps the requests it gets. `answer` returns the body, or ends the response itself. */
export async function loopbackServer(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const seen = { method, url, headers, body: Buffer.concat(await request.toArray()).toString() };
    requests.push(seen);
    const body = answer(seen, response);
    if (typeof body === "string" || body instanceof Uint8Array) response.end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const stop = () => new Promise((done) => server.close(done).closeAllConnections());
  onTestFinished(stop);
  return { port, url: `http://127.0.0.1:${port}`, requests, stop };
}

/** Starts the built command line. `ended` gives its exit status and output. */
export function startBoruna(folder, line, environment = {}) {
  const args = typeof line === "string" ? line.split(" ") : line;
  const env = { ...process.env, NO_COLOR: "1", ...environment };
  const child = spawn(process.execPath, [BORUNA, ...args], { cwd: folder, env });
  onTestFinished(() => child.kill("SIGKILL"));
  return { child, ended: outputOf(child) };
}

export async function outputOf(child) {
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const [status] = await once(child, "close");
  return { status, ...output };
}

export const boruna = (...args) => startBoruna(...args).ended;

/** As a literal in `.ax`. */
export const quoted = (text) => JSON.stringify(text);

export const ENDLESS = "fn main() -> Int {\n    while true { }\n    0\n}";
export const NO_STEP_LIMIT = Number.MAX_SAFE_INTEGER;
