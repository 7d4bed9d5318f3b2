// The last part of `npm start`: shows the built command at work on the examples.
import { spawnSync } from "node:child_process";

boruna("A workflow that checks clean", ["check", "examples/ticket-triage", "--deny-warnings"], 0);
boruna("One with three mistakes, on purpose", ["check", "examples/three-mistakes"], 1);
boruna("The clean one, run in demo mode", ["workflow", "run", "examples/ticket-triage", "--approve", "review"], 0);
console.log("\nTo install the extension: code --install-extension boruna-ax.vsix");

function boruna(heading, commandLine, expectedStatus) {
  console.log(`\n# ${heading}\n$ boruna ${commandLine.join(" ")}`);
  const { status } = spawnSync(process.execPath, ["dist/boruna.cjs", ...commandLine], { stdio: "inherit" });
  if (status !== expectedStatus) {
    console.error(`That should have ended with status ${expectedStatus}, not ${status}.`);
    process.exit(1);
  }
}
