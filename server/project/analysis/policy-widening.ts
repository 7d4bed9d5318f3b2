import { CAPABILITIES } from "../../capabilities/capabilities";
import { coversDomain, domainOf } from "../../capabilities/net-policy";
import { DEFAULT_NET_POLICY, type FsPolicy, type NetPolicy, type Policy, ruleFor } from "../../capabilities/policy";
import { isAbsolutePath } from "../paths";

/** What `after` allows and `before` did not, each as a phrase that follows "allows". */
export function newlyAllowed(before: Policy, after: Policy): string[] {
  const phrases: string[] = [];
  for (const { name } of CAPABILITIES) {
    const was = ruleFor(before, name);
    const is = ruleFor(after, name);
    if (is.allow && !was.allow) phrases.push(`\`${name}\``);
    else if (is.allow && was.budget > 0 && (is.budget === 0 || is.budget > was.budget)) {
      phrases.push(`${is.budget || "any number of"} calls of \`${name}\` (was ${was.budget})`);
    }
  }
  if (ruleFor(after, "net.fetch").allow) {
    phrases.push(...netWidening(before.net ?? DEFAULT_NET_POLICY, after.net ?? DEFAULT_NET_POLICY));
  }
  if (after.fs && (ruleFor(after, "fs.read").allow || ruleFor(after, "fs.write").allow)) {
    phrases.push(...fileWidening(before.fs, after.fs));
  }
  return phrases;
}

function netWidening(before: NetPolicy, after: NetPolicy): string[] {
  const wasAllowed = (entry: string): boolean => {
    const domain = domainOf(entry);
    return before.allowedDomains.map(domainOf).some((old) => old && domain && coversDomain(old, domain));
  };
  const coversMethod = (method: string): boolean => before.allowedMethods.includes(method);
  return [
    ...listWidening("domain", before.allowedDomains, after.allowedDomains, wasAllowed),
    ...listWidening("method", before.allowedMethods, after.allowedMethods, coversMethod),
    ...(after.allowRedirects && !before.allowRedirects ? ["redirects"] : []),
    ...raised("max_response_bytes", before.maxResponseBytes, after.maxResponseBytes),
    ...raised("timeout_ms", before.timeoutMs, after.timeoutMs),
  ];
}

function fileWidening(before: FsPolicy | undefined, after: FsPolicy): string[] {
  return [
    ...after.allowedRoots
      .filter((root) => !before?.allowedRoots.some((old) => coversRoot(old, root)))
      .map((root) => `files under \`${root}\``),
    ...(after.allowDelete && !before?.allowDelete ? ["deleting files"] : []),
    ...(before ? raised("max_read_bytes", before.maxReadBytes, after.maxReadBytes) : []),
    ...(before ? raised("max_list_entries", before.maxListEntries, after.maxListEntries) : []),
  ];
}

/** As written, since a relative root counts from the folder of a later run. A `..` may follow a link, and lead anywhere. */
function coversRoot(outer: string, inner: string): boolean {
  const partsOf = (root: string): string[] => root.split("/").filter((part) => part !== "" && part !== ".");
  const [outerParts, innerParts] = [partsOf(outer), partsOf(inner)];
  return (
    isAbsolutePath(outer) === isAbsolutePath(inner) &&
    outerParts.every((part, index) => part === innerParts[index]) &&
    !innerParts.slice(outerParts.length).some((part) => part.includes(".."))
  );
}

/** An empty list allows anything. */
function listWidening(
  noun: string,
  before: readonly string[],
  after: readonly string[],
  wasCovered: (entry: string) => boolean,
): string[] {
  if (before.length === 0) return [];
  if (after.length === 0) return [`any ${noun}`];
  return after
    .filter((entry) => !before.includes(entry) && !wasCovered(entry))
    .map((entry) => `the ${noun} \`${entry}\``);
}

function raised(key: string, before: number, after: number): string[] {
  return after > before ? [`a \`${key}\` of ${after} (was ${before})`] : [];
}
