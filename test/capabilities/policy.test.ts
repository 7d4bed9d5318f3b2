import { expect, test } from "vitest";
import { CAPABILITIES, capabilityReport, findCapability } from "../../server/capabilities/capabilities";
import { domainRefusal, methodRefusal } from "../../server/capabilities/net-policy";
import { BUILT_IN_POLICIES, DEFAULT_NET_POLICY, ruleFor } from "../../server/capabilities/policy";
import { nodeHost } from "../../server/host/index";

test("the set has the frozen ids and hash", () => {
  expect(CAPABILITIES.map(({ name }) => name).join(" ")).toBe(
    "net.fetch fs.read fs.write db.query ui.render time.now random llm.call actor.spawn actor.send step.input",
  );
  expect(capabilityReport(nodeHost().sha256).capability_set_hash).toBe(
    "sha256:980d017dc54e30c39c329484b501fbe46914d9ad344bfcb4610b0280f4300a67",
  );
});

test("aliases mean their capability, and nothing else does", () => {
  expect(["net", "actor_send", "fs", "Random", "constructor"].map((name) => findCapability(name)?.name)).toEqual([
    "net.fetch",
    "actor.send",
    undefined,
    undefined,
    undefined,
  ]);
});

test.each([
  ["allow-all", 11],
  ["deny-all", 0],
  ["default", 0],
])("%s allows %i capabilities", (name, count) => {
  expect(CAPABILITIES.filter((each) => ruleFor(BUILT_IN_POLICIES.get(name), each.name).allow)).toHaveLength(count);
});

test.each([
  ["https://example.com/a", true],
  ["https://EU.api.Example.com:8443/a", true],
  ["https://api.test/", true],
  ["https://sub.api.test/", false],
  ["https://notexample.com/", false],
  ["https://example.com.other.test/", false],
  ["https://example.com@other.test/", false],
  ["https://other.test\\@example.com/", false],
  ["example.com/a", false],
  ["https://shop.bücher.test/", true],
  ["https://xn--bcher-kva.test/", true],
  ["https://ü.test/", false],
  ["https://port.test:8443/", true],
  ["https://port.test/", false],
  ["http://port.test/", true],
  ["http://[::1]:81/", true],
])("allowed_domains on %s", (url, isAllowed) => {
  const policy = {
    ...DEFAULT_NET_POLICY,
    allowedDomains: [
      "*.example.com",
      "API.test",
      "*.Bücher.test",
      "ü.test/path",
      "port.test:8443",
      "port.test:80",
      "[::1]:81",
    ],
  };
  expect(domainRefusal(policy, url) === undefined).toBe(isAllowed);
});

test("a method is compared as it is sent", () => {
  const policy = { ...DEFAULT_NET_POLICY, allowedMethods: ["GET"] };
  expect(methodRefusal(policy, "get")).toBeUndefined();
  expect(methodRefusal(policy, "post")).toContain("`POST`");
});
