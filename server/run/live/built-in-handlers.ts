import { randomBytes } from "node:crypto";
import type { CapabilityName } from "../../capabilities/capabilities";
import type { Policy } from "../../capabilities/policy";
import { methodOf } from "../../capabilities/target";
import { UsageProblem } from "../../project/usage-problem";
import type { CapabilityCall, CapabilitySite } from "../../vm/handlers";
import type { CallFacts } from "../call-facts";
import { failure, successTypeOf, takesWholeReply } from "../failures";
import type { CallContext } from "../hooks";
import { queryOf } from "./database/rows";
import { DatabaseSession, openDatabase } from "./database/session";
import { Files } from "./files";
import type { LiveOptions } from "./live-effects";
import type { Connections } from "./net/connections";

/** Serves one capability's calls whose signature `signatureProblem` admits. */
export interface Handler {
  /** What the call's arguments do not tell. */
  describe?(call: CapabilityCall): Partial<CallFacts>;
  /** `step` is the same object for all the calls of one step. */
  handle(call: CapabilityCall, context: CallContext, step: StepResources): unknown;
}

export interface StepResources {
  session?: DatabaseSession;
}

export interface Setup {
  readonly policy: Policy;
  readonly options: LiveOptions;
  /** The capability's calls that the run can reach. */
  readonly sites: readonly CapabilitySite[];
  /** The connections that requests and models share. */
  connections(): Promise<Connections>;
  /** Refuses the run, as the site cannot be served. */
  unserved(problem: string, site?: CapabilitySite): UsageProblem;
  onClose(close: () => Promise<void>): void;
}

/** Each is set up only for a run that can reach its capability, and loads its libraries only then. */
export const BUILT_IN_HANDLERS: { readonly [Name in CapabilityName]?: (setup: Setup) => Handler | Promise<Handler> } = {
  "net.fetch": requestHandler,
  "llm.call": modelHandler,
  "db.query": queryHandler,
  "fs.read": fileHandler,
  "fs.write": fileHandler,
  "time.now": () => ({ handle: () => Date.now() }),
  random: () => ({
    handle(call) {
      const [low, high] = (call.arguments as (number | bigint)[]).map(BigInt);
      return low === undefined || high === undefined ? randomFloat() : randomInt(low, high);
    },
  }),
  // The run's own UI output has the value by now.
  "ui.render": () => ({ handle: () => null }),
};

async function requestHandler({ policy, options, connections }: Setup): Promise<Handler> {
  const { fetchReply } = await import("./net/fetch");
  const { NO_SERVICES, readServices } = await import("./net/services");
  const { services: file, environment = process.env } = options;
  const services = file === undefined ? NO_SERVICES : await readServices(file, environment);
  const network = { policy, services, connections: await connections() };
  return {
    async handle({ site, arguments: given, signal }, { idempotencyKey, onReply }) {
      const [url, , body = "", headers = {}] = given as [string, string?, string?, Record<string, string>?];
      const takesAnyStatus = takesWholeReply(site);
      const method = methodOf(given) ?? "";
      const request = { url, method, body, headers, idempotencyKey, takesAnyStatus, signal, onReply };
      const reply = await fetchReply(network, request);
      return takesAnyStatus ? reply : reply.body;
    },
  };
}

async function modelHandler({ options, sites, connections, unserved }: Setup): Promise<Handler> {
  const { providers: file, model: usual, environment = process.env } = options;
  if (file === undefined) throw unserved(`\`${sites[0]?.name}\` needs a model: pass \`--providers FILE\``);
  const { askModel, modelProblem } = await import("./models/models");
  const providers = (await import("./models/providers")).readProviders(file, environment);
  const problem = usual === undefined ? undefined : modelProblem(providers, usual);
  if (problem) throw new UsageProblem(`\`--model\` cannot be used: ${problem}.`);
  const nameless = usual === undefined ? sites.find(({ parameters }) => parameters.length === 1) : undefined;
  if (nameless) throw unserved(`\`${nameless.name}\` names no model: pass \`--model PROVIDER/MODEL\``, nameless);

  const opened = await connections();
  const modelOf = (call: CapabilityCall): string => (call.arguments[1] as string | undefined) ?? usual ?? "";
  return {
    // What names no provider may be any text, such as a prompt in the wrong place.
    describe: (call) => ({ destination: modelProblem(providers, modelOf(call)) ? undefined : modelOf(call) }),
    handle: (call, { onTokens = () => undefined }) =>
      askModel(opened, providers, {
        prompt: call.arguments[0] as string,
        model: modelOf(call),
        wanted: successTypeOf(call.site),
        signal: call.signal,
        onTokens,
      }),
  };
}

async function queryHandler({ policy, options, sites, unserved, onClose }: Setup): Promise<Handler> {
  const { db, bundles = __dirname } = options;
  if (db === undefined)
    throw unserved(`\`${sites[0]?.name}\` needs a database: pass \`--db FILE\` or \`--db postgres://…\``);
  const database = await openDatabase(db, bundles, policy.isDatabaseReadOnly ?? false);
  onClose(() => database.close());
  await database.prepare().catch((error: Error) => {
    throw new UsageProblem(`The live run was not started, as ${error.message}.`);
  });
  return {
    describe: (call) => ({ ...database.describe(call.arguments[0] as string), destination: database.destination }),
    handle(call, _, step) {
      step.session ??= new DatabaseSession(database);
      return step.session.query(queryOf(call));
    },
  };
}

function fileHandler({ policy, options }: Setup): Handler {
  const { hiddenPaths = [], protectedPaths = [], providers, services, handlers, db } = options;
  const databaseFiles = ["", "-journal", "-wal", "-shm"].map((suffix) => db && db + suffix);
  const inUse = [providers, services, handlers, ...databaseFiles].filter((path) => typeof path === "string");
  const files = new Files(policy.fs, { hidden: hiddenPaths, readOnly: [...protectedPaths, ...inUse] });
  return {
    handle({ site, arguments: given }) {
      const [path, text, action] = given as [string, string, string?];
      if (site.capability === "fs.read") return text === "list" ? files.list(path) : files.read(path);
      if (action === "delete") return files.delete(path);
      return action === "append" ? files.append(path, text) : files.write(path, text);
    },
  };
}

const DRAWS = 1n << 64n;

/** Uniform over both bounds and all between, whatever their distance. */
export function randomInt(low: bigint, high: bigint): bigint {
  if (low > high) throw failure("the lower bound is above the upper bound", { detail: `${low} > ${high}` });
  const count = high - low + 1n;
  // Draws past the last whole multiple would favour the low numbers.
  const fair = DRAWS - (DRAWS % count);
  for (;;) {
    const drawn = draw();
    if (drawn < fair) return low + (drawn % count);
  }
}

/** From 0 up to, and not including, 1. */
export function randomFloat(): number {
  return Number(draw() >> 11n) / 2 ** 53;
}

function draw(): bigint {
  return randomBytes(8).readBigUInt64LE();
}
