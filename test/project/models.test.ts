import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { namesIn } from "../../server/capabilities/capability-set";
import { canonicalDefinition } from "../../server/project/workflows/canonical";
import { fixture, id } from "../support/fixture";

const read = (query, name, text) => fixture({ [name]: text }).project[query](id(name));
const workflow = (text) => read("workflow", "workflow.json", text);
const ids = (steps) => steps.map((step) => step.id);
const steps = (...written) => written.map((step) => ({ source: "a.ax", ...(step.id ? step : { id: step }) }));

describe("workflows", () => {
  test("an array runs as written until there is an edge or a depends_on", () => {
    expect(ids(workflow({ steps: steps("z", "m", "a") }).order)).toEqual(["z", "m", "a"]);
    expect(ids(workflow({ steps: steps("z", "m", "a"), edges: [] }).order)).toEqual(["a", "m", "z"]);
    expect(ids(workflow({ steps: steps("z", "m", { id: "a", depends_on: ["z"] }) }).order)).toEqual(["m", "z", "a"]);
  });

  test("the queue is never sorted again", () => {
    const { order } = workflow({
      steps: steps("c", "z", "b", "a"),
      edges: [
        ["a", "z"],
        ["b", "c"],
      ],
    });
    expect(ids(order)).toEqual(["a", "b", "z", "c"]);
  });

  test("step_input takes a key of inputs, else a step that runs before by the graph", () => {
    const last = { id: "last", depends_on: ["second"], inputs: { first: "aside.result" } };
    const flow = workflow({
      steps: steps("__proto__", "first", "aside", "apart", { id: "second", depends_on: ["__proto__", "first"] }, last),
    });
    const reads = (name) => flow.inputSource(flow.stepNamed("last"), name)?.id;
    expect(["first", "second", "__proto__", "apart", "last", "constructor"].map(reads)).toEqual([
      "aside",
      "second",
      "__proto__",
      undefined,
      undefined,
      undefined,
    ]);
  });

  test("a step lists its aliases' capabilities, and step.input through its inputs", () => {
    const flow = workflow({
      steps: steps({ id: "a", inputs: {} }, { id: "b", capabilities: ["net", "nope"], inputs: { x: "a.result" } }),
    });
    expect(flow.steps.map(({ listed, isListClear }) => [namesIn(listed), isListClear])).toEqual([
      [[], true],
      [["net.fetch", "step.input"], false],
    ]);
  });

  test("the canonical form has the reference's hash", () => {
    const text =
      '{"schema_version":1,"name":"n","version":"1","edges":[],"steps":{"a":{"kind":"source","source":"a.ax"}}}';
    expect(
      createHash("sha256")
        .update(canonicalDefinition(workflow(text)))
        .digest("hex"),
    ).toBe("ae65a850ea180ebc2ef385ace008ecaee13afdd5f11b85d7ede1f3d28d0d235b");
  });

  test("the canonical form sorts ids as text and keeps every digit", () => {
    const canonical = canonicalDefinition(
      workflow('{"steps": {"9": {"source": "a.ax", "timeout_ms": 18446744073709551615}, "10": {"source": "a.ax"}}}'),
    );
    expect(canonical).toMatch(/"steps":\{"10":.*"9":.*"timeout_ms":18446744073709551615,/);
  });

  test("5,000 steps are ordered, in a row and in a ring", () => {
    const many = steps(...Array.from({ length: 5000 }, (_, index) => `s${index}`));
    const row = workflow({ steps: many });
    expect(row.inputSource(row.order[4999], "s0")).toBe(row.steps[0]);
    const ring = workflow({ steps: many, edges: many.map((step, index) => [step.id, `s${(index + 1) % 5000}`]) });
    expect(ring.problems.map(({ kind }) => kind)).toEqual(["cycle"]);
    expect(ring.runsBefore(ring.steps[9], ring.steps[2])).toBe(true);
  });
});

describe("policies", () => {
  const policy = (text) => read("policyFile", "policy.json", text);
  const rule = { allow: true, budget: 0 };

  test("defaults are filled in", () => {
    expect(
      policy({ rules: { random: { allow: true, budget: 3 } }, net_policy: { timeout_ms: 5 }, fs_policy: null }).policy,
    ).toEqual({
      defaultAllow: false,
      rules: new Map([["random", { allow: true, budget: 3 }]]),
      net: { allowedDomains: [], allowedMethods: [], maxResponseBytes: 10_485_760, timeoutMs: 5, allowRedirects: true },
    });
  });

  test.each([
    ["{", "parse_error", {}],
    [{ rules: { random: { allow: true } } }, "parse_error", {}],
    ['{"rules": {"random": {"allow": true, "budget": 1.0}}}', "parse_error", {}],
    [{ default_allow: 1, rules: { random: { ...rule, x: 1 } } }, "unknown_field", { path: "rules.random.x" }],
    [{ $id: "" }, "unknown_field", { path: "$id" }],
    [{ schema_version: 2 }, "unknown_schema_version", { found: 2 }],
    [
      { net_policy: { timeout_ms: 0 }, rules: { time: rule, net: rule } },
      "invalid_capability",
      { found: "net", hint: "net.fetch" },
    ],
    [{ rules: { "fs.*": rule } }, "invalid_capability", { found: "fs.*" }],
    [{ net_policy: { allowed_methods: ["get"], timeout_ms: 0 } }, "invalid_net_policy", { field: "timeout_ms" }],
    [{ fs_policy: { allowed_roots: [" "] } }, "invalid_fs_policy", {}],
  ])("%j is first of all %s", (text, kind, more) => {
    expect(policy(text).policy).toBeUndefined();
    expect(policy(text).problems[0].reference).toEqual({ error_kind: `policy.${kind}`, ...more });
  });

  test("a package policy gives a verdict only if it is clear", () => {
    const allowed = (text) => read("packagePolicy", "policy.ax.json", text).allowed;
    expect(namesIn(allowed({ allowed_capabilities: ["net"], denied_capabilities: null }))).toEqual(["net.fetch"]);
    expect(namesIn(allowed({ denied_capabilities: ["net"] }))).toHaveLength(10);
    expect([{ allowed_capabilities: ["nte"] }, { default_allow: false }, "["].map(allowed)).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });
});

test("a manifest's list is that of both its keys", () => {
  const { listed, capabilitiesKey } = read("manifest", "package.ax.json", {
    name: "a",
    capabilities_required: ["db"],
    required_capabilities: ["random"],
  });
  expect([namesIn(listed), capabilitiesKey.text]).toEqual([["db.query", "random"], "required_capabilities"]);
});

test("demo answers keep their order, their digits and any key", () => {
  const text =
    '{"db": [{"args": ["q", 1.0], "result": {"__proto__": [9223372036854775807, null]}}, {"error": "down"}]}';
  expect(read("demo", "demo.json", text).answers).toMatchObject([
    {
      capability: "db.query",
      kind: "result",
      args: ["q", 1],
      result: new Map([["__proto__", [9223372036854775807n, null]]]),
    },
    { capability: "db.query", kind: "error", args: [], error: "down" },
  ]);
});
