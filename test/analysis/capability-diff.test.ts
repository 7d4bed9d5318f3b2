import { expect, test } from "vitest";
import { capabilityDiff, hasGains } from "../../server/project/analysis/capability-diff";
import { fixture, ROOT } from "../support/fixture";
import { allowing, manifest, stepsListing } from "../support/workflows";

const net = (net_policy) => allowing(["net.fetch"], { net_policy });
const BASE = {
  "flow/workflow.json": stepsListing({ a: ["net.fetch"] }),
  "flow/a.ax": 'import "text"\nfn main() -> String { tidy("a") }',
  "flow/policy.json": net({ allowed_domains: ["*.example.com", "a.test"], allow_redirects: false }),
  "policy.json": { default_allow: true },
  "libs/text/package.ax.json": manifest("text"),
  "libs/text/policy.ax.json": { denied_capabilities: ["fs.write"] },
  "libs/text/src/core.ax": "fn tidy(text: String) -> String { text }",
};

function diffTo(changes, base = BASE) {
  const before = fixture(base).project;
  const after = fixture(Object.fromEntries(Object.entries({ ...base, ...changes }).filter(([, text]) => text))).project;
  return capabilityDiff(before, before.filesIn(ROOT), after, { all: after.filesIn(ROOT), hidden: [] });
}

const summary = ({ changes }) =>
  changes.flatMap(({ kind, name, gained, lost }) => [
    ...gained.map(({ capability }) => `${kind} ${name} +${capability}`),
    ...lost.map(({ capability }) => `${kind} ${name} -${capability}`),
  ]);

test("a library that starts to fetch is a gain for itself and for the step, though the step listed it", () => {
  const diff = diffTo({ "libs/text/src/core.ax": "fn tidy(text: String) -> String { net_fetch(text) }" });
  expect(summary(diff)).toEqual(["step a +net.fetch", "package text +net.fetch"]);
  expect(diff.changes[0].gained[0].routes.routes[0].at(-1).label).toBe("calls `net_fetch`");
});

test("losses and narrowings are no gain", () => {
  const diff = diffTo({
    "flow/workflow.json": stepsListing({ a: [] }),
    "flow/policy.json": net({ allowed_domains: ["*.eu.example.com", "example.com"], allow_redirects: false }),
  });
  expect([summary(diff), hasGains(diff)]).toEqual([["step a -net.fetch"], false]);
});

test.each([
  [{ "flow/policy.json": net({ allowed_domains: ["*.a.test"] }) }, ["the domain `*.a.test`", "redirects"]],
  [{ "flow/policy.json": net({ allow_redirects: false }) }, ["any domain"]],
  [
    { "flow/policy.json": allowing(["fs.read"], { fs_policy: { allowed_roots: ["/"] } }) },
    ["`fs.read`", "files under `/`"],
  ],
  [{ "libs/text/policy.ax.json": undefined }, ["`fs.write`"]],
])("a wider policy is a gain: %j", (changes, allows) => {
  expect(diffTo(changes).policies.flatMap((each) => each.allows)).toEqual(allows);
});

test("a raised budget is a gain", () => {
  const budget = (calls) => ({ "flow/policy.json": { rules: { random: { allow: true, budget: calls } } } });
  expect(diffTo(budget(0), { ...BASE, ...budget(2) }).policies[0].allows).toEqual([
    "any number of calls of `random` (was 2)",
  ]);
});

test.each([
  [{ "flow/policy.json": undefined }, "policy.json"],
  [{ "boruna.json": { policy: "allow-all" } }, "allow-all"],
])("putting another policy in force is a gain: %j", (changes, name) => {
  expect(diffTo(changes).policies).toMatchObject([{ name, replaces: "flow/policy.json" }]);
});

test.each(["{ broken", undefined])("a policy that was %j allowed nothing", (was) => {
  const { "flow/policy.json": policy, "policy.json": _, ...rest } = BASE;
  const diff = diffTo({ "flow/policy.json": policy }, was ? { ...rest, "flow/policy.json": was } : rest);
  expect(diff.policies.flatMap((each) => each.allows)).toEqual(["`net.fetch`"]);
});

test.each([
  [{ "boruna.json": { rules: { "policy-denies": "off" } } }, ["lowers `policy-denies` to `off`"]],
  [
    { "libs/boruna.json": { rules: { "package-policy-denies": "info" } } },
    ["lowers `package-policy-denies` to `info`"],
  ],
  [{ "boruna.json": { rules: { "step-capability-missing": "warning", "unused-capability": "off" } } }, []],
])("lowering a guarding rule fails the diff: %j", (changes, expected) => {
  const diff = diffTo(changes, { ...BASE, "boruna.json": { rules: { "step-capability-missing": "warning" } } });
  expect([diff.weakened.map(({ change }) => change), hasGains(diff)]).toEqual([expected, expected.length > 0]);
});
