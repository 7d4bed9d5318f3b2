import { version } from "../../../package.json";
import { CAPABILITIES } from "../../capabilities/capabilities";
import { capabilityReport } from "../../capabilities/capability-report";
import { printJson, printLines } from "../terminal";

export function listCapabilities(flags: { readonly json?: boolean }): void {
  const report = capabilityReport();
  if (flags.json) {
    printJson({ protocol_version: 1, name: "boruna", version, ...report });
    return;
  }
  const row = (id: number | string, name: string, version: string, permits: string): string =>
    `${String(id).padStart(2)}  ${name.padEnd(13)}${version.padEnd(9)}${permits}`;
  printLines([
    row("id", "capability", "version", "permits"),
    ...CAPABILITIES.map((each) => row(each.id, each.name, each.version, each.permits)),
    "",
    `capability_set_hash: ${report.capability_set_hash}`,
  ]);
}
