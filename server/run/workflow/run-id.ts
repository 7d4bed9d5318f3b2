import { littleEndian, sha256 } from "../sha256";

/** The reference's id for a run of a workflow that has `earlierRuns` on record. */
export function runId(workflowHash: string, earlierRuns: number): string {
  return sha256([`${workflowHash}:${sha256("{}")}:`, littleEndian(earlierRuns)]).slice(0, 16);
}
