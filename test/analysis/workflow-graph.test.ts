import { expect, test } from "vitest";
import { judgeWorkflow } from "../../server/project/analysis/workflow-graph";
import { fixture } from "../support/fixture";
import { allowing, stepsListing } from "../support/workflows";

test("a capability is allowed only with all three permissions", () => {
  const declared = "fn main() -> Int !{time.now} { time_now() }";
  const { project, id } = fixture({
    "policy.json": allowing(["time.now"]),
    "workflow.json": stepsListing({ fine: ["time.now"], unlisted: [], undeclared: ["time.now"] }),
    "fine.ax": declared,
    "unlisted.ax": declared,
    "undeclared.ax": "fn stamp() -> Int { time_now() }\nfn main() -> Int !{time.now} { stamp() }",
  });
  const { steps } = judgeWorkflow(project, project.workflow(id("workflow.json")));
  expect(steps.map(({ capabilities }) => capabilities[0].verdict)).toMatchObject([
    { kind: "allowed" },
    { kind: "denied", reason: expect.stringContaining("does not list") },
    { kind: "denied", reason: expect.stringContaining("`stamp`") },
  ]);
});
