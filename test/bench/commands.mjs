// Each command as a whole process, on a small input, a large one and one ten times larger.
import { execFileSync, spawnSync } from "node:child_process";
import { callChain, countdownApp, diamonds, longWorkflow, manyWorkflows, oneFile, writeFiles } from "./inputs.mjs";
import { BORUNA, ENVIRONMENT, median, milliseconds } from "./measure.mjs";
import { timeAtSizes } from "./sizes.mjs";

const SHAPES = [
  {
    title: "One file of N lines",
    make: oneFile,
    sizes: [100, 10_000, 100_000],
    commands: ["check", "check --json", "check --format sarif", "fmt --check", "run main.ax -p allow-all"],
  },
  {
    title: "N files, ten to a workflow",
    make: manyWorkflows,
    sizes: [10, 2000, 20_000],
    commands: [
      "check",
      "fmt --check",
      "capability why net.fetch",
      "capability diff HEAD",
      "workflow validate flows/f0",
      "workflow run flows/f0",
    ],
  },
  {
    title: "One workflow of N steps",
    make: longWorkflow,
    sizes: [5, 1000, 10_000],
    commands: [
      "workflow validate .",
      "workflow graph .",
      "policy generate .",
      "workflow run .",
      "workflow run . --record",
    ],
  },
  {
    title: "N packages in diamonds",
    make: diamonds,
    sizes: [10, 500, 5000],
    commands: ["check", "pkg tree", "capability why time.now package.ax.json"],
  },
  {
    title: "A call chain N deep",
    make: callChain,
    sizes: [5, 500, 5000],
    commands: [
      "check",
      "capability why time.now",
      "run main.ax -p allow-all --record log.json",
      "replay main.ax log.json",
      "run main.ax -p allow-all --live",
    ],
  },
  {
    title: "A call chain N deep without annotations",
    make: (depth) => callChain(depth, ""),
    sizes: [5, 500, 5000],
    commands: ["check --fix"],
  },
  {
    title: "An app that asks for N effects, one after another",
    make: countdownApp,
    sizes: [1, 100, 999],
    commands: ["framework validate app.ax", "framework test app.ax -m tick --effects -p allow-all"],
  },
];

export async function benchCommands() {
  const bare = median(Array.from({ length: 15 }, () => timeProcess(["-e", "0"], ".")));
  console.log(`\nBare Node starts in ${milliseconds(bare)} ms.`);
  for (const { title, make, sizes, commands } of SHAPES) {
    await timeAtSizes(title, sizes, make, (folder, files) => {
      if (commands.some((command) => command.includes("HEAD"))) commitAll(folder);
      return Object.fromEntries(commands.map((command) => [`boruna ${command}`, timeCommand(command, folder, files)]));
    });
  }
}

function timeCommand(command, folder, files) {
  const once = () => {
    if (command.includes("--fix")) writeFiles(folder, files);
    return timeProcess([BORUNA, ...command.split(" ")], folder);
  };
  const first = once();
  const repeats = first > 1500 ? 2 : first > 300 ? 4 : 10;
  return median([first, ...Array.from({ length: repeats }, once)]);
}

function timeProcess(words, cwd) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, words, {
    cwd,
    env: ENVIRONMENT,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const elapsed = performance.now() - start;
  // `fmt --check` exits with 1 for a file that it would change.
  if (status !== 0 && !(status === 1 && words.includes("fmt")))
    throw new Error(`${words.join(" ")}: ${status}\n${stderr}`);
  return elapsed;
}

function commitAll(cwd) {
  const identity = [
    "-c",
    "user.name=bench",
    "-c",
    "user.email=bench@example.com",
    "-c",
    "commit.gpgsign=false",
    "-c",
    "gc.auto=0",
  ];
  for (const words of ["init -q", "add .", "commit -qm first"])
    execFileSync("git", [...identity, ...words.split(" ")], { cwd });
}
