import { locateName, mainOf } from "../../language/call-graph";
import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import type { Runner } from "../../project/analysis/source-users";
import { locateKey } from "../../project/analysis/verdict";
import { describeFlow, type Flow } from "../../project/flows/flow";
import { deniedFlows } from "../../project/flows/flows";
import { anchorOf, itemsOf, valueAt } from "../../project/json/nodes";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { Project } from "../../project/project";
import type { Step } from "../../project/workflows/workflow";
import type { Report, Rule } from "../rule";
import { asRelated } from "./origins";
import { runHooks, wholeRun } from "./run-rule";

export const flowDenied: Rule = {
  name: "flow-denied",
  summary: "Data can get from a source to a call, and a rule in the policy's `deny_flows` forbids that.",
  isFatal: true,
  ...runHooks({
    appliesTo: (_project, _file, { policy }) => Boolean(policy?.denyFlows?.length),
    reports: wholeRun((project, file, inForce) => {
      const { denied, givenUp } = deniedFlows(project, file, inForce.policy?.denyFlows ?? []);
      const byStep = new Map<Step | undefined, Report[]>();
      const reported = new Set<string>();
      for (const { flow, rule } of denied) {
        const { step, location } = flow.to;
        const key = JSON.stringify([step?.id, location]);
        if (!reported.has(key)) addTo(byStep, step, deniedReport(flow, inForce, rule));
        reported.add(key);
      }
      return ({ use, source }: Runner) => [
        ...(byStep.get(use?.step) ?? []),
        ...(givenUp.includes(source) ? [givenUpReport(project, source, inForce)] : []),
      ];
    }),
  }),
};

function deniedReport(flow: Flow, { name, source }: PolicyInForce, rule: number): Report {
  const entry = itemsOf(valueAt(source?.json.root, "deny_flows"))[rule];
  const causes = [
    flow.kind === "control" && "It decides whether the call is made or what it gets, which is enough to give it away.",
    flow.from.field.name === "*" && "Any part of that answer may be the field that the rule names.",
    flow.to.target.text === "" &&
      flow.to.capability !== "db.query" &&
      flow.to.capability !== "ui.render" &&
      "Where the call goes is not known, so no exception holds for it.",
  ];
  return {
    severity: "error",
    location: flow.to.location,
    fact: `The policy \`${name}\` denies this flow: ${describeFlow(flow)}.`,
    cause: causes.filter(Boolean).join(" ") || undefined,
    wayOut: "Keep that data from this call, or pass it through a function that the rule trusts in `unless_through`.",
    related: [
      ...asRelated(flow.route()),
      ...(source && entry ? [{ location: anchorOf(source.json, entry), message: "this rule denies it" }] : []),
    ],
  };
}

function givenUpReport(project: Project, source: FileId, inForce: PolicyInForce): Report {
  const main = mainOf(project.module(source));
  const rules = locateKey(inForce, ["deny_flows"]);
  return {
    severity: "error",
    location: main ? locateName(main) : { file: source, start: 0, end: 0 },
    fact: `This program is too large to follow its flows, so it cannot be held to the \`deny_flows\` of \`${inForce.name}\`.`,
    wayOut: "Split it into several steps.",
    related: rules ? [{ location: rules, message: "the policy's rules on flows" }] : [],
  };
}
