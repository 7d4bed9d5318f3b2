import { readDocument } from "../../project/json/read-document";
import { fileId, resolvePath } from "../../project/paths";
import { canonicalDefinition } from "../../project/workflows/canonical";
import { readWorkflow } from "../../project/workflows/read-workflow";
import { WORKFLOW_FORMAT } from "../../project/workflows/workflow-format";
import { isError } from "../../protocol/diagnostics";
import type { Evidence, EvidenceApproval } from "../../protocol/run-report";
import { valueAt } from "../json-text";
import type { BundleFiles } from "./bundle-files";
import { jsonIn } from "./bundle-files";
import { sha256 } from "./bytes";

/** What a bundle says of its run. Any part of it may be missing or altered, so each is read with care. */
export function inspectBundle(files: BundleFiles): Evidence {
  const [manifest, run] = [jsonIn(files, "manifest.json"), jsonIn(files, "run.json")];
  const name = textAt(manifest, "workflow_name");
  const isOlder = valueAt(run, "approvals") === undefined;
  const events = isOlder ? listAt(jsonIn(files, "audit_log.json")).map((entry) => valueAt(entry, "event")) : [];
  const status = textAt(run, "status") || textAt(events.at(-1), "WorkflowCompleted", "result_hash").toLowerCase();
  return {
    run_id: textAt(manifest, "run_id"),
    workflow_name: name,
    mode: (["demo", "live"] as const).find((each) => each === valueAt(run, "mode")) ?? null,
    status: (["completed", "failed", "paused"] as const).find((each) => each === status) ?? null,
    workflow_hash: textAt(run, "workflow_hash") || workflowHashIn(files, name),
    started_at: textAt(manifest, "started_at"),
    completed_at: textAt(manifest, "completed_at"),
    sources: listAt(run, "sources").map((each) => ({
      workflow_hash: textAt(each, "workflow_hash"),
      files: Object.fromEntries(
        Object.entries(valueAt(each, "files") ?? {}).map(([file, hash]) => [file, String(hash)]),
      ),
    })),
    sessions: listAt(run, "sessions") as Evidence["sessions"],
    destinations: listAt(run, "destinations") as Evidence["destinations"],
    approvals: isOlder ? events.flatMap(approvalIn) : (listAt(run, "approvals") as Evidence["approvals"]),
  };
}

function approvalIn(event: unknown): EvidenceApproval[] {
  const granted = valueAt(event, "ApprovalGranted");
  const fields = granted ?? valueAt(event, "ApprovalDenied");
  return fields
    ? [{ step: textAt(fields, "step_id"), granted: fields === granted, approver: textAt(fields, "approver") }]
    : [];
}

/** A workflow without a name takes its folder's, which the manifest has. */
function workflowHashIn(files: BundleFiles, name: string): string | null {
  if (jsonIn(files, "workflow.json") === undefined) return null;
  const file = resolvePath(fileId("/"), `${name}/workflow.json`);
  const text = new TextDecoder().decode(files.bytes("workflow.json"));
  const workflow = readWorkflow(readDocument({ file, text }, WORKFLOW_FORMAT));
  return workflow.problems.some(isError) ? null : sha256(canonicalDefinition(workflow));
}

function textAt(json: unknown, ...path: string[]): string {
  const value = valueAt(json, ...path);
  return typeof value === "string" ? value : "";
}

function listAt(json: unknown, ...path: string[]): unknown[] {
  const value = valueAt(json, ...path);
  return Array.isArray(value) ? value.filter((item) => typeof item === "object" && item !== null) : [];
}
