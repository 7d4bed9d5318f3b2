import { CAPABILITIES, type CapabilityName } from "./capabilities";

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
