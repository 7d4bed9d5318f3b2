import type { NetPolicy } from "./policy";

export const HTTP_METHODS: readonly string[] = ["GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"];

/** The HTTP method that the text names, in any case. */
export function methodNamed(text: string): string | undefined {
  return HTTP_METHODS.find((method) => method === text.toUpperCase());
}

/** The lower-case host of an absolute URL, as an HTTP client would read it. */
export function hostOf(url: string): string | undefined {
  return URL.canParse(url) ? new URL(url).hostname || undefined : undefined;
}

/** Why `allowed_domains` refuses the URL, or undefined if it does not. */
export function domainRefusal({ allowedDomains }: NetPolicy, url: string): string | undefined {
  if (allowedDomains.length === 0) return undefined;
  const host = hostOf(url);
  if (host === undefined) return "the URL has no host to hold against `net_policy.allowed_domains`";
  if (allowedDomains.some((pattern) => matchesDomain(asHost(pattern), host))) return undefined;
  return `the host \`${host}\` is not in \`net_policy.allowed_domains\``;
}

/** Why `allowed_methods` refuses the method, or undefined if it does not. */
export function methodRefusal({ allowedMethods }: NetPolicy, method: string): string | undefined {
  const sent = method.toUpperCase();
  if (allowedMethods.length === 0 || allowedMethods.includes(sent)) return undefined;
  return `the method \`${sent}\` is not in \`net_policy.allowed_methods\``;
}

/** A URL's host is in lower case, and an international one in its ASCII form. */
function asHost(pattern: string): string {
  const isInternational = /[^\0-\x7f]/.test(pattern) && !/[/\\:@?#]/.test(pattern);
  return (isInternational && hostOf(`https://${pattern}/`)) || pattern.toLowerCase();
}

function matchesDomain(pattern: string, host: string): boolean {
  if (!pattern.startsWith("*.")) return host === pattern;
  return host === pattern.slice(2) || host.endsWith(pattern.slice(1));
}
