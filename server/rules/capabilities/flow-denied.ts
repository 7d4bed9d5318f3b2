import { hasCapability } from "../../capabilities/capability-set";
import type { FileId, Location } from "../../language/location";
import { isFunctionUse, locateIn, type Use } from "../../language/module";
import { programOfMain } from "../../project/analysis/programs";
import { locateKey } from "../../project/analysis/verdict";
import { describeFlow, type Flow } from "../../project/flows/flow";
import { deniedBy, sinksNamedBy, trustedFunction } from "../../project/flows/flows";
import { anchorOf, itemsOf, valueAt } from "../../project/json/nodes";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { Project } from "../../project/project";
import { inBackticks } from "../../protocol/text";
import type { Report, Rule } from "../rule";
import { asRelated } from "./origins";
import { runHooks } from "./run-rule";

export const flowDenied: Rule = {
  name: "flow-denied",
  summary: "Data can get from a source to a call, and a rule in the policy's `deny_flows` forbids that.",
  isFatal: true,
  ...runHooks({
    appliesTo: (_project, _file, { policy }) => Boolean(policy?.denyFlows?.length),
    mayReportUnder({ functions }, { policy }) {
      const sinks = (policy?.denyFlows ?? []).reduce((set, rule) => set | sinksNamedBy(rule), 0);
      const isSink = (use: Use): boolean => (use.needs & sinks) !== 0 && (!isFunctionUse(use) || use.callee.isHost);
      return functions.some(
        ({ callsValues, signature, uses }) =>
          callsValues || (signature.isHost && signature.declared & sinks) || uses.some(isSink),
      );
    },
    reports(project, { file, use, source }, inForce) {
      const byCall = new Map<string, Report>();
      for (const [index, rule] of (inForce.policy?.denyFlows ?? []).entries()) {
        const { flows, hasGivenUp } = deniedBy(project, file, rule, use?.step);
        const calls = hasGivenUp ? programOfMain(project, source).calls : [];
        const sink = calls.find(({ capability }) => hasCapability(sinksNamedBy(rule), capability));
        if (sink) byCall.set("", givenUpReport(locateIn(sink.owner, sink.at), inForce));
        for (const flow of flows) {
          const call = JSON.stringify(flow.to.location);
          if (!byCall.has(call)) byCall.set(call, deniedReport(project, file, flow, inForce, index));
        }
      }
      return [...byCall.values()];
    },
  }),
};

function deniedReport(project: Project, file: FileId, flow: Flow, inForce: PolicyInForce, index: number): Report {
  const { name, source, policy } = inForce;
  const { field, exceptTo = [], unlessThrough = [] } = policy?.denyFlows?.[index] ?? {};
  const entry = itemsOf(valueAt(source?.json.root, "deny_flows"))[index];
  const missing = unlessThrough.find((written) => !trustedFunction(project, file, written));
  const causes = [
    flow.kind === "control" && "It decides whether the call is made or what it gets, which is enough to give it away.",
    field && flow.from.field.name === "*" && "Any part of that answer may be the field that the rule names.",
    exceptTo.length > 0 &&
      flow.to.target.text === "" &&
      flow.to.capability !== "db.query" &&
      flow.to.capability !== "ui.render" &&
      "Where the call goes is not known, so no exception holds for it.",
    missing && `The rule trusts ${inBackticks(missing)}, but the project has no such function.`,
  ];
  const route = asRelated(flow.route());
  return {
    severity: "error",
    location: flow.to.location,
    fact: `The policy \`${name}\` denies this flow: ${describeFlow(flow)}.`,
    cause: causes.filter(Boolean).join(" ") || undefined,
    wayOut: "Keep that data from this call, or pass it through a function that the rule trusts in `unless_through`.",
    route,
    related: [
      ...route,
      ...(source && entry ? [{ location: anchorOf(source.json, entry), message: "this rule denies it" }] : []),
    ],
  };
}

function givenUpReport(location: Location, inForce: PolicyInForce): Report {
  const rules = locateKey(inForce, ["deny_flows"]);
  return {
    severity: "error",
    location,
    fact: `The code behind this call is too large to follow its flows, so it cannot be held to the \`deny_flows\` of \`${inForce.name}\`.`,
    wayOut: "Split that code into several steps.",
    related: rules ? [{ location: rules, message: "the policy's rules on flows" }] : [],
  };
}
