import { domainRefusal, hostOf, methodNamed, methodRefusal } from "../../capabilities/net-policy";
import { ruleFor } from "../../capabilities/policy";
import { addTo } from "../../language/lists";
import type { FileId, Location } from "../../language/location";
import { reachOfMain } from "../../project/analysis/needs";
import { perProject } from "../../project/analysis/per-project";
import { type PlacedText, requestsIn } from "../../project/analysis/requests";
import { SURE_TEXTS } from "../../project/analysis/text-origins";
import { appendToList } from "../../project/json/edits";
import { valueAt } from "../../project/json/nodes";
import type { PolicyInForce } from "../../project/policies/policy-file";
import type { Project } from "../../project/project";
import type { Fix } from "../finding";
import type { Report } from "../rule";

/** Code that runs under a policy, as a step or as a file of its own. */
export interface Requester {
  readonly inForce: PolicyInForce;
  /** The file whose `main` runs. */
  readonly source: FileId;
  readonly concern?: { readonly workflow: FileId; readonly step: string };
}

/** Where `net.fetch` itself is denied, that is the one finding. */
export function restrictsRequests({ policy }: PolicyInForce): boolean {
  if (!policy?.net || !ruleFor(policy, "net.fetch").allow) return false;
  return policy.net.allowedDomains.length > 0 || policy.net.allowedMethods.length > 0;
}

/** One report for each literal and policy, however many steps reach it; `only` for the literals of one file. */
export function refusedRequests(project: Project, requesters: readonly Requester[], only?: FileId): Report[] {
  const found = new Map<string, { report: Report; concerns: NonNullable<Requester["concern"]>[] }>();
  for (const requester of requesters) {
    for (const report of refusalsOf(project, requester, only)) {
      const key = [report.location.file, report.location.start, report.fact].join("\n");
      const entry = found.get(key) ?? { report, concerns: [] };
      if (requester.concern) entry.concerns.push(requester.concern);
      found.set(key, entry);
    }
  }
  return [...found.values()].map(({ report, concerns }) => (concerns.length > 0 ? { ...report, concerns } : report));
}

/** By the file that holds the literal, since each file of a long chain of imports asks for its own. */
const requestsOfMain = perProject((project, source: FileId) => {
  const { urls, methods } = requestsIn(reachOfMain(project, source), SURE_TEXTS);
  const byFile = new Map<FileId, (PlacedText & { readonly isUrl: boolean })[]>();
  for (const url of urls.known) addTo(byFile, url.location.file, { ...url, isUrl: true });
  for (const method of methods.known) addTo(byFile, method.location.file, { ...method, isUrl: false });
  return byFile;
});

function* refusalsOf(project: Project, { inForce, source }: Requester, only: FileId | undefined): Iterable<Report> {
  const net = inForce.policy?.net;
  if (!net || !restrictsRequests(inForce)) return;
  const byFile = requestsOfMain(project, source);
  for (const texts of only ? [byFile.get(only) ?? []] : byFile.values()) {
    // A call that names no method has its `GET` at the URL.
    const refused = new Set<number>();
    for (const { text, location, isUrl } of texts) {
      const reason = (isUrl ? domainRefusal : methodRefusal)(net, text);
      if (!reason || refused.has(location.start)) continue;
      refused.add(location.start);
      yield isUrl
        ? refusal(inForce, location, reason, "allowed_domains", hostOf(text))
        : refusal(inForce, location, reason, "allowed_methods", methodNamed(text));
    }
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
    fact: `The policy \`${name}\` denies this request: ${reason}.`,
    wayOut: "Change the request, or the policy's list.",
    related: list ? [{ location: list, message: `the policy's \`${key}\`` }] : [],
    fixes: (): Fix[] => {
      const netPolicy = valueAt(source?.json.root, "net_policy");
      if (!source || !netPolicy || !entry) return [];
      const edits = [appendToList(source.json, netPolicy, key, [entry])];
      return [{ title: `Allow \`${entry}\` in ${name}`, kind: "widening", edits }];
    },
  };
}
