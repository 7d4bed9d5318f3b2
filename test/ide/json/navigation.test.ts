import { expect, test } from "vitest";
import { hoverAt, inlayHintsIn } from "../../../server/ide/any-file";
import { definitions } from "../../../server/ide/definition";
import { toPlainText } from "../../../server/ide/markup";
import { editsForMoves } from "../../../server/ide/rename-package";
import { CLEAN, manifestOf } from "../../lsp/samples";
import { fixture } from "../../support/fixture";
import { withCursor } from "../cursor";

const PACKAGES = {
  ...CLEAN,
  "libs/mailer/package.ax.json": manifestOf("mailer", {
    required_capabilities: ["net"],
    dependencies: { clock: "1.0.0" },
  }),
  "libs/mailer/src/core.ax": "",
  "libs/text/package.ax.json": manifestOf("text"),
  "libs/text/src/core.ax": "",
};

function target(path, text) {
  const { at, textAt } = withCursor({ ...PACKAGES, [path]: text });
  return definitions(...at).map(({ location: { file }, name }) => `${file.slice(9)} ${textAt({ ...name, file })}`);
}
const shown = (path, text) => toPlainText(hoverAt(...withCursor({ ...PACKAGES, [path]: text }).at).contents);

test.each([
  ["workflow.json", '{"steps": [{"id": "a", "source": "steps/$0stamp.ax"}]}', "steps/stamp.ax main"],
  ["workflow.json", '{"steps": {"a": {}, "b": {"inputs": {"x": "$0a.result"}}}}', "workflow.json a"],
  ["workflow.json", '{"steps": {"a": {}}, "edges": [["$0a", ', "workflow.json a"],
  ["package.ax.json", '{"name": "app", "dependencies": {"$0mailer": "1.0.0"}}', "libs/mailer/package.ax.json mailer"],
  ["libs/text/package.ax.json", '{"exposed_modules": ["$0core"]}', "libs/text/src/core.ax "],
  ["boruna.json", '{"policy": "$0policy.json"}', "policy.json "],
])("%s: %s leads to %s", (path, text, expected) => {
  expect(target(path, text)).toEqual([expected]);
});

test("what does not exist leads nowhere", () => {
  expect(target("workflow.json", '{"steps": [{"id": "a", "source": "$0gone.ax"}]}')).toEqual([]);
  expect(target("boruna.json", '{"policy": "$0allow-all"}')).toEqual([]);
});

test("a hover tells of a key, a step, a source and a rule", () => {
  expect(shown("boruna.json", '{"$0portable": true}')).toContain("reference implementation");
  expect(shown("boruna.json", '{"rules": {"$0no-policy": "off"}}')).toMatch(/policy/i);
  const steps = '{"steps": [{"id": "a", "source": "steps/stamp.ax"}, {"id": "b", "source": "steps/stamp.ax"}]}';
  expect(shown("workflow.json", steps.replace('"b', '"$0b'))).toBe(
    "Step b runs steps/stamp.ax\n\nfn main() -> Int !{time.now}\n\n- Lists no capability\n- Needs time.now\n- Runs after a",
  );
  expect(shown("workflow.json", steps.replace("stamp", "$0stamp"))).toContain("Needs time.now");
});

test("a dependency shows what it brings, and through whom", () => {
  const text = '{"name": "app", "dependencies": {"$0mailer": "1.0.0", "text": "1.0.0", "gone": "1.0.0"}}';
  expect(shown("package.ax.json", text)).toBe(
    "mailer 1.0.0\n\nA package\n\nIt brings:\n\n- net.fetch\n- time.now through mailer → clock",
  );
  const { project, file, read } = withCursor({ ...PACKAGES, "package.ax.json": text });
  const hints = (dependencies) => inlayHintsIn(project, file, { start: 0, end: text.length }, { dependencies });
  expect(hints(true).map(({ offset, label }) => `${read(file).slice(offset - 7, offset)} ${label}`)).toEqual([
    '"1.0.0" brings net.fetch, time.now (via clock)',
    '"1.0.0" brings no capability',
  ]);
  expect(hints(false)).toEqual([]);
});

test.each([
  ["flow/steps/a.ax", 'flow/b "é".ax', ['./b \\"é\\".ax']],
  ["flow/steps", "steps", ["../steps/a.ax"]],
  ["flow/step", "flow/other", []],
  ["flow", "deep/flow", ["../../common/b.ax"]],
  ["flow/workflow.json", "workflow.json", ["./flow/steps/a.ax", "common/b.ax"]],
  ["policies", "rules", ["rules/strict.json"]],
  ["libs/text/src/core.ax", "libs/text/src/text.ax", ["text"]],
  ["libs/text", "libs/words", ["words"]],
])("moving %s to %s rewrites paths to %j", (from, to, expected) => {
  const steps = [
    { id: "a", source: "./steps/a.ax" },
    { id: "b", source: "../common/b.ax" },
  ];
  const { project, id } = fixture({
    "flow/workflow.json": { steps },
    "flow/steps/a.ax": "",
    "common/b.ax": "",
    "boruna.json": { policy: "policies/strict.json" },
    "policies/strict.json": {},
    "libs/text/package.ax.json": manifestOf("text"),
    "libs/text/src/core.ax": "",
  });
  expect(editsForMoves(project, [{ from: id(from), to: id(to) }]).map(({ text }) => text)).toEqual(expected);
});
