import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runFlow, runMain } from "../../run/support";
import { checked } from "../files/support";

/** These end otherwise on the reference, and no rule says so. The manual lists each reason under "Not checked". */
const NOT_CHECKED = new Map([
  ["a recursion that ends only for what the left side lets through", "whether a recursion ends depends on values"],
  ["a recursion 300 deep", "the reference's lower limits"],
]);

/** These end alike, but are reported because another run of such code need not. */
const REPORTED_AS_A_RISK = new Map([
  ["a budget that a loop and another step stay within", "the turns of a loop are not counted"],
  ["a quick step with `timeout_ms`", "the time that a step takes is not known"],
]);

const CASES = readFileSync(new URL("corpus.txt", import.meta.url), "utf8")
  .replaceAll("\r\n", "\n")
  .split(/^=== /m)
  .slice(1)
  .map((text) => {
    const [name, ...parts] = text.split(/^--- /m);
    const { reference, ...files } = Object.fromEntries(parts.map((part) => part.split(/\n(.*)/s, 2)));
    // The two word their errors differently, so a failure is compared by its step alone.
    return [name.trim(), files, reference.trim().replace(/^((?:fails|rejects)[^:]*):.*/s, "$1")];
  });

async function ourResult(files) {
  const options = { policy: files["policy.json"] ? "policy.json" : "allow-all" };
  if (!files["workflow.json"]) {
    const { status, value, error } = await runMain(files, options);
    expect(error?.kind).not.toBe("CheckFailed");
    return status === "completed" ? `value: ${value}` : "fails";
  }
  const { error, step_results } = await runFlow(files, options);
  expect(error?.kind).not.toBe("CheckFailed");
  const hashes = Object.entries(step_results).map(([id, step]) => `${id}=${step.output_hash?.slice(0, 12)}`);
  return error ? `fails in ${error.step}` : `results: ${hashes.sort().join(" ")}`;
}

test.each(CASES)("%s is reported exactly if it ends otherwise on the reference", async (name, files, theirs) => {
  const findings = checked(files, { portable: true }, /^reference-/).findings();
  const differs = (await ourResult(files)) !== theirs;
  const isReported = findings.some(({ severity }) => severity === "error");
  if (NOT_CHECKED.has(name)) expect({ differs, isReported }).toEqual({ differs: true, isReported: false });
  else if (REPORTED_AS_A_RISK.has(name)) expect({ differs, isReported }).toEqual({ differs: false, isReported: true });
  else expect({ isReported }).toEqual({ isReported: differs });
  if (theirs === "rejects") expect(findings.map(({ rule }) => rule)).toContain("reference-rejects");
});

test("each exception names a case", () => {
  const exceptions = [...NOT_CHECKED.keys(), ...REPORTED_AS_A_RISK.keys()];
  expect(CASES.map(([name]) => name)).toEqual(expect.arrayContaining(exceptions));
});
