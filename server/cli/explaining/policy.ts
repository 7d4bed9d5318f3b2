import { messageOf } from "../../../grammar/explanation";
import { CAPABILITIES } from "../../capabilities/capabilities";
import { BUILT_IN_POLICIES, DEFAULT_NET_POLICY, type Policy, policyToJson, verdictOf } from "../../capabilities/policy";
import { DISK, defaultRoot, toFileId } from "../../host/disk";
import { policyErrors } from "../../project/analysis/policy-validation";
import { createProject } from "../../project/create-project";
import { whyUnreadable } from "../../project/file-system";
import { counted } from "../../project/wording";
import { printable, printError, printJson, printLines } from "../terminal";

interface PolicyFlags {
  readonly json?: boolean;
}

// The reference's exit statuses for these two commands, which are the reverse of ours.
const UNREADABLE = 1;
const INVALID = 2;

export async function validatePolicy(path: string, flags: PolicyFlags): Promise<void> {
  if (!(await readPolicy(path, flags))) return;
  if (flags.json) printJson({ ok: true });
  else printLines([printable(`OK: ${path}`)]);
}

export async function showPolicy(choice: string, flags: PolicyFlags): Promise<void> {
  const policy = BUILT_IN_POLICIES.get(choice) ?? (await readPolicy(choice, flags));
  if (!policy) return;
  if (flags.json) printJson(policyToJson(policy));
  else printLines([`Policy ${choice}`, ...describe(policy)].map(printable));
}

/** Undefined after it has printed why, and set the exit status. */
async function readPolicy(path: string, flags: PolicyFlags): Promise<Policy | undefined> {
  const file = toFileId(path);
  const project = createProject(DISK, { folders: [defaultRoot(file)], policy: file });
  const content = project.content(file);
  if (content.kind !== "text") {
    const message = `\`${path}\` ${whyUnreadable(content)}.`;
    if (flags.json) printJson({ ok: false, errors: [{ error_kind: "policy.io_error", message }] });
    else printError(message);
    process.exitCode = UNREADABLE;
    return undefined;
  }
  const read = project.policyFile(file);
  if (!read || read.policy) return read?.policy;
  process.exitCode = INVALID;
  if (flags.json) printJson({ ok: false, errors: policyErrors(read) });
  else {
    const findings = read.problems.map((problem) => ({
      ...problem,
      rule: "invalid-policy" as const,
      message: messageOf(problem),
    }));
    (await import("../print-findings")).printFindings(project, findings, process.stderr);
    printError(`\`${path}\` is not a valid policy (${read.problems[0]?.reference.error_kind}).`);
  }
  return undefined;
}

function describe(policy: Policy): string[] {
  const row = (label: string, text: string): string => `  ${label.padEnd(13)}${text}`;
  const anyOr = (entries: readonly string[]): string => entries.join(", ") || "any";
  const { allowedDomains, allowedMethods, maxResponseBytes, timeoutMs, allowRedirects } =
    policy.net ?? DEFAULT_NET_POLICY;
  const { fs } = policy;
  return [
    ...CAPABILITIES.map(({ name }) => {
      const { allow, budget } = verdictOf(policy, name);
      const calls = allow && budget > 0 ? `, ${counted(budget, "call")} in a run` : "";
      return row(name, `${allow ? "allowed" : "denied"}${calls}${policy.rules.has(name) ? "" : " (by default)"}`);
    }),
    "Requests",
    row("domains", anyOr(allowedDomains)),
    row("methods", anyOr(allowedMethods)),
    row(
      "limits",
      `${maxResponseBytes} bytes, ${timeoutMs} ms, redirects ${allowRedirects ? "followed" : "not followed"}`,
    ),
    "Files",
    ...(fs
      ? [
          row("roots", fs.allowedRoots.join(", ")),
          row("limits", `${fs.maxReadBytes} bytes a read, ${fs.maxListEntries} entries a listing`),
          row("deleting", fs.allowDelete ? "allowed" : "denied"),
        ]
      : [row("roots", "none, so every live file call is refused")]),
  ];
}
