import { expect, test } from "vitest";
import { folderWith } from "../support/command";

const gate = { source_step: "score", calibration: "past.json", alpha_permille: 500 };
const FILES = {
  "boruna.json": { rules: {} },
  "flow/workflow.json": {
    steps: [
      { id: "score", source: "score.ax", capabilities: ["time.now"] },
      { id: "gate", kind: "approval_gate", confidence_gate: gate },
    ],
  },
  "flow/score.ax": 'import "clock"\nfn main() -> Int !{time.now} { now() }\n',
  "flow/policy.json": { default_allow: true },
  "flow/demo.json": { "time.now": [{ result: 900 }] },
  "flow/past.json": { version: 1, examples: [{ score: 1, correct: false }] },
  "libs/clock/package.ax.json": { name: "clock", required_capabilities: ["time.now"] },
  "libs/clock/policy.ax.json": { allowed_capabilities: ["time.now"] },
  "libs/clock/src/core.ax": "fn now() -> Int !{time.now} { time_now() }\n",
};

test("the project runs as it is written", () => {
  expect(folderWith(FILES).boruna("workflow run flow --step score").status).toBe(0);
});

test.each(Object.keys(FILES))("a run refuses %s in UTF-16, and names it", (name) => {
  const folder = folderWith(FILES);
  folder.write(name, Buffer.from(`\uFEFF${folder.read(name)}`, "utf16le"));
  const { status, stdout, stderr } = folder.boruna("workflow run flow");
  expect([1, 2]).toContain(status);
  expect(stdout + stderr).toContain(`${name.split("/").at(-1)}\` cannot be read: it is not UTF-8`);
});
