import { describe, expect, test } from "vitest";
import { specialRangeOf } from "../../server/run/live/net/addresses";
import { loopbackServer, runFlow, runLive } from "./support";

const requesting = (url, method = "GET", body = "") =>
  `fn main() -> String !{net.fetch} {\n    net_request("" ++ "${url}", "" ++ "${method}", "${body}")\n}`;
const request = (server, net_policy = {}, ...rest) =>
  runLive(requesting(server.url, ...rest), { policy: { net_policy }, loopbackPorts: [server.port] });
const redirect = (response, status, location) => void response.writeHead(status, { location }).end("moved");

describe("addresses", () => {
  test.each([
    ..."127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.0.1 169.254.1.1 100.64.0.1".split(" "),
    ..."224.0.0.1 255.255.255.255 198.18.0.1 :: ::1 fc00::1 fd12::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1".split(" "),
    ..."::ffff:127.0.0.1 ::ffff:a00:1 ::ffff:8.8.8.8 ::7f00:1 64:ff9b::a00:1 2002:a00:1::".split(" "),
  ])("%s is not public", (address) => expect(specialRangeOf(address)).toBeTypeOf("string"));

  test.each("8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 64:ff9b::808:808".split(" "))("%s is public", (address) => {
    expect(specialRangeOf(address)).toBeUndefined();
  });

  test.each(["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])(
    "%s is refused before any connection",
    async (host) => {
      const server = await loopbackServer(() => "private");
      const { error, calls } = await runLive(requesting(`http://${host}:${server.port}/`));
      expect(error).toMatchObject({
        kind: "CapabilityDenied",
        message: expect.stringContaining("not a public address"),
      });
      expect([calls[0].allowed, server.requests]).toEqual([false, []]);
    },
  );
});

test("the method and the body are sent, and the reply is the result", async () => {
  const server = await loopbackServer(({ method, body }) => `${method} ${body}`);
  expect((await request(server, {}, "delete", "é😀")).value).toBe('"DELETE é😀"');
});

test("a name is looked up and reached", async () => {
  const server = await loopbackServer(() => "named");
  expect((await runLive(requesting(`http://localhost:${server.port}`), { loopbackPorts: [server.port] })).value).toBe(
    '"named"',
  );
});

describe("redirects", () => {
  test.each([
    [302, "GET "],
    [303, "GET "],
    [307, "POST x"],
  ])("after a %i", async (status, value) => {
    const server = await loopbackServer(({ url, method, body }, response) =>
      url === "/" ? redirect(response, status, "next") : `${method} ${body}`,
    );
    expect((await request(server, {}, "POST", "x")).value).toBe(`"${value}"`);
  });

  test("the address, the domain and the method are checked on every hop", async () => {
    const other = await loopbackServer(() => "private");
    const away = await loopbackServer((_, response) => redirect(response, 302, other.url));
    expect((await request(away)).error.message).toMatch(/after a redirect, .* not a public address/);
    expect((await request(away, { allowed_methods: ["POST"] }, "POST")).error.message).toContain("allowed_methods");
    const policy = { net_policy: { allowed_domains: ["localhost"] } };
    const report = await runLive(requesting(`http://localhost:${away.port}`), {
      policy,
      loopbackPorts: [away.port, other.port],
    });
    expect(report.error.message).toContain("allowed_domains");
    expect(other.requests).toEqual([]);
  });

  test("they can be turned off, and a circle ends", async () => {
    const server = await loopbackServer((_, response) => redirect(response, 301, "/"));
    expect((await request(server, { allow_redirects: false })).value).toBe('"moved"');
    expect((await request(server)).error.message).toContain("more than 10 redirects");
  });
});

describe("failures end at the call", () => {
  test.each([
    [
      "TransientNetwork",
      "status 429 (rate limited); retry after 7 s",
      (response) => response.writeHead(429, { "retry-after": 7 }).end(),
    ],
    ["TransientNetwork", "status 500", (response) => response.writeHead(500).end()],
    [
      "TransientNetwork",
      "closed before the reply ended",
      (response) => response.writeHead(200, { "content-length": 9 }).write("a", () => response.destroy()),
    ],
    ["CapabilityFailed", "larger than 10 bytes", (response) => response.end("x".repeat(11))],
    [
      "CapabilityFailed",
      "another protocol",
      (response) => response.writeHead(101, { connection: "upgrade", upgrade: "other" }).end(),
    ],
    ["CapabilityFailed", "not UTF-8", (response) => response.end(Buffer.from([0xff]))],
  ])("%s: %s", async (kind, message, answer) => {
    const server = await loopbackServer((_, response) => void answer(response));
    const { error } = await request(server, { max_response_bytes: 10 });
    expect(error).toMatchObject({ kind, message: expect.stringContaining(message), location: { line: 2, col: 5 } });
  });

  test("a reply that never ends, and a refused connection", async () => {
    const server = await loopbackServer((_, response) => void response.write("a"));
    expect((await request(server, { timeout_ms: 50 })).error.message).toContain("did not answer within 50 ms");
    await server.stop();
    expect((await request(server)).error.message).toContain("connection refused");
  });

  test("what is no web address or method", async () => {
    expect((await runLive(requesting("notes.txt"))).error.message).toContain("not an http or https URL");
    const server = await loopbackServer(() => "");
    expect((await request(server, {}, "FETCH")).error.message).toContain("not an HTTP method");
  });
});

describe("in a step", () => {
  const step = (server, more) =>
    runFlow(
      {
        "workflow.json": { steps: [{ id: "a", source: "a.ax", capabilities: ["net.fetch"], ...more }] },
        "a.ax": requesting(server.url),
      },
      { live: { loopbackPorts: [server.port] } },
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
