// The commands and flags that Boruna's reference has and we lack, each with what to use in its place.

const NO_BYTECODE = "Nothing needs compiling: `boruna run FILE.ax` runs the source.";
const APP_STATES = "`boruna framework test FILE -m TAG:PAYLOAD --json` prints every state and effect.";
const SCHEDULER = "Start `boruna workflow run` from cron, or from a scheduler of your own.";
const NOT_ENCRYPTED = "Bundles are not encrypted. Encrypt the bundle's folder with a tool of your own.";
const NOT_SIGNED =
  "Bundles are not signed. Keep the hash that the run prints, and give it to `boruna evidence verify --expected-bundle-hash`.";
const BUNDLE_AS_JSON = "`boruna evidence inspect DIR --json` prints what a bundle holds.";
const SCAFFOLD = "`boruna new FOLDER` writes a workflow to start from.";
const TESTS = "Write tests, and run them with `boruna test`.";

/** A command stands for its subcommands too. */
const COMMANDS: Readonly<Record<string, string>> = {
  compile: NO_BYTECODE,
  inspect: NO_BYTECODE,
  size: NO_BYTECODE,
  ast: "The editor's outline shows a file's declarations, and `boruna check FILE` its mistakes.",
  trace: "`boruna run FILE` prints every capability call, and the debugger in VS Code steps through the rest.",
  doctor: "`boruna --version` shows that it is installed, and `boruna check` that a project is sound.",
  skills: "`boruna mcp` serves the manual to agents.",
  trace2tests: TESTS,
  simulate: "A test function with parameters runs on generated values, under `boruna test`.",
  template: SCAFFOLD,
  literate: "Keep the code in `.ax` files, and check them with `boruna check`.",
  repl: "`boruna run FILE --watch` runs a file again whenever it is saved.",
  metrics: "`boruna workflow list --json` prints the stored runs.",
  migrate: "Workflows, logs and bundles in older formats are read as they are.",
  "framework new": SCAFFOLD,
  "framework inspect": "`boruna framework validate FILE` checks an app.",
  "framework inspect-state": APP_STATES,
  "framework simulate": APP_STATES,
  "framework diag": APP_STATES,
  "framework trace-hash": APP_STATES,
  "framework replay": APP_STATES,
  "lang codes": "Every finding names its rule, and the manual's page `rules.md` explains them all.",
  "lang caps": "`boruna capability why NAME FILE` shows what needs a capability.",
  "workflow schedule": SCHEDULER,
  "workflow eval": "Run `boruna workflow run --live --json` with each `--providers` file, and compare the reports.",
  "workflow find": "`boruna check FOLDER` finds and checks every workflow in a folder.",
  "evidence create": "`boruna workflow run --record` writes the bundle as the run goes.",
  "evidence gc-blobs": "`boruna workflow prune --older-than DAYS` removes ended runs.",
  "evidence rotate-kek": NOT_ENCRYPTED,
  "evidence redact": "A bundle's audit log quotes no value, so there is nothing to redact in it.",
  "evidence attest": NOT_SIGNED,
  "evidence anchor": NOT_SIGNED,
  "evidence diff": BUNDLE_AS_JSON,
  "evidence report": BUNDLE_AS_JSON,
  "evidence otel": BUNDLE_AS_JSON,
};

/** Each key is a flag, after its command unless every command has it. */
const FLAGS: Readonly<Record<string, string>> = {
  "--env": "Keep each environment's runs in a folder of their own, with `--data-dir`.",
  "run --record-net-to": "`--record LOG` records every call, requests included.",
  "run --replay-net-from": "`boruna replay FILE LOG` runs a file on recorded answers.",
  "lang check --output": "Send the output of `--json` to a file with `>`.",
  "lang check -o": "Send the output of `--json` to a file with `>`.",
  "lang repair --from": "`boruna lang repair FILE` checks the file anew and applies the safe fixes.",
  "lang repair --apply": "`boruna lang repair FILE` applies the safe fixes, and the editor offers the others.",
  "new --dir": SCAFFOLD,
  "new --target": SCAFFOLD,
  "new --var": SCAFFOLD,
  "new --no-input": "`boruna new FOLDER` never asks anything.",
  "new --force": "`boruna new FOLDER` never replaces a file. Give it another folder.",
  "workflow run --encrypt-bundle": NOT_ENCRYPTED,
  "workflow run --bundle-encryption-key": NOT_ENCRYPTED,
  "workflow run --bundle-kek-id": NOT_ENCRYPTED,
  "workflow run --bundle-storage": "`--evidence-dir DIR` writes the bundle to a folder, which you can then upload.",
  "workflow run --skip-if-running": "Start the command under a lock of your own, as with `flock --nonblock`.",
  "workflow run --submit-only": SCHEDULER,
  "workflow trigger --token": "Leave it out: whoever may write the folder of stored runs may give a payload.",
  "workflow list --status": "`boruna workflow list --json` gives each run's `status`.",
  "evidence verify --bundle-encryption-key": NOT_ENCRYPTED,
  "evidence verify --require-encryption": NOT_ENCRYPTED,
  "evidence verify --verify-key": NOT_SIGNED,
  "evidence verify --require-signature": NOT_SIGNED,
  "evidence inspect --decrypt": NOT_ENCRYPTED,
  "evidence inspect --bundle-encryption-key": NOT_ENCRYPTED,
  "evidence inspect --itf": BUNDLE_AS_JSON,
};

/** One line for a command line that was refused, if the reference would have taken it. */
export function referenceUsageIn(words: readonly string[]): string | undefined {
  const line = `${words.join(" ")} `;
  const flags = new Set(words.map((word) => word.split("=")[0]));
  const isCommand = ([command]: [string, string]): boolean => line.startsWith(`${command} `);
  const isFlag = ([usage]: [string, string]): boolean => {
    const flagStart = usage.lastIndexOf(" ") + 1;
    return line.startsWith(usage.slice(0, flagStart)) && flags.has(usage.slice(flagStart));
  };
  const found = Object.entries(COMMANDS).find(isCommand) ?? Object.entries(FLAGS).find(isFlag);
  return found && `Boruna's reference has \`${found[0]}\`, and boruna-ax does not. ${found[1]}`;
}
