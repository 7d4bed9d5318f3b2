import type { CapabilityName } from "../../capabilities/capabilities";
import { DEFAULT_NET_POLICY, type Policy } from "../../capabilities/policy";
import { fromPlain } from "../../vm/convert/plain";
import type { CapabilityCall } from "../../vm/handlers";
import type { Session } from "./database/database";
import { recordsOf } from "./database/rows";
import { appendText, deleteFile, listFolder, readText, writeText } from "./files";
import { askModel, type Environment } from "./models/models";
import type { Providers } from "./models/providers";
import { randomFloat, randomInt } from "./random";

export interface Services {
  readonly policy: Policy;
  readonly providers: Providers | undefined;
  readonly environment: Environment;
  readonly model: string | undefined;
  readonly database: Session | undefined;
  readonly loopbackPorts: readonly number[] | undefined;
}

type Handler = (call: CapabilityCall) => unknown;

/** For sites that `signatureProblem` admits. A capability whose service is not set up has no entry. */
export function builtInHandlers(services: Services): { readonly [Name in CapabilityName]?: Handler } {
  const { policy, providers, environment, database, loopbackPorts } = services;
  return {
    // The signal must be taken before any wait, or it would miss the end of the run.
    async "net.fetch"({ arguments: given, signal }) {
      const [url = "", method = "GET", body = ""] = given as string[];
      const { fetchText } = await import("./net/fetch-text");
      return fetchText({ url, method, body }, { policy: policy.net ?? DEFAULT_NET_POLICY, signal, loopbackPorts });
    },
    "fs.read"(call) {
      const [path = "", action] = call.arguments as string[];
      return (action === "list" ? listFolder : readText)(policy.fs, path);
    },
    "fs.write"(call) {
      const [path = "", text = "", action] = call.arguments as string[];
      if (action === "delete") return deleteFile(policy.fs, path);
      return (action === "append" ? appendText : writeText)(policy.fs, path, text);
    },
    "time.now": () => Date.now(),
    random(call) {
      const [low, high] = (call.arguments as (number | bigint)[]).map(BigInt);
      return low === undefined || high === undefined ? randomFloat() : randomInt(low, high);
    },
    // The run's own UI output has the value by now.
    "ui.render": () => null,
    ...(providers && {
      "llm.call"(call: CapabilityCall) {
        const [prompt = "", model = services.model ?? ""] = call.arguments as string[];
        return askModel(providers, environment, { prompt, model, signal: call.signal });
      },
    }),
    ...(database && { "db.query": (call: CapabilityCall) => query(database, call) }),
  };
}

function query(database: Session, call: CapabilityCall): Promise<unknown> {
  const [sql, parameters = []] = call.arguments as [string, string[]?];
  const { result } = call.site;
  const record = result.kind === "list" && result.item.kind === "record" ? result.item : undefined;
  return database.query({
    sql,
    values: parameters,
    wants: record ? "rows" : "changes",
    signal: call.signal,
    convert: (answer) => fromPlain(record ? recordsOf(answer, record) : answer.changes, result),
  });
}
