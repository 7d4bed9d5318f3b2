import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { setOf } from "../../capabilities/capability-set";
import { ruleFor } from "../../capabilities/policy";
import { UsageProblem } from "../../project/usage-problem";
import type { CapabilitySite } from "../../vm/handlers";
import { capabilitySitesOf } from "../../vm/link";
import type { Effects, StepEffects } from "../hooks";
import { programsOf, type RunPlan } from "../plan";
import { builtInHandlers, type Services } from "./built-in-handlers";
import { type Database, Session } from "./database/database";
import { type Environment, missingKey, modelProblem } from "./models/models";
import { readProviders } from "./models/providers";
import { loadOwnHandlers } from "./own-handlers";
import { signatureProblem } from "./signatures";

/** The first four are the flags of the same names. */
export interface LiveOptions {
  readonly providers?: string | undefined;
  readonly model?: string | undefined;
  readonly db?: string | undefined;
  readonly handlers?: string | undefined;
  readonly environment?: Environment;
  /** The folder that holds `sqlite.cjs`. */
  readonly bundles?: string;
  /** Ports of loopback servers that `net.fetch` may reach. No policy and no flag sets this. */
  readonly loopbackPorts?: readonly number[];
}

interface LiveEffects extends Effects {
  close(): Promise<void>;
}

/** Sets up the real handlers. Throws a `UsageProblem` if the plan could reach a call that none of them serves. */
export async function liveEffects(plan: RunPlan, options: LiveOptions): Promise<LiveEffects> {
  const database = await databaseFor(options);
  const services = servicesFor(plan, options, database);
  const builtIn = builtInHandlers(services);
  const own = options.handlers === undefined ? undefined : await loadOwnHandlers(options.handlers);
  const ownCapabilities = [...(own?.byCapability.keys() ?? [])];
  const close = async (): Promise<void> => {
    await services.database?.end();
    await database?.close();
    await own?.close?.();
  };

  // What the policy denies never gets as far as a handler.
  const sites = [...new Set(programsOf(plan))]
    .flatMap((program) => capabilitySitesOf(program))
    .filter(({ capability }) => !ownCapabilities.includes(capability) && ruleFor(plan.policy, capability).allow);
  try {
    await requireServed(sites, services, database);
  } catch (error) {
    await close();
    throw error;
  }

  const effects: StepEffects = {
    handle(call) {
      const { capability, name, origin } = call.site;
      const ownHandler = own?.byCapability.get(capability);
      if (ownHandler) {
        const answer = ownHandler(call.arguments, { name, signal: call.signal });
        return origin === "keyword" ? Promise.resolve(answer).then(() => null) : answer;
      }
      const handler = builtIn[capability];
      if (!handler) throw new Error(`\`${capability}\` has no live handler`);
      return handler(call);
    },
    async settle() {
      return (await services.database?.end()) ? "left a database transaction open, and it was rolled back." : undefined;
    },
  };
  return { waiting: setOf("net.fetch", "llm.call", "db.query", ...ownCapabilities), openStep: () => effects, close };
}

function servicesFor({ policy }: RunPlan, options: LiveOptions, database: Database | undefined): Services {
  const { model, environment = process.env, loopbackPorts } = options;
  const providers = options.providers === undefined ? undefined : readProviders(options.providers);
  const problem = providers && model !== undefined ? modelProblem(providers, model) : undefined;
  if (problem) throw new UsageProblem(`\`--model\` cannot be used: ${problem}.`);
  return { policy, providers, environment, model, database: database && new Session(database), loopbackPorts };
}

async function databaseFor({ db, bundles = __dirname }: LiveOptions): Promise<Database | undefined> {
  if (db === undefined) return undefined;
  if (!existsSync(dirname(db))) throw new UsageProblem(`The folder of the database \`${db}\` does not exist.`);
  return (await import("./database/sqlite")).sqliteDatabase(db, join(bundles, "sqlite.cjs"));
}

async function requireServed(
  sites: readonly CapabilitySite[],
  services: Services,
  database: Database | undefined,
): Promise<void> {
  const notStarted = "The live run was not started, as";
  for (const site of sites) {
    const problem = signatureProblem(site) ?? setupProblem(site, services);
    if (problem === undefined) continue;
    const other = `A \`--handlers\` module can also serve \`${site.capability}\`.`;
    throw new UsageProblem(`${notStarted} ${problem}. ${other}`, site.location);
  }
  if (!sites.some(({ capability }) => capability === "db.query")) return;
  await database?.prepare().catch((error: Error) => {
    throw new UsageProblem(`${notStarted} ${error.message}.`);
  });
}

function setupProblem({ capability, name, parameters }: CapabilitySite, services: Services): string | undefined {
  const { database, providers, model, environment } = services;
  if (capability === "db.query" && !database) return `\`${name}\` needs a database: pass \`--db FILE\``;
  if (capability !== "llm.call") return undefined;
  if (!providers) return `\`${name}\` needs a model: pass \`--providers FILE\``;
  if (parameters.length === 1 && model === undefined)
    return `\`${name}\` names no model: pass \`--model PROVIDER/MODEL\``;
  return missingKey(providers, environment);
}
