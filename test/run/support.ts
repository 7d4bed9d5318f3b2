import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { createRuns } from "../../server/engine/runs";
import { liveEffects, nodeHost, records } from "../../server/host/index";
import { createChecker } from "../../server/rules/checker";
import { BORUNA, folderWith as commandFolder } from "../support/command";
import { fixture, id, ROOT } from "../support/fixture";

export const BUNDLES = dirname(BORUNA);

/** The engine's runs over files in memory. Demo runs happen in this process unless `execute` is given. */
export function runsOver(files, { policy = "allow-all", execute, host } = {}) {
  const { project, write } = fixture(files, { policy: policy ?? undefined });
  const workspace = {
    host: { ...nodeHost({ execute }), liveEffects, records, ...host },
    paths: [],
    project,
    checker: createChecker(project),
    nameFile: (file) => file.slice(ROOT.length + 1),
  };
  return { ...createRuns(workspace), write };
}

/** With `live`, the options of the real handlers, the run is live. */
function run(method, files, subject, { policy, execute, host, hooks, live, ...request }) {
  const options = { ephemeral: !hooks?.dataDir, ...hooks, live: { bundles: BUNDLES, environment: {}, ...live } };
  return runsOver(files, { policy, execute, host })[method](
    { ...subject, ...(live && { mode: "live" }), ...request },
    options,
  );
}

/** `files` is the text of `main.ax`, or all the files. */
export function runMain(files, options = {}) {
  return run("runFile", typeof files === "string" ? { "main.ax": files } : files, { file: id("main.ax") }, options);
}

export function runFlow(files, options = {}) {
  return run("runWorkflow", files, { workflow: id("workflow.json") }, options);
}

/** Runs a program live, under a policy that allows everything and has the further keys of `policy`. */
export function runLive(source, { policy = {}, hooks, ...live } = {}) {
  const files = { "main.ax": source, "live.json": { default_allow: true, ...policy } };
  return runMain(files, { policy: "live.json", live, hooks });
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
  const url = `http://127.0.0.1:${port}`;
  return { port, url, services: servicesFile({ [url]: {} }), requests, stop };
}

/** The path of a new file for `--services`. */
export const servicesFile = (services) => join(folderWith({ "services.json": { services } }), "services.json");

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
