import type { NetPolicy } from "./policy";

export const HTTP_METHODS: readonly string[] = ["GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"];

/** The HTTP method that the text names, in any case. */
export function methodNamed(text: string): string | undefined {
  return HTTP_METHODS.find((method) => method === text.toUpperCase());
}

/** `URL.canParse` is of no use here: on Node 20 it refuses a host such as `müller.de` once the caller is optimized. */
export function parseUrl(text: string, base?: URL): URL | undefined {
  try {
    return new URL(text, base);
  } catch {
    return undefined;
  }
}

/** The lower-case host of an absolute URL, as an HTTP client would read it. */
export function hostOf(url: string): string | undefined {
  return parseUrl(url)?.hostname || undefined;
}

/** An entry of `allowed_domains`, with its host spelt as a URL's is. */
export interface Domain {
  readonly host: string;
  /** Whether it covers the names below the host too. */
  readonly isWildcard: boolean;
  /** Undefined allows any port. */
  readonly port: number | undefined;
}

const DOMAIN = /^(\*\.)?(\[[^\]]+\]|[^\s/\\:@?#*.][^\s/\\:@?#*]*)(?::(\d{1,5}))?$/;

/** Undefined for an entry that no URL could match. */
export function domainOf(entry: string): Domain | undefined {
  const [, wildcard, name, port] = DOMAIN.exec(entry) ?? [];
  const host = name && hostOf(`https://${name}:${port ?? 443}/`);
  return host ? { host, isWildcard: wildcard !== undefined, port: port ? Number(port) : undefined } : undefined;
}

/** Whether every address that `inner` allows is one that `outer` allows. */
export function coversDomain(outer: Domain, inner: Domain): boolean {
  if (outer.port !== undefined && outer.port !== inner.port) return false;
  if (!outer.isWildcard) return !inner.isWildcard && inner.host === outer.host;
  return inner.host === outer.host || inner.host.endsWith(`.${outer.host}`);
}

/** Each request is held against the list, and reading an entry costs as much as reading the request's URL. */
const domainsOfLists = new WeakMap<readonly string[], readonly Domain[]>();

/** Why `allowed_domains` refuses the URL, or undefined if it does not. */
export function domainRefusal({ allowedDomains }: NetPolicy, url: string): string | undefined {
  if (allowedDomains.length === 0) return undefined;
  const { hostname: host, port: written, protocol } = parseUrl(url) ?? {};
  if (!host) return "the URL has no host to hold against `net_policy.allowed_domains`";
  const port = Number(written || (protocol === "http:" ? 80 : 443));
  const domains = domainsOfLists.get(allowedDomains) ?? allowedDomains.flatMap((entry) => domainOf(entry) ?? []);
  domainsOfLists.set(allowedDomains, domains);
  if (domains.some((domain) => coversDomain(domain, { host, isWildcard: false, port }))) return undefined;
  return domains.some((domain) => coversDomain(domain, { host, isWildcard: false, port: domain.port }))
    ? `the port ${port} of \`${host}\` is not in \`net_policy.allowed_domains\``
    : `the host \`${host}\` is not in \`net_policy.allowed_domains\``;
}

/** Why `allowed_methods` refuses the method, or undefined if it does not. */
export function methodRefusal({ allowedMethods }: NetPolicy, method: string): string | undefined {
  const sent = method.toUpperCase();
  if (allowedMethods.length === 0 || allowedMethods.includes(sent)) return undefined;
  return `the method \`${sent}\` is not in \`net_policy.allowed_methods\``;
}
