import { expect, test } from "vitest";
import { capabilityDiff } from "../../server/project/diff/capability-diff";
import { filesBehind } from "../../server/rules/findings-behind";
import { fixture, id, ROOT } from "../support/fixture";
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

const hasGains = ({ fingerprint }) => fingerprint !== undefined;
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

test.each([
  [["data"], ["data/in", "./data/"], []],
  [["."], ["data", "/data", "../data"], ["/data", "../data"]],
  [["data"], ["database", "data/../secrets", "."], ["database", "data/../secrets", "."]],
])("beyond the roots %j, %j has %j", (was, is, gained) => {
  const roots = (allowed_roots) => ({ "flow/policy.json": allowing(["fs.read"], { fs_policy: { allowed_roots } }) });
  const allows = diffTo(roots(is), { ...BASE, ...roots(was) }).policies.flatMap((each) => each.allows);
  expect(allows).toEqual(gained.map((root) => `files under \`${root}\``));
});

const SCORE = { id: "score", source: "a.ax" };
const GATE = { id: "gate", kind: "approval_gate", required_role: "editor" };
const sending = (max_calls) => ({ id: "send", source: "a.ax", capabilities: ["net"], budget: { max_calls } });

test.each([
  [[SCORE, GATE, sending(3)], "make 3 calls of each capability (was 2)"],
  [[SCORE, GATE, sending(undefined)], "make any number of calls of each capability (was 2)"],
  [[SCORE, sending(2), GATE], "run without waiting for gate `gate` (`editor`)"],
  [[{ ...GATE, id: "renamed" }, SCORE, sending(1)], undefined],
])("a step that is held less tightly fails the diff: %#", (steps, phrase) => {
  const base = { ...BASE, "flow/workflow.json": { steps: [SCORE, GATE, sending(2)] } };
  const diff = diffTo({ "flow/workflow.json": { steps } }, base);
  expect(diff.weakened.map(({ change }) => change)).toEqual(phrase ? [`lets step \`send\` ${phrase}`] : []);
});

function diffOfPart(path, changes, base) {
  const [before, after] = [base, { ...base, ...changes }].map((files) => fixture(files).project);
  const filesOf = (project) => filesBehind(project, project.filesIn(id(path)));
  return summary(capabilityDiff(before, filesOf(before), after, { all: filesOf(after), hidden: [] }));
}

test("a package's source folder is compared as the package", () => {
  const changes = { "libs/text/src/more.ax": "fn roll() -> Int !{random} { random_int(1, 6) }" };
  expect(diffOfPart("libs/text/src", changes, BASE)).toEqual(["package text +random"]);
});

test("an unchanged package gains and loses nothing by being imported or dropped", () => {
  const importing = { ...BASE, "libs/text/package.ax.json": { name: "text", required_capabilities: ["random"] } };
  const alone = { ...importing, "flow/a.ax": 'fn main() -> String { "a" }' };
  expect([diffOfPart("flow", importing, alone), diffOfPart("flow", alone, importing)]).toEqual([[], []]);
});
