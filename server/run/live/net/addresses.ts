// Which addresses a request may reach, and whether it goes there through a proxy. Nothing here opens a connection.
import ipaddr from "ipaddr.js";
import type { Environment } from "../settings-file";

/**
 * A request reaches `public` addresses, or also private ones if it is for a `service` that the user named. A credential
 * over plain HTTP goes to `private` ones alone. A model provider may be at `any` address.
 */
export type Reach = "public" | "service" | "private" | "any";

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR("2000::/3");
const TRANSLATED_IPV4 = ipaddr.IPv6.parseCIDR("64:ff9b::/96");

/** The name of the range that an address lies in, such as `loopback`, or undefined for a public address. */
export function specialRangeOf(address: string): string | undefined {
  const parsed = ipaddr.parse(address);
  const range = parsed.range();
  if (parsed instanceof ipaddr.IPv4) return range === "unicast" ? undefined : range;
  if (range === "unicast") return parsed.match(GLOBAL_IPV6) ? undefined : "reserved";
  // These two carry an IPv4 address, which decides where the connection goes.
  if (parsed.isIPv4MappedAddress() || parsed.match(TRANSLATED_IPV4)) {
    return specialRangeOf(parsed.toByteArray().slice(12).join("."));
  }
  return range;
}

/** Why a request to the origin may not connect to the address, or undefined if it may. */
export function addressRefusal(origin: string, address: string, reach: Reach): string | undefined {
  const range = specialRangeOf(address);
  if (reach === "any") return undefined;
  // Cloud machines hand out their own credentials there.
  if (range === "linkLocal") return `${origin} is at a link-local address (${address}), which no request may reach`;
  if (range === undefined && reach === "private") {
    return `${origin} is at a public address (${address}), so its credential needs https`;
  }
  if (range === undefined || reach !== "public") return undefined;
  return (
    `${origin} is not at a public address (${address}: ${range}). ` +
    "A request reaches such an origin only if it starts there and the `--services` file names it"
  );
}

/** A URL's host, less the brackets of an IPv6 address. */
export function bareHostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, "");
}

/** The proxy that curl would take for the URL, as the environment spells it. */
export function proxyFor(url: URL, environment: Environment): string | undefined {
  const setting = (name: string): string | undefined => environment[name] || environment[name.toUpperCase()];
  const proxy = setting(`${url.protocol.slice(0, -1)}_proxy`) || setting("all_proxy");
  const exceptions = (setting("no_proxy") ?? "").toLowerCase().split(/[\s,]+/);
  const host = bareHostOf(url).replace(/\.$/, "");
  if (!proxy || exceptions.some((entry) => isExcepted(host, entry))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** An entry is `*`, a name that stands for all below it too, an address or a range of addresses. */
function isExcepted(host: string, entry: string): boolean {
  if (entry === "*") return true;
  const name = entry.replace(/^\*?\.|\.$/g, "");
  if (!ipaddr.isValid(host)) return name !== "" && (host === name || host.endsWith(`.${name}`));
  const address = ipaddr.parse(host);
  const range = entry.includes("/") ? entry : `${entry}/${address.kind() === "ipv4" ? 32 : 128}`;
  if (!ipaddr.isValidCIDR(range)) return false;
  const [start, bits] = ipaddr.parseCIDR(range);
  return start.kind() === address.kind() && address.match(start, bits);
}
