import { verifyBundle } from "../../run/evidence/verify-bundle";
import { EXIT } from "../exit";
import { printable, printJson, printLines } from "../terminal";
import type { VerifyFlags } from "./commands";
import { explainingUsage } from "./session";

export function verifyEvidence(folder: string, flags: VerifyFlags): Promise<void> {
  return explainingUsage(undefined, () => {
    const { problems, notes, bundleHash } = verifyBundle(folder, flags.expectedBundleHash);
    const valid = problems.length === 0;
    process.exitCode = valid ? EXIT.fine : EXIT.failed;
    if (flags.json) return printJson({ valid, bundle_hash: bundleHash ?? null, problems, notes });
    const details = valid ? [`bundle hash: ${bundleHash}`] : problems.map((problem) => `  ${problem}`);
    const lines = [
      `evidence bundle is ${valid ? "VALID" : "INVALID"}`,
      ...details,
      ...notes.map((note) => `note: ${note}`),
    ];
    printLines(lines.map(printable));
  });
}
