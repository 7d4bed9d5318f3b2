export type CapabilityName =
  | "net.fetch"
  | "fs.read"
  | "fs.write"
  | "db.query"
  | "ui.render"
  | "time.now"
  | "random"
  | "llm.call"
  | "actor.spawn"
  | "actor.send"
  | "step.input";

export interface Capability {
  /** The number in bytecode, and the bit in a capability set. */
  readonly id: number;
  readonly name: CapabilityName;
  readonly version: string;
  readonly alias?: string;
  /** The keyword that needs it, where the language has one. */
  readonly keyword?: "emit" | "spawn" | "send";
  /** The `kind` of the framework effect record that it serves. */
  readonly effectKind?: string;
  readonly permits: string;
  readonly typicalUse: string;
  readonly demoAnswer: string;
}

const TABLE: readonly Omit<Capability, "id" | "version">[] = [
  {
    name: "net.fetch",
    alias: "net",
    effectKind: "http_request",
    permits: "HTTP requests",
    typicalUse: "calling an external API or a webhook",
    demoAnswer: "a small JSON text that names the URL; nothing is sent",
  },
  {
    name: "fs.read",
    effectKind: "fs_read",
    permits: "reading files and listing folders",
    typicalUse: "loading a document or a configuration",
    demoAnswer: "a line of text that names the path, or an empty listing; nothing is read",
  },
  {
    name: "fs.write",
    effectKind: "fs_write",
    permits: "writing, appending to and deleting files",
    typicalUse: "saving a report",
    demoAnswer: "true; no file is touched",
  },
  {
    name: "db.query",
    alias: "db",
    effectKind: "db_query",
    permits: "database access",
    typicalUse: "reading and writing records",
    demoAnswer: "no rows; no database is opened",
  },
  {
    name: "ui.render",
    alias: "ui",
    keyword: "emit",
    effectKind: "emit_ui",
    permits: "rendering to a user interface",
    typicalUse: "showing a framework app's view",
    demoAnswer: "the value is added to the run's UI output",
  },
  {
    name: "time.now",
    alias: "time",
    effectKind: "timer",
    permits: "reading the clock",
    typicalUse: "stamping a record with the time",
    demoAnswer: "always 1700000000000 (milliseconds)",
  },
  {
    name: "random",
    effectKind: "random",
    permits: "drawing random numbers",
    typicalUse: "sampling, or breaking a tie",
    demoAnswer: "the lower bound for an Int, 0.42 for a Float",
  },
  {
    name: "llm.call",
    alias: "llm",
    effectKind: "llm_call",
    permits: "calling a language model",
    typicalUse: "summarising or classifying text with a hosted or local model",
    demoAnswer: "a small JSON text with the model's name and the prompt's length; no model is called",
  },
  {
    name: "actor.spawn",
    alias: "actor_spawn",
    keyword: "spawn",
    effectKind: "spawn_actor",
    permits: "starting actors",
    typicalUse: "running several agents side by side",
    demoAnswer: "the actor really runs, inside the VM",
  },
  {
    name: "actor.send",
    alias: "actor_send",
    keyword: "send",
    effectKind: "send_to_actor",
    permits: "sending messages to actors",
    typicalUse: "coordinating the state of actors",
    demoAnswer: "the message is really delivered, inside the VM",
  },
  {
    name: "step.input",
    alias: "step_input",
    permits: "reading a workflow step's inputs",
    typicalUse: "taking the result of an earlier step",
    demoAnswer: "the earlier step's result as tagged JSON, or an empty String outside a workflow",
  },
];

/** The eleven, in order of id. */
export const CAPABILITIES: readonly Capability[] = TABLE.map((row, id) => ({ ...row, id, version: "1" }));

const BY_SPELLING = new Map<string, Capability>();
for (const entry of CAPABILITIES) {
  BY_SPELLING.set(entry.name, entry);
  if (entry.alias) BY_SPELLING.set(entry.alias, entry);
}

/** The capability that a name or an alias means. */
export function findCapability(spelling: string): Capability | undefined {
  return BY_SPELLING.get(spelling);
}

export function capability(name: CapabilityName): Capability {
  return BY_SPELLING.get(name) as Capability;
}

export interface CapabilityReport {
  readonly capabilities: readonly { readonly name: CapabilityName; readonly version: string }[];
  readonly capability_set_hash: string;
}

/** The identity of the capability surface, which tools compare to check that they are compatible. */
export function capabilityReport(sha256: (text: string) => string): CapabilityReport {
  const capabilities = CAPABILITIES.map(({ name, version }) => ({ name, version })).sort((left, right) =>
    left.name < right.name ? -1 : 1,
  );
  const lines = capabilities.map(({ name, version }) => `${name}\t${version}\n`).join("");
  return { capabilities, capability_set_hash: `sha256:${sha256(lines)}` };
}
