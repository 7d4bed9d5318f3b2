import { messageOf } from "../../grammar/explanation";
import { parse } from "../../grammar/parse";
import { ALLOW_ALL } from "../../server/capabilities/policy";
import { checkModule } from "../../server/language/check-module";
import { SOURCE_RULES } from "../../server/rules/source/rules";
import { compile } from "../../server/vm/compile/compile";
import { emptyValue } from "../../server/vm/convert/empty-value";
import { showValue } from "../../server/vm/convert/show";
import { EventLog } from "../../server/vm/event-log";
import { execute } from "../../server/vm/execute";
import { CapabilityGateway } from "../../server/vm/gateway";
import { fixture } from "../support/fixture";

/** Checks a file that imports each of the libraries, and fails on any error but those about capabilities. */
export function moduleOf(source, libraries = {}, file = "/project/main.ax") {
  const tree = parse(source);
  const imports = tree.items
    .filter(({ kind }) => kind === "import")
    .map((item) => ({ item, modules: [moduleOf(libraries[item.name.text], libraries, `/libs/${item.name.text}.ax`)] }));
  const module = checkModule(file, tree, imports);
  const error = firstError(module);
  if (error) throw new Error(error);
  return module;
}

export function firstError(module) {
  const reports = SOURCE_RULES.flatMap((rule) => [...(rule.source?.(module, fixture().project) ?? [])]);
  return reports.filter(({ severity }) => severity === "error").map(messageOf)[0];
}

export function programOf(source, { libraries = {}, debug = false } = {}) {
  return structuredClone(compile(moduleOf(source, libraries), { debug }));
}

/** Runs source or a program. Unless told otherwise, all is allowed and each call is answered with an empty value. */
export async function run(source, options = {}) {
  const { policy = ALLOW_ALL, handle = ({ site }) => emptyValue(site.result), waiting = 0, libraries } = options;
  const program = typeof source === "string" ? programOf(source, { libraries, debug: !!options.debugger }) : source;
  const handled = [];
  const printed = [];
  const log = options.log ?? new EventLog();
  const outcome = await (options.execute ?? execute)(program, {
    gateway: new CapabilityGateway(policy),
    handlers: {
      waiting,
      handle(call) {
        handled.push(call.site.capability);
        return handle(call);
      },
    },
    output: { debug: (line) => printed.push(line), emit: (value) => printed.push(`emit ${showValue(value)}`) },
    ...options,
    log,
  });
  return {
    ...outcome,
    handled,
    printed,
    log,
    /** The value as it is shown, or the error's message. */
    get text() {
      return outcome.status === "completed" ? showValue(outcome.value) : outcome.error.message;
    },
    /** The source at the error's location. */
    get at() {
      return source.slice(outcome.error.location.start, outcome.error.location.end);
    },
  };
}

/** What an expression prints as, or the message that it fails with. */
export async function shown(expression, declarations = "") {
  const { status, printed, text } = await run(`${declarations}\nfn main() { __builtin_debug(${expression}) }`);
  return status === "completed" ? printed.at(-1) : text;
}
