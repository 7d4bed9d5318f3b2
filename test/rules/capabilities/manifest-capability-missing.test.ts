import { expect, test } from "vitest";
import { checkedFixture } from "../../support/findings";
import { manifest } from "../../support/workflows";

const reported = ({ findings, textAt, id }, rule = "manifest-capability-missing") =>
  findings()
    .filter((each) => each.rule === rule && each.location.file === id("package.ax.json"))
    .map(({ severity, location, message }) => [severity, textAt(location), message.split(/, (?:but|and) /)[0]]);

test("what its source needs is an error, and what only a dependency brings is a warning with the chain", () => {
  const checked = checkedFixture({
    "package.ax.json": manifest("shop", [], ["mailer", "dice"]),
    "src/core.ax": 'import "dice"\nfn pick() -> Int !{random} { roll() }',
    "libs/dice/package.ax.json": manifest("dice", ["random"]),
    "libs/dice/src/core.ax": "fn roll() -> Int !{random} { random_int(1, 6) }",
    "libs/mailer/package.ax.json": manifest("mailer", [], ["transport"]),
    "libs/transport/package.ax.json": manifest("transport"),
    "libs/transport/src/core.ax": 'fn post() -> String { net_fetch("https://example.com") }',
  });
  expect(reported(checked)).toEqual([
    ["error", "required_capabilities", "The source of package `shop` needs `random`"],
    ["warning", "mailer", "Package `shop` inherits `net.fetch` through `mailer → transport`"],
  ]);
  while (checked.problems().includes("manifest-capability-missing")) checked.fix("manifest-capability-missing");
  expect(JSON.parse(checked.read("package.ax.json")).required_capabilities).toEqual(["random", "net.fetch"]);
});

test("a long chain is shortened in the middle, and a cycle ends", () => {
  const files = { "package.ax.json": manifest("shop", [], ["p0"]) };
  for (let index = 0; index < 300; index++) {
    files[`libs/p${index}/package.ax.json`] = manifest(`p${index}`, [], [`p${index + 1}`]);
  }
  files["libs/p300/package.ax.json"] = manifest("p300", ["random"]);
  const checked = checkedFixture(files);
  expect(reported(checked)[0][2]).toContain("p5 → p6 → (293 more) → p300");
  checked.write("libs/p300/package.ax.json", manifest("p300", ["random"], ["p0"]));
  expect(reported(checked)[0][2]).toContain("p300");
});

test("policy.ax.json judges the dependencies, the list and the source", () => {
  const checked = checkedFixture({
    "package.ax.json": manifest("shop", ["net", "time.now", "fs.read"], ["mailer"]),
    "policy.ax.json": { allowed_capabilities: ["fs.read"] },
    "src/core.ax": "fn roll() -> Int !{random} { random_int(1, 6) }",
    "libs/mailer/package.ax.json": manifest("mailer", ["net"]),
  });
  expect(reported(checked, "package-policy-denies").map(([, place]) => place)).toEqual([
    "required_capabilities",
    "time.now",
    "mailer",
  ]);
});
