import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { CAPABILITIES, type CapabilityName } from "../../capabilities/capabilities";
import { closestName } from "../../language/suggest";
import { UsageProblem } from "../../project/usage-problem";

/** `args` are plain values; `name` is the builtin, host function or keyword that made the call. */
type OwnHandler = (args: readonly unknown[], call: { readonly name: string; readonly signal: AbortSignal }) => unknown;

interface OwnHandlers {
  readonly byCapability: ReadonlyMap<CapabilityName, OwnHandler>;
  /** Lets the module release what it holds, so that the process can end. */
  readonly close: (() => unknown) | undefined;
}

/** Imports the module, which runs its code. It exports a function under a capability's name, or an object of them as its default. */
export async function loadOwnHandlers(path: string): Promise<OwnHandlers> {
  if (!existsSync(path)) throw new UsageProblem(`The handlers module \`${path}\` does not exist.`);
  const module = await import(pathToFileURL(resolve(path)).href).catch((error: unknown) => {
    throw new UsageProblem(
      `The handlers in \`${path}\` cannot be loaded: ${error instanceof Error ? error.message : error}`,
    );
  });
  const exported = new Map<string, unknown>(Object.entries({ ...module, ...module.default }));
  const names = CAPABILITIES.map(({ name }) => name);
  const byCapability = new Map<CapabilityName, OwnHandler>();
  for (const [key, value] of exported) {
    const capability = names.find((name) => key === name || key === name.replace(".", "_"));
    // Passing over a misspelt name would send its calls to the built-in handler.
    const meant = capability ?? closestName(key.replace("_", "."), names);
    if (meant === undefined) continue;
    if (!capability)
      throw new UsageProblem(`\`${path}\` exports \`${key}\`, which is no capability. Did you mean \`${meant}\`?`);
    if (typeof value !== "function") throw new UsageProblem(`\`${path}\` exports \`${key}\`, but not as a function.`);
    byCapability.set(capability, (value as OwnHandler).bind(module.default));
  }
  if (byCapability.size === 0)
    throw new UsageProblem(`\`${path}\` exports no function under a capability's name, such as \`db.query\`.`);
  const close = exported.get("close");
  return { byCapability, close: typeof close === "function" ? () => close.call(module.default) : undefined };
}
