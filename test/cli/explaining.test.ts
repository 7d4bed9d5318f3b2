import { expect, test } from "vitest";
import { folderWith } from "../support/command";
import { allowing, manifest, stepsListing } from "../support/workflows";

const FLOW = {
  "workflow.json": stepsListing({ load: ["net.fetch"], roll: ["random"] }),
  "load.ax": 'fn main() -> String !{net.fetch} { net_fetch("https://example.com/a") }',
  "roll.ax": "fn main() -> Int !{random} { random_int(1, 6) }",
};

test("a generated policy makes the workflow check clean, even when written over the policy in force", () => {
  const folder = folderWith({ ...FLOW, "policy.json": "" });
  const { stdout, stderr } = folder.boruna("policy generate .");
  expect(stderr).toContain(
    "`policy.json` cannot be read as a policy, so none of its budgets, limits or `deny_flows` is kept.",
  );
  folder.write("policy.json", stdout);
  expect(folder.boruna("check --deny-warnings").stdout).toBe("Checked 4 files: no findings.\n");
  expect(folder.boruna("policy show policy.json").stdout).toMatch(
    /fs.read +denied \(by default\)[\s\S]*domains +example.com/,
  );
});

test.each(["policy generate .", "capability why random", "workflow graph ."])(
  "%s fails on a broken source",
  (command) => {
    const { status, stderr } = folderWith({ ...FLOW, "roll.ax": "fn main( {" }).boruna(command);
    expect([status, stderr]).toEqual([1, expect.stringContaining("error[syntax]")]);
  },
);

test("policy validate keeps the reference's statuses and kinds", () => {
  const folder = folderWith({ "good.json": allowing(["random"]), "alias.json": allowing(["net"]) });
  const outcome = (file) => {
    const result = folder.boruna(`policy validate ${file} --json`);
    return [result.status, result.json()];
  };
  expect(outcome("good.json")).toEqual([0, { ok: true }]);
  expect(outcome("absent.json")).toMatchObject([1, { errors: [{ error_kind: "policy.io_error" }] }]);
  expect(outcome("alias.json")).toMatchObject([
    2,
    { errors: [{ error_kind: "policy.invalid_capability", found: "net" }] },
  ]);
});

test("why prints each hop with its position", () => {
  expect(
    folderWith(FLOW).boruna("capability why random").stdout.replace(/ {2,}/g, " "),
  ).toBe(`step \`roll\` workflow.json:11:14
 → function \`main\` roll.ax:1:4
 → calls \`random_int\` roll.ax:1:30

1 route to \`random\` in \`.\`.
`);
});

test("the graph marks verdicts, and a step's id stays text in Mermaid", () => {
  const folder = folderWith({ ...FLOW, "policy.json": allowing(["random"]) });
  folder.write("workflow.json", folder.read("workflow.json").replace('"load"', '"a\\"]; <b>"'));
  expect(folder.boruna("workflow graph .").stdout).toBe(`flowchart TD
  s0["a#34;#93;#59; #60;b#62;<br/>net.fetch: denied"]:::denied
  s1["roll<br/>random: allowed"]
  s0 --> s1
  classDef denied stroke:#d33,stroke-width:2px
`);
  expect(folder.boruna("workflow graph . --json").json()).toMatchObject({
    is_dag: true,
    edge_count: 1,
    leaves: ["roll"],
  });
});

test("the tree draws a diamond's shared part once, and names what is missing", () => {
  const folder = folderWith({
    "package.ax.json": manifest("shop", [], ["left", "right"]),
    "libs/left/package.ax.json": manifest("left", ["time"], ["base"]),
    "libs/right/package.ax.json": manifest("right", [], ["base"]),
    "libs/base/package.ax.json": manifest("base", [], ["wire"]),
    "libs/wire/package.ax.json": manifest("wire", ["net.fetch"]),
  });
  expect(folder.boruna("pkg tree")).toMatchObject({
    status: 0,
    stdout: `shop@1.0.0  inherited: net.fetch, time.now
├─ left@1.0.0  own: time.now  inherited: net.fetch
│  └─ base@1.0.0  inherited: net.fetch
│     └─ wire@1.0.0  own: net.fetch
└─ right@1.0.0  inherited: net.fetch
   └─ base@1.0.0  inherited: net.fetch  (its dependencies are above)
`,
  });
  folder.write("libs/wire/package.ax.json", manifest("wire", [], ["lost"]));
  expect(folder.boruna("pkg tree")).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("lost@1.0.0 was not found"),
  });
});
