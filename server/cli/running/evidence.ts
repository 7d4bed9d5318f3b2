import { EXIT, printable, printJson, printLines } from "../terminal";
import type { VerifyFlags } from "./commands";
import { openRuns } from "./run";

export async function verifyEvidence(folder: string, flags: VerifyFlags): Promise<void> {
  const { runs } = await openRuns([]);
  const { problems, notes, bundleHash } = await runs.verifyEvidence(folder, flags.expectedBundleHash);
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
}
