import { domainRefusal, HTTP_METHODS, hostOf, methodRefusal } from "../../capabilities/net-policy";
import { verdictOf } from "../../capabilities/policy";
import { locateIn, type PlacedFunction } from "../../language/call-graph";
import type { FileId, Location } from "../../language/location";
import { requestsIn } from "../../project/analysis/requests";
import { appendToList } from "../../project/json/edits";
import { valueAt } from "../../project/json/nodes";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { Fix } from "../finding";
import type { Report } from "../rule";

/** Code that runs under a policy, as a step or as a file of its own. */
export interface Requester {
  readonly inForce: PolicyInForce;
  readonly functions: readonly PlacedFunction[];
  readonly concern?: { readonly workflow: FileId; readonly step: string };
}

/** Where `net.fetch` itself is denied, that is the one finding. */
export function restrictsRequests({ policy }: PolicyInForce): boolean {
  if (!policy?.net || !verdictOf(policy, "net.fetch").allow) return false;
  return policy.net.allowedDomains.length > 0 || policy.net.allowedMethods.length > 0;
}

/** One report for each literal and policy, however many steps reach it. */
export function refusedRequests(requesters: readonly Requester[]): Report[] {
  const found = new Map<string, { report: Report; concerns: NonNullable<Requester["concern"]>[] }>();
  for (const requester of requesters) {
    for (const report of refusalsOf(requester)) {
      const key = [report.location.file, report.location.start, report.message].join("\n");
      const entry = found.get(key) ?? { report, concerns: [] };
      if (requester.concern) entry.concerns.push(requester.concern);
      found.set(key, entry);
    }
  }
  return [...found.values()].map(({ report, concerns }) => (concerns.length > 0 ? { ...report, concerns } : report));
}

function* refusalsOf({ inForce, functions }: Requester): Iterable<Report> {
  const net = inForce.policy?.net;
  if (!net || !restrictsRequests(inForce)) return;
  for (const { owner, url, method } of requestsIn(functions)) {
    const badHost = url && domainRefusal(net, url.text);
    if (badHost) yield refusal(inForce, locateIn(owner, url.span), badHost, "allowed_domains", hostOf(url.text));
    const badMethod = method && methodRefusal(net, method.text);
    if (!badMethod || (badHost && method.span === url.span)) continue;
    const known = HTTP_METHODS.find((each) => each === method.text.toUpperCase());
    yield refusal(inForce, locateIn(owner, method.span), badMethod, "allowed_methods", known);
  }
}

function refusal(
  { name, source }: PolicyInForce,
  location: Location,
  reason: string,
  key: "allowed_domains" | "allowed_methods",
  entry: string | undefined,
): Report {
  const list = key === "allowed_domains" ? source?.allowedDomainsLocation : source?.allowedMethodsLocation;
  return {
    severity: "error",
    location,
    message: `The policy \`${name}\` denies this request: ${reason}. Change the request, or the policy's list.`,
    related: list ? [{ location: list, message: `the policy's \`${key}\`` }] : [],
    fixes: (): Fix[] => {
      const netPolicy = valueAt(source?.json.root, "net_policy");
      if (!source || !netPolicy || !entry) return [];
      const edits = [appendToList(source.json, netPolicy, key, [entry])];
      return [{ title: `Allow \`${entry}\` in ${name}`, kind: "widening", edits }];
    },
  };
}
