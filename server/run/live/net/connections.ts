import dns from "node:dns";
import { setMaxListeners } from "node:events";
import { isIP, type LookupFunction } from "node:net";
import { type Dispatcher, Pool, ProxyAgent } from "undici";
import { failure, refusal } from "../../failures";
import type { Environment } from "../settings-file";
import { addressRefusal, bareHostOf, proxyFor, type Reach, specialRangeOf } from "./addresses";

/** Each request has one deadline of its own, so undici's are off. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

/** The connections of one run. Those to an origin are kept apart by reach, so that none lends another its rights. */
export class Connections {
  private readonly dispatchers = new Map<string, Dispatcher>();
  private readonly closing = new AbortController();
  /** undici cannot end a socket that is still connecting, which would keep the process alive. */
  private readonly socketOptions = { timeout: 0, signal: this.closing.signal };

  constructor(private readonly environment: Environment) {
    setMaxListeners(0, this.closing.signal);
  }

  /** Throws a refusal if the origin is known to be out of reach. Otherwise each new connection is checked. */
  to(url: URL, reach: Reach): Dispatcher | Promise<Dispatcher> {
    const key = `${reach} ${url.origin}`;
    return this.dispatchers.get(key) ?? this.open(key, url, reach);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
    this.closing.abort();
  }

  private async open(key: string, url: URL, reach: Reach): Promise<Dispatcher> {
    const proxy = reach === "private" ? undefined : proxyFor(url, this.environment);
    // Node connects to a literal address without a look-up, and a proxy makes its own.
    const addresses = proxy !== undefined || isIP(bareHostOf(url)) ? await addressesOf(url) : [];
    requireInReach(url, addresses, reach);
    const isDirect = proxy === undefined || addresses.some(specialRangeOf);
    const dispatcher = this.dispatchers.get(key) ?? (isDirect ? this.direct(url, reach) : this.through(proxy));
    this.dispatchers.set(key, dispatcher);
    return dispatcher;
  }

  private direct(url: URL, reach: Reach): Dispatcher {
    // The socket connects to the very answers that were checked, so a name cannot change in between.
    const lookup: LookupFunction = (hostname, options, done) => {
      const checked = dns.promises.lookup(hostname, { ...options, all: true }).then((answers) => {
        const addresses = answers.map(({ address }) => address);
        requireInReach(url, addresses, reach);
        return answers;
      });
      checked.then(
        (answers) =>
          options.all || !answers[0] ? done(null, answers) : done(null, answers[0].address, answers[0].family),
        (error) => done(error, []),
      );
    };
    // A name such as `localhost` may have an address of each family, and a server at only one.
    return new Pool(url.origin, { ...NO_TIMEOUTS, connect: { ...this.socketOptions, lookup, autoSelectFamily: true } });
  }

  private through(uri: string): Dispatcher {
    const { socketOptions } = this;
    try {
      return new ProxyAgent({
        ...NO_TIMEOUTS,
        uri,
        proxyTunnel: false,
        proxyTls: socketOptions,
        requestTls: socketOptions,
      });
    } catch {
      // The library's message may quote the proxy's password.
      throw failure("the proxy that the environment names is not an http, https or socks5 URL");
    }
  }
}

/** Empty for a name that does not resolve here, as is usual behind a proxy. */
export async function addressesOf(url: URL): Promise<string[]> {
  const host = bareHostOf(url);
  if (isIP(host)) return [host];
  const answers = await dns.promises.lookup(host, { all: true }).catch(() => []);
  return answers.map(({ address }) => address);
}

function requireInReach({ origin }: URL, addresses: readonly string[], reach: Reach): void {
  const reason = addresses.map((address) => addressRefusal(origin, address, reach)).find(Boolean);
  if (reason) throw refusal(reason);
}
