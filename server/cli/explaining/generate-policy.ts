import { leastPolicy, policyText } from "../../project/analysis/least-policy";
import { hidingErrors } from "../../rules/hiding-errors";
import { openWorkflow } from "../open-project";
import { printLines } from "../terminal";
import { failOn } from "./fail-on";

export async function generatePolicy(folder: string): Promise<void> {
  // The policy in force plays no part. It may be the empty file that the shell has just made for this output.
  const { project, workflow } = openWorkflow(folder, { policy: "default" });
  const errors = hidingErrors(project, [workflow.file]);
  if (errors.length > 0) return failOn(project, errors, "what the workflow needs is not known");
  const policy = leastPolicy(project, workflow);
  process.stdout.write(policyText(policy));
  const notes: string[] = [];
  if (policy.rules.has("net.fetch") && !policy.net) {
    notes.push(
      "note: not every URL is a literal, so any domain is allowed. Narrow that in `net_policy.allowed_domains`.",
    );
  }
  if (policy.rules.has("fs.read") || policy.rules.has("fs.write")) {
    notes.push("note: a live run reaches no file until you name its folders in `fs_policy.allowed_roots`.");
  }
  printLines(notes, process.stderr);
}
