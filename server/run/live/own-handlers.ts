import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { CAPABILITIES, type CapabilityName } from "../../capabilities/capabilities";
import { errorCode } from "../../host/system-error";
import { closestName } from "../../language/suggest";
import { UsageProblem } from "../../project/usage-problem";
import { thrownMessage } from "../../protocol/text";
import { type CapabilitySite, HandlerFailure } from "../../vm/handlers";
import { catchesFailures, isResultForm } from "../failures";
import type { Handler } from "./built-in-handlers";

/** The first parameter holds the call's arguments as plain values, and the result is one too. */
export type OwnHandler = (
  args: readonly unknown[],
  call: {
    /** The name of the builtin, host function or keyword that made the call. */
    readonly name: string;
    readonly signal: AbortSignal;
    /** The same whenever this call is repeated, and different for every other. */
    readonly idempotencyKey: string | undefined;
  },
) => unknown;

/** `close` releases whatever would keep the process running. */
export type OwnHandlers = { readonly [Name in CapabilityName]?: OwnHandler } & { close?(): unknown };

interface LoadedHandlers {
  readonly byCapability: ReadonlyMap<CapabilityName, Handler>;
  readonly close: (() => unknown) | undefined;
}

/** What Node and undici call a request that was cut short, and which may have arrived. */
const CUT_SHORT = [
  "ECONNRESET",
  "ETIMEDOUT",
  "EPIPE",
  "UND_ERR_SOCKET",
  "UND_ERR_HEADERS_TIMEOUT",
  "UND_ERR_BODY_TIMEOUT",
];

/** A module is imported, which runs its code. It exports a function under a capability's name, or an object of them as its default. */
export async function loadOwnHandlers(source: string | OwnHandlers): Promise<LoadedHandlers> {
  const module = typeof source === "string" ? await importModule(source) : { default: source };
  const path = typeof source === "string" ? source : "handlers";
  const exported = new Map<string, unknown>(Object.entries({ ...module, ...module.default }));
  const names = CAPABILITIES.map(({ name }) => name);
  const byCapability = new Map<CapabilityName, Handler>();
  for (const [key, value] of exported) {
    const capability = names.find((name) => key === name || key === name.replace(".", "_"));
    // Passing over a misspelt name would send its calls to the built-in handler.
    const meant = capability ?? closestName(key.replace("_", "."), names);
    if (meant === undefined) continue;
    if (!capability)
      throw new UsageProblem(`\`${path}\` exports \`${key}\`, which is no capability. Did you mean \`${meant}\`?`);
    if (typeof value !== "function") throw new UsageProblem(`\`${path}\` exports \`${key}\`, but not as a function.`);
    byCapability.set(capability, handlerOf((value as OwnHandler).bind(module.default)));
  }
  if (byCapability.size === 0 && typeof source === "string")
    throw new UsageProblem(`\`${path}\` exports no function under a capability's name, such as \`db.query\`.`);
  const close = exported.get("close");
  return { byCapability, close: typeof close === "function" ? () => close.call(module.default) : undefined };
}

async function importModule(path: string): Promise<{ readonly default?: object }> {
  if (!existsSync(path)) throw new UsageProblem(`The handlers module \`${path}\` does not exist.`);
  return import(pathToFileURL(resolve(path)).href).catch((error: unknown) => {
    throw new UsageProblem(`The handlers in \`${path}\` cannot be loaded: ${thrownMessage(error)}`);
  });
}

function handlerOf(own: OwnHandler): Handler {
  return {
    // Nothing is known of what the user's code does.
    describe: () => ({ isWrite: true }),
    async handle({ site, arguments: given, signal }, { idempotencyKey, onTokens }) {
      let answer: unknown;
      try {
        answer = await own(given, { name: site.name, signal, idempotencyKey });
      } catch (error) {
        throw failureOf(error, site);
      }
      if (site.capability === "llm.call") onTokens?.(undefined);
      if (site.origin === "keyword") return null;
      if (!catchesFailures(site) || !isResultForm(answer)) return answer;
      if ("Err" in answer) throw failureOf(answer.Err, site);
      return answer.Ok;
    },
  };
}

function failureOf(error: unknown, { capability }: CapabilitySite): HandlerFailure {
  const { transient, name, cause } = Object(error) as Error & { transient?: unknown };
  const isCutShort =
    name === "TimeoutError" || [error, cause].some((each) => CUT_SHORT.includes(errorCode(each) ?? ""));
  return new HandlerFailure(transient === true ? "TransientNetwork" : "CapabilityFailed", thrownMessage(error), {
    summary: `your handler of \`${capability}\` failed`,
    isInDoubt: transient === true || isCutShort,
  });
}
