import ipaddr from "ipaddr.js";

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR("2000::/3");

/** The name of the range that an address lies in, such as `loopback`, or undefined for a public address. */
export function specialRangeOf(address: string): string | undefined {
  const parsed = ipaddr.parse(address);
  const range = parsed.range();
  if (parsed instanceof ipaddr.IPv4) return range === "unicast" ? undefined : range;
  if (range === "unicast") return parsed.match(GLOBAL_IPV6) ? undefined : "reserved";
  // An IPv6-only network reaches IPv4 hosts through this prefix, so the address inside decides.
  if (parsed.match(ipaddr.IPv6.parseCIDR("64:ff9b::/96")))
    return specialRangeOf(parsed.toByteArray().slice(12).join("."));
  return range;
}
