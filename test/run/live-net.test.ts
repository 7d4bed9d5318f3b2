// Nothing here connects to anything but the test's own servers. Which addresses are refused is tested as a function.
import dns from "node:dns";
import { once } from "node:events";
import { createServer } from "node:http";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { hostOf } from "../../server/capabilities/net-policy";
import { DEFAULT_NET_POLICY } from "../../server/capabilities/policy";
import { statusFailure } from "../../server/run/failures";
import { addressRefusal, proxyFor, specialRangeOf } from "../../server/run/live/net/addresses";
import { Connections } from "../../server/run/live/net/connections";
import { fetchReply } from "../../server/run/live/net/fetch";
import { readServices } from "../../server/run/live/net/services";
import { loopbackServer, quoted, runFlow, runLive, servicesFile } from "./support";

const TOKEN = "made-up-token";
const BEARER = { headers: { Authorization: { env: "SHOP_TOKEN", prefix: "Bearer " }, "x-version": "2" } };

const requesting = (url, method = "GET", body = "") =>
  `fn main() -> String !{net.fetch} {\n    net_request(hidden("${url}"), hidden("${method}"), ${quoted(body)})\n}
fn hidden(text: String) -> String { string_trim(text) }`;
const sending = (url, method = "GET", body = "", headers = {}) =>
  `fn main() -> String !{net.fetch} {
    match net_send("${url}", "${method}", ${quoted(body)}, ${JSON.stringify(headers)}) {
        Ok(reply) => int_to_string(reply.status) ++ " " ++ reply.body,
        Err(why) => "Err " ++ why,
    }
}`;
const request = (server, net_policy = {}, ...rest) =>
  runLive(requesting(server.url, ...rest), { policy: { net_policy }, services: server.services });
const redirect = (response, status, location) => void response.writeHead(status, { location }).end("moved");
const replying = (status, headers, body) =>
  loopbackServer((_, response) => void response.writeHead(status, headers).end(body));

/** Stands in for the system's resolver, so that no name leaves the machine. */
function resolving(addresses) {
  const lookup = vi.spyOn(dns.promises, "lookup").mockImplementation(async (name) => {
    if (!addresses[name]) throw Object.assign(new Error("not found"), { code: "ENOTFOUND" });
    return [{ address: addresses[name], family: 4 }];
  });
  onTestFinished(() => lookup.mockRestore());
}

describe("addresses", () => {
  test.each([
    ..."127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.0.1 169.254.1.1 100.64.0.1".split(" "),
    ..."224.0.0.1 255.255.255.255 198.18.0.1 :: ::1 fc00::1 fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1".split(" "),
    ..."::ffff:127.0.0.1 ::ffff:a00:1 ::7f00:1 64:ff9b::a00:1 2002:a00:1::".split(" "),
  ])("%s is not public", (address) => expect(specialRangeOf(address)).toBeTypeOf("string"));

  test.each("8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 64:ff9b::808:808".split(" "))("%s is public", (address) => {
    expect(specialRangeOf(address)).toBeUndefined();
  });

  test.each([
    ["8.8.8.8", ["public", "service", "any"]],
    ["10.0.0.7", ["service", "private", "any"]],
    ["::1", ["service", "private", "any"]],
    ...["169.254.1.1", "fe80::1", "::ffff:169.254.1.1", "64:ff9b::a9fe:101"].map((address) => [address, ["any"]]),
  ])("%s is within the reach %j", (address, reaches) => {
    const admitted = ["public", "service", "private", "any"].filter((reach) => !addressRefusal("o", address, reach));
    expect(admitted).toEqual(reaches);
  });

  test.each(["127.0.0.1", "shop.test", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])(
    "%s is refused before any connection, unless it is a service",
    async (host) => {
      resolving({ "shop.test": "127.0.0.1" });
      const server = await loopbackServer(() => "private");
      const services = servicesFile({ [`https://127.0.0.1:${server.port}`]: {} });
      const { error, calls } = await runLive(sending(`http://${host}:${server.port}/`), { services });
      expect(error).toMatchObject({ kind: "CapabilityDenied", message: expect.stringContaining("--services") });
      expect([calls[0].allowed, server.requests]).toEqual([false, []]);
    },
  );

  test("a service's name is looked up and reached, and one that is not found is transient", async () => {
    resolving({ "shop.test": "127.0.0.1" });
    const url = `http://shop.test:${(await loopbackServer(() => "named")).port}`;
    expect((await runLive(requesting(url), { services: servicesFile({ [url]: {} }) })).value).toBe('"named"');
    expect((await runLive(requesting("http://other.test"))).error).toMatchObject({
      kind: "TransientNetwork",
      message: expect.stringContaining("other.test was not found"),
    });
  });
});

test("a host with an accent is read the same however often it is asked for", () => {
  const hosts = new Set(Array.from({ length: 50_000 }, () => hostOf("https://müller.test/")));
  expect([...hosts]).toEqual(["xn--mller-kva.test"]);
});

describe("a request", () => {
  test.each([
    ["é😀", "text/plain; charset=utf-8"],
    ['{"a": 1}', "application/json"],
    ["", undefined],
  ])("sends the body %j with its type", async (body, type) => {
    const server = await loopbackServer((seen) => `${seen.method} ${seen.body}`);
    expect((await request(server, {}, "delete", body)).value).toBe(quoted(`DELETE ${body}`));
    expect(server.requests[0].headers["content-type"]).toBe(type);
  });

  test("has the program's headers, and any status is a reply", async () => {
    const server = await replying(404, { "X-Reason": ["gone", "for good"] }, "no such order");
    const source = `fn main() -> List<String> !{net.fetch} {
      match net_send("${server.url}", "put", "a=1", {"Content-Type": "text/x-form"}) {
        Ok(reply) => [int_to_string(reply.status), reply.body, json_encode(map_get(reply.headers, "x-reason"))],
        Err(why) => [why],
      }
    }`;
    expect((await runLive(source, { services: server.services })).value).toBe(
      '["404", "no such order", "\\"gone, for good\\""]',
    );
    expect(server.requests).toMatchObject([{ method: "PUT", headers: { "content-type": "text/x-form" }, body: "a=1" }]);
  });

  test.each([
    ...["Host", "proxy-authorization", "content-length", "Transfer-Encoding", "connection"].map((name) => [
      name,
      "1",
      "only the HTTP client",
    ]),
    ["a b", "1", "a name that HTTP does not allow"],
    ["x-note", "a\r\nb: c", "line break"],
  ])("cannot set %j to %j", async (name, value, message) => {
    const { url, services, requests } = await loopbackServer(() => "");
    expect((await runLive(sending(url, "GET", "", { [name]: value }), { services })).value).toContain(message);
    expect(requests).toEqual([]);
  });

  test("cannot pass `allowed_methods` with a header that overrides the method", async () => {
    const { url, services } = await loopbackServer(() => "");
    const policy = { net_policy: { allowed_methods: ["POST"] } };
    const { error } = await runLive(sending(url, "POST", "", { "X-HTTP-Method-Override": "DELETE" }), {
      services,
      policy,
    });
    expect(error.message).toContain("allowed_methods");
  });

  test("sends a URL's user and password", async () => {
    const { port, services } = await loopbackServer(({ headers }) => atob(headers.authorization.slice(6)));
    expect((await runLive(requesting(`http://ada:a%40b@127.0.0.1:${port}`), { services })).value).toBe('"ada:a@b"');
  });

  test("uses the connections of those before it", async () => {
    const { url, services } = await loopbackServer((_, response) => `${response.socket.remotePort}`);
    const source = `fn main() -> List<String> !{net.fetch} { [${Array(10).fill(`net_fetch("${url}")`)}] }`;
    expect(new Set(JSON.parse((await runLive(source, { services })).value)).size).toBeLessThan(3);
  });
});

describe("a reply", () => {
  test.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["deflate", deflateRawSync],
    ["br", brotliCompressSync],
    ["UTF-8", (text) => text],
    ["gzip, BR", (text) => brotliCompressSync(gzipSync(text))],
  ])("in %s is decoded, within the limit on its decoded size", async (encoding, compress) => {
    const text = "é".repeat(500);
    const server = await replying(200, { "content-encoding": encoding }, compress(text));
    expect((await request(server, { max_response_bytes: 1000 })).value).toBe(quoted(text));
    for (const max_response_bytes of [999, 100])
      expect((await request(server, { max_response_bytes })).error.message).toContain(
        `larger than ${max_response_bytes} bytes`,
      );
  });

  test.each([
    ["text/plain; charset=ISO-8859-1", [0xe9, 0x80], "é€"],
    ['text/plain;charset="shift_jis"', [0x82, 0xa0], "あ"],
    ["text/plain; charset=utf-16le", [0xff, 0xfe, 0xe9, 0], "é"],
    ["text/plain; charset='latin1'", [0xe9], "é"],
    ["text/plain", [0xc3, 0xa9], "é"],
    ["text/plain; charset=utf8mb4", [0xc3, 0xa9], "é"],
  ])("of type %s is read by its charset", async (type, bytes, text) => {
    expect((await request(await replying(200, { "content-type": type }, Buffer.from(bytes)))).value).toBe(quoted(text));
  });

  test("to a HEAD has no body to decode", async () => {
    expect((await request(await replying(200, { "content-encoding": "gzip" }), {}, "HEAD")).value).toBe('""');
  });
});

describe("services", () => {
  const withToken = (source, services) =>
    runLive(source, { services: servicesFile(services), environment: { SHOP_TOKEN: `${TOKEN}\n` } });

  test("a credential is sent over the program's own header, and is in no report", async () => {
    const { url, requests } = await loopbackServer(() => "paid");
    const report = await withToken(sending(url, "POST", "", { authorization: "mine" }), { [`${url}/`]: BEARER });
    expect([report.value, requests[0].headers]).toMatchObject([
      '"200 paid"',
      { authorization: `Bearer ${TOKEN}`, "x-version": "2" },
    ]);
    expect(JSON.stringify(report)).not.toContain(TOKEN);
  });

  test.each([
    [200, {}, `you sent ${TOKEN}`],
    [401, {}, `bad token ${TOKEN}`],
    [200, { "content-encoding": "gzip" }, gzipSync(TOKEN)],
    [200, { "x-echo": TOKEN }, ""],
    [302, { location: `/?${TOKEN}` }, ""],
  ])("a reply that holds it is dropped: %i %j", async (status, headers, body) => {
    const { url, requests } = await replying(status, headers, body);
    const report = await withToken(sending(url), { [url]: BEARER });
    expect([report.value, requests.length]).toEqual([expect.stringMatching(/^"Err .*holds the credential/), 1]);
    expect(JSON.stringify(report)).not.toContain(TOKEN);
  });

  test.each(["ab\\/cd+e=", "ab/cd\\u002Be\\u003d", "ab%2Fcd%2be%3D"])(
    "so is one that spells it %s",
    async (spelling) => {
      const { url } = await replying(400, {}, `{"error": "bad token ${spelling}"}`);
      const options = { services: servicesFile({ [url]: BEARER }), environment: { SHOP_TOKEN: "ab/cd+e=" } };
      expect((await runLive(sending(url), options)).value).toContain("holds the credential");
    },
  );

  test.each([
    [
      { "https://shop.test": { headers: { a: { env: "UNSET" } } } },
      /services\.json:\d+:\d+: .*`UNSET`, which is not set/,
    ],
    [{ "https://shop.test": { headers: { a: { env: "sk-made-up" } } } }, /^(?!.*made-up).*never the credential itself/],
    [{ "https://shop.test": { headers: { host: "a" } } }, /only the HTTP client/],
    [{ "https://shop.test": { header: {} } }, /`headers`/],
    [{ "https://shop.test/v1": {} }, /one origin/],
    [{ "https://*.shop.test": {} }, /one origin/],
    [{ "https://shop.test": {}, "https://SHOP.test:443": {} }, /named twice/],
    [{ "http://shop.test": BEARER }, /needs https/],
    [{ "http://8.8.8.8": BEARER }, /needs https/],
  ])("%j is refused when it is read", async (services, message) => {
    resolving({ "shop.test": "8.8.8.8" });
    await expect(readServices(servicesFile(services), { SHOP_TOKEN: TOKEN })).rejects.toThrow(message);
  });
});

describe("redirects", () => {
  test.each([
    [301, "POST", "GET "],
    [302, "POST", "GET "],
    [301, "PUT", "PUT x"],
    [303, "PUT", "GET "],
    [307, "POST", "POST x"],
  ])("a %i after a %s", async (status, first, value) => {
    const server = await loopbackServer(({ url, method, body }, response) =>
      url === "/" ? redirect(response, status, "next") : `${method} ${body}`,
    );
    expect((await request(server, {}, first, "x")).value).toBe(`"${value}"`);
    expect("content-type" in server.requests[1].headers).toBe(value.endsWith("x"));
  });

  test("another origin is not private, even if it is a service, and the policy holds on every hop", async () => {
    const other = await loopbackServer(() => "private");
    const away = await loopbackServer((_, response) => redirect(response, 302, other.url));
    away.services = servicesFile({ [away.url]: {}, [other.url]: {} });
    expect((await request(away)).error.message).toMatch(/after a redirect, .* not at a public address/);
    expect((await request(away, { allowed_methods: ["POST"] }, "POST")).error.message).toContain("allowed_methods");
    expect((await request(away, { allowed_domains: [`127.0.0.1:${away.port}`] })).error.message).toContain(
      "allowed_domains",
    );
    expect(other.requests).toEqual([]);
  });

  test("another origin gets no credential and no body", async () => {
    resolving({});
    const proxy = await loopbackServer(() => "elsewhere");
    const { url } = await loopbackServer((_, response) => redirect(response, 307, "http://other.test/"));
    const options = {
      services: servicesFile({ [url]: BEARER, "http://other.test": { headers: { "x-version": "3" } } }),
      environment: { SHOP_TOKEN: TOKEN, http_proxy: proxy.url },
    };
    expect((await runLive(sending(url, "GET", "", { cookie: "a", accept: "b" }), options)).value).toBe(
      '"200 elsewhere"',
    );
    expect(Object.keys(proxy.requests[0].headers).sort()).toEqual([
      "accept",
      "accept-encoding",
      "connection",
      "host",
      "user-agent",
    ]);
    expect((await runLive(sending(url, "POST", "rows"), options)).value).toBe('"307 moved"');
    expect((await runLive(requesting(url, "POST", "rows"), options)).error.message).toContain("not sent again");
    expect(proxy.requests).toHaveLength(1);
  });

  test("they can be turned off, and a circle ends", async () => {
    const server = await loopbackServer((_, response) => redirect(response, 301, "/"));
    expect((await request(server, { allow_redirects: false })).value).toBe('"moved"');
    expect((await request(server)).error.message).toContain("more than 20 redirects");
  });
});

describe("proxies", () => {
  test.each([
    ["https://a.test", { HTTPS_PROXY: "up:1", https_proxy: "low:1" }, "http://low:1"],
    ["https://a.test", { HTTP_PROXY: "p" }, undefined],
    ["http://a.test", { HTTP_PROXY: "https://p" }, "https://p"],
    ["http://a.test", { ALL_PROXY: "p" }, "http://p"],
    ...["*", "b.test, A.test", ".a.test", "test."].map((NO_PROXY) => [
      "http://x.a.test",
      { http_proxy: "p", NO_PROXY },
      undefined,
    ]),
    ["http://ba.test", { http_proxy: "p", no_proxy: "a.test" }, "http://p"],
    ["http://8.8.8.8", { http_proxy: "p", no_proxy: "::1,8.8.0.0/16" }, undefined],
    ["http://8.8.8.8", { http_proxy: "p", no_proxy: "8.8,8.8.8.9" }, "http://p"],
  ])("%s under %j takes %s", (url, environment, proxy) => expect(proxyFor(new URL(url), environment)).toBe(proxy));

  test("a name goes to the proxy unless it is private here, and a private service skips it", async () => {
    resolving({ "inside.test": "127.0.0.1" });
    const proxy = await loopbackServer(({ url, headers }) => `${url} ${atob(headers["proxy-authorization"].slice(6))}`);
    const { port } = await loopbackServer(() => "direct");
    const environment = { HTTP_PROXY: `ada:pw@127.0.0.1:${proxy.port}` };
    const inside = `http://inside.test:${port}`;
    expect((await runLive(requesting("http://shop.test/a?b"), { environment })).value).toBe(
      '"http://shop.test/a?b ada:pw"',
    );
    expect((await runLive(requesting(inside), { environment })).error.kind).toBe("CapabilityDenied");
    expect((await runLive(requesting(inside), { environment, services: servicesFile({ [inside]: {} }) })).value).toBe(
      '"direct"',
    );
    expect(proxy.requests).toHaveLength(1);
  });

  test("https asks the proxy for a tunnel", async () => {
    resolving({});
    const targets = [];
    const proxy = createServer().on("connect", ({ url }, socket) => {
      targets.push(url);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    const { error } = await runLive(requesting("https://shop.test/"), {
      environment: { HTTPS_PROXY: `127.0.0.1:${proxy.address().port}` },
    });
    expect([targets, error.message]).toEqual([["shop.test:443"], expect.stringContaining("403")]);
  });
});

describe("failures", () => {
  async function post(server, more = {}) {
    const connections = new Connections({});
    onTestFinished(() => connections.close());
    const policy = { net: { ...DEFAULT_NET_POLICY, maxResponseBytes: 20, ...more.net } };
    const network = { policy, connections, services: await readServices(server.services, {}) };
    const { signal } = new AbortController();
    const sent = { url: server.url, method: "POST", body: "", headers: {}, idempotencyKey: "k1", signal, ...more };
    return fetchReply(network, sent).catch((error) => error);
  }
  const status = (code, headers) => (response) => response.writeHead(code, headers).end("because");

  test.each([
    [
      "status 429 (rate limited); retry after 7 s: because",
      "TransientNetwork",
      false,
      status(429, { "retry-after": 7 }),
    ],
    ["status 408", "TransientNetwork", false, status(408)],
    ["status 500", "TransientNetwork", false, (response) => response.writeHead(500).end(Buffer.from([0xff]))],
    ["status 404: because", "CapabilityFailed", false, status(404)],
    ["closed before the reply ended", "TransientNetwork", true, (response) => response.destroy()],
    [
      "closed before the reply ended",
      "TransientNetwork",
      true,
      (response) => response.writeHead(200, { "content-length": 9 }).write("a", () => response.destroy()),
    ],
    ["larger than 20 bytes", "CapabilityFailed", true, (response) => response.end("x".repeat(21))],
    ["failed", "TransientNetwork", true, status(101, { connection: "upgrade", upgrade: "other" })],
    ["not text in utf-8", "CapabilityFailed", true, (response) => response.end(Buffer.from([0xff]))],
    ["cannot be decompressed", "CapabilityFailed", true, status(200, { "content-encoding": "gzip" })],
    ["other than gzip", "CapabilityFailed", true, status(200, { "content-encoding": "zstd" })],
    ["not an http or https URL", "CapabilityFailed", true, status(303, { location: "notes:a" })],
    [
      "status 503",
      "TransientNetwork",
      true,
      (response) => (response.req.method === "POST" ? status(303, { location: "/" }) : status(503))(response),
    ],
  ])("%s is %s, and in doubt: %s", async (message, kind, isInDoubt, answer) => {
    const error = await post(await loopbackServer((_, response) => void answer(response)));
    expect(error).toMatchObject({ kind, message: expect.stringContaining(message) });
    expect(error.details.isInDoubt ?? false).toBe(isInDoubt);
    expect(error.details.summary).not.toContain("because");
  });

  test("a reply that never ends is in doubt, and a refused connection is not", async () => {
    const server = await loopbackServer((_, response) => void response.write("a"));
    const facts = ({ kind, message, details }) => [kind, message, details.isInDoubt];
    const late = await post(server, { net: { timeoutMs: 400 } });
    expect(facts(late)).toEqual(["TransientNetwork", expect.stringContaining("did not answer within 400 ms"), true]);
    await server.stop();
    expect(facts(await post(server))).toEqual([
      "TransientNetwork",
      expect.stringContaining("connection refused"),
      undefined,
    ]);
  });

  test("a POST or a PATCH has the idempotency key, unless the program gives one", async () => {
    const server = await loopbackServer(() => "");
    for (const more of [{}, { method: "PATCH" }, { method: "PUT" }, { headers: { "Idempotency-Key": "own" } }])
      await post(server, more);
    expect(server.requests.map(({ headers }) => headers["idempotency-key"])).toEqual(["k1", "k1", undefined, "own"]);
  });

  test.each([
    ["2", 2000],
    ["86400", 60_000],
    ["Wed, 21 Oct 2015 07:28:00 GMT", 0],
    ["Fri, 01 Jan 2100 00:00:00 GMT", 60_000],
    ["soon", undefined],
    ["-1", undefined],
  ])("`Retry-After: %s` asks for %s ms", (header, waitMs) => {
    expect(statusFailure("a", { status: 503, headers: { "retry-after": header }, body: "" }).details.retryAfterMs).toBe(
      waitMs,
    );
  });

  test("what is no web address or method", async () => {
    expect((await runLive(requesting("notes.txt"))).error.message).toContain("not an http or https URL");
    const { error } = await request(await loopbackServer(() => ""), {}, "FETCH");
    expect(error).toMatchObject({ message: expect.stringContaining("is none of GET"), location: { line: 2, col: 5 } });
  });
});

describe("in a step", () => {
  const step = ({ url, services }, more) =>
    runFlow(
      {
        "workflow.json": { steps: [{ id: "a", source: "a.ax", capabilities: ["net.fetch"], ...more }] },
        "a.ax": requesting(url),
      },
      { live: { services } },
    );

  test("its timeout ends the wait", async () => {
    const { error } = await step(await loopbackServer(() => undefined), { timeout_ms: 300 });
    expect(error).toMatchObject({ kind: "WallTimeExceeded", location: { line: 2 } });
  });

  test("a failure of the network is retried", async () => {
    const server = await loopbackServer((_, response) =>
      server.requests.length === 1 ? void response.writeHead(503).end() : "up",
    );
    const { a } = (await step(server, { retry: { max_attempts: 3, retry_on: ["transient_network"] } })).step_results;
    expect(a).toMatchObject({
      value: '"up"',
      attempt_count: 2,
      calls: [{ error: expect.stringContaining("503") }, { shown_result: '"up"' }],
    });
  });
});
