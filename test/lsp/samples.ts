import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const allowing = (...names) => ({
  rules: Object.fromEntries(names.map((name) => [name, { allow: true, budget: 0 }])),
});

export const workflowOf = (steps, more = {}) => ({
  schema_version: 1,
  name: "digest",
  version: "1.0.0",
  steps: Object.fromEntries(Object.entries(steps).map(([id, step]) => [id, { kind: "source", ...step }])),
  edges: [],
  ...more,
});

export const manifestOf = (name, more = {}) => ({
  name,
  version: "1.0.0",
  description: "A package",
  exposed_modules: ["core"],
  ...more,
});

/** Checks without an error or a warning: one step that reads the clock through a library. */
export const CLEAN = {
  "workflow.json": workflowOf({ stamp: { source: "steps/stamp.ax", capabilities: ["time.now"] } }),
  "policy.json": allowing("time.now"),
  "steps/stamp.ax": 'import "clock"\n\nfn main() -> Int !{time.now} {\n    now() + 1\n}\n',
  "libs/clock/package.ax.json": manifestOf("clock", { required_capabilities: ["time.now"] }),
  "libs/clock/src/core.ax": "fn now() -> Int !{time.now} {\n    time_now()\n}\n",
};

export const UNDECLARED = "fn main() -> Int {\n    time_now()\n}\n";

export const EXAMPLES = readdirSync("examples", { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map(({ name }) => name);

export function exampleFiles(name) {
  const folder = join("examples", name);
  const files = readdirSync(folder, { recursive: true }).filter((path) => /\.(ax|json)$/.test(path));
  return Object.fromEntries(
    files.map((path) => [path.replaceAll("\\", "/"), readFileSync(join(folder, path), "utf8")]),
  );
}
