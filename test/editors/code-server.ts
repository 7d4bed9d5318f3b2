import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { chromium } from "playwright-core";

const PREFIX = process.env.BORUNA_CODE_SERVER ?? join(homedir(), ".cache/boruna-ax/code-server");

/** Without these, dialogs and panels fill the window, and VS Code reaches for the network. */
const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.enableExperiments": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "security.workspace.trust.startupPrompt": "never",
  "extensions.autoUpdate": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
};

const OFFLINE_CHROMIUM = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
];

/** Real VS Code on loopback, in a fresh home folder, with the built .vsix installed, and a browser to drive it. */
export async function startCodeServer({ trustsAll = true, settings = {} } = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "boruna-vscode-")));
  mkdirSync(join(home, "user/User"), { recursive: true });
  writeFileSync(join(home, "user/User/settings.json"), JSON.stringify({ ...QUIET_SETTINGS, ...settings }));

  const node = join(PREFIX, "bin/node");
  const entry = join(PREFIX, "share/code-server/out/node/entry.js");
  const common = [entry, "--user-data-dir", join(home, "user"), "--extensions-dir", join(home, "extensions")];
  // With no program on PATH, the tests show that the extension needs nothing else installed.
  const env = { HOME: home, PATH: home, EXTENSIONS_GALLERY: "{}" };
  execFileSync(node, [...common, "--install-extension", resolve("boruna-ax.vsix")], { env, stdio: "pipe" });

  const flags = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--ignore-last-opened"];
  const disabled = ["telemetry", "update-check", "proxy", "getting-started-override"];
  if (trustsAll) disabled.push("workspace-trust");
  const server = spawn(node, [...common, ...flags, ...disabled.map((name) => `--disable-${name}`)], {
    env,
    detached: true,
  });
  const exited = once(server, "exit");
  const url = await addressOf(server);

  async function stopServer() {
    process.kill(-server.pid, "SIGKILL");
    await exited;
    rmSync(home, { recursive: true, force: true, maxRetries: 10 });
  }

  try {
    const browser = await chromium.launch({ executablePath: findChromium(), args: OFFLINE_CHROMIUM });
    return { home, url, browser, stop: () => browser.close().finally(stopServer) };
  } catch (error) {
    await stopServer();
    throw error;
  }
}

function addressOf(server) {
  return new Promise((found, failed) => {
    let log = "";
    const read = (chunk) => {
      log += chunk;
      const address = /HTTP server listening on (\S+)\s/.exec(log)?.[1];
      if (address) found(address);
    };
    server.stdout.on("data", read);
    server.stderr.on("data", read);
    server.on("exit", () => failed(new Error(`code-server ended before it listened:\n${log}`)));
  });
}

function findChromium() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const found = process.env.BORUNA_CHROMIUM ?? onPath.find(existsSync);
  if (!found) throw new Error("Put `chromium` on PATH, or name the program in BORUNA_CHROMIUM.");
  return found;
}
