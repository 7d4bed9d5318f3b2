import { ALL_CAPABILITIES, namesIn, setOf } from "../../capabilities/capability-set";
import { hostOf, methodNamed } from "../../capabilities/net-policy";
import { ruleFor } from "../../capabilities/policy";
import type { GatewayCall } from "../../language/flow/program";
import type { Location } from "../../language/location";
import { locateIn } from "../../language/module";
import { programOfMain } from "../../project/analysis/programs";
import { folderOfPath, showTarget } from "../../project/analysis/reach";
import {
  capabilitiesOf,
  type JudgedTarget,
  judgeTargets,
  limitsTargets,
  locateKey,
} from "../../project/analysis/verdict";
import { appendToList, setProperty } from "../../project/json/edits";
import { valueAt } from "../../project/json/nodes";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { Fix } from "../finding";
import type { Report } from "../rule";
import type { RunCheck } from "./run-rule";

/** Hosts, methods, models, paths and statements that the source shows, and that the policy refuses. Where it denies the capability, that is the one finding. */
export const REFUSED_TARGETS: RunCheck = {
  appliesTo: (_project, _file, { policy }) =>
    policy !== undefined && namesIn(ALL_CAPABILITIES).some((name) => limitsTargets(policy, name)),

  reports(project, runner, inForce) {
    const { policy } = inForce;
    if (!policy || !capabilitiesOf(project, runner).some((name) => limitsTargets(policy, name))) return [];
    const program = programOfMain(project, runner.source);
    return program.calls.flatMap((call) => {
      const refused = judgeTargets(program, policy, call).filter(({ refusal, isSure }) => refusal && isSure);
      const reports = refused.map((target) => refusedTarget(inForce, call, target));
      // A call that names no method has its `GET` at the URL, which may be refused as well.
      return [
        ...new Map(reports.reverse().map((each) => [`${each.location.start} ${each.location.file}`, each])).values(),
      ];
    });
  },
};

/** For a live run, whose built-in handlers touch no file unless the policy names its folders. */
export const UNROOTED_FILE_CALLS: RunCheck = {
  appliesTo: (_project, _file, { policy }) => policy !== undefined && !policy.fs,

  reports(project, runner, inForce) {
    const { policy, name } = inForce;
    return programOfMain(project, runner.source)
      .calls.filter(({ capability }) => capability.startsWith("fs.") && policy && ruleFor(policy, capability).allow)
      .map(({ capability, owner, at }) => ({
        severity: "error",
        location: locateIn(owner, at),
        denied: setOf(capability),
        fact: `The policy \`${name}\` has no \`fs_policy\`, so a live run can touch no file.`,
        wayOut: "Name the folders that it may use in `fs_policy.allowed_roots`, in a policy file.",
      }));
  },
};

function refusedTarget(inForce: PolicyInForce, call: GatewayCall, target: JudgedTarget): Report {
  const { key, refusal } = target;
  const [location, made] = [placeOf(call, target), locateIn(call.owner, call.at)];
  const limit = key && (locateKey(inForce, key) ?? locateKey(inForce, key.slice(0, 1)));
  const noun = call.capability === "net.fetch" ? "request" : "call";
  return {
    severity: "error",
    location,
    denied: setOf(call.capability),
    fact: `${key ? `The policy \`${inForce.name}\`` : "Every policy"} denies this ${noun}: ${refusal}.`,
    wayOut: key ? `Change the ${noun}, or the policy's \`${key[1]}\`.` : "Write the path without that detour.",
    related: [
      ...(limit ? [{ location: limit, message: `the policy's \`${key[1]}\`` }] : []),
      ...(location.start === made.start
        ? []
        : [{ location: made, message: `\`${call.name}\` is called with it here` }]),
    ],
    fixes: () => allowFixes(inForce, target),
  };
}

/** The literal that is at fault, which for a URL is the one where its host begins. Without one, the call. */
function placeOf({ owner, at, call }: GatewayCall, { part, known, text }: JudgedTarget): Location {
  let offset = part === "url" ? (/^\w+:\/\//.exec(text?.text ?? "")?.[0].length ?? 0) : 0;
  const literals = known?.pieces.filter((piece) => piece.kind === "literal") ?? [];
  const culprit =
    literals.find(({ literal }) => {
      offset -= literal.value.length;
      return offset < 0;
    }) ?? literals[0];
  if (culprit && part !== "action") return locateIn(culprit.owner, culprit.literal);
  const [url] = part === "method" ? call.written : [];
  const first = url?.kind === "chain" ? url.first : url;
  return locateIn(owner, first?.kind === "string" ? first : at);
}

function allowFixes({ source, name }: PolicyInForce, { part, text, key: limit }: JudgedTarget): Fix[] {
  if (!limit) return [];
  const [section, key] = limit;
  const limits = valueAt(source?.json.root, section);
  if (!source || !limits || !text) return [];
  if (part === "action" || part === "sql") {
    const title = `Allow ${part === "sql" ? "changes to the database" : "deleting"} in ${name}`;
    return [{ title, kind: "widening", edits: [setProperty(source.json, limits, key, part === "action")] }];
  }
  const entries = {
    url: hostOf,
    method: methodNamed,
    path: () => folderOfPath(text),
    // A `*` in a model's own name would turn into a wildcard.
    model: (model: string) => (model.includes("*") ? undefined : showTarget(text)),
  };
  const entry = entries[part](text.text);
  if (!entry) return [];
  return [
    {
      title: `Allow \`${entry}\` in ${name}`,
      kind: "widening",
      edits: [appendToList(source.json, limits, key, [entry])],
    },
  ];
}
