import { expect, test } from "vitest";
import { lenses } from "../../server/ide/lenses";
import { fixture } from "../support/fixture";

const MAIN = "fn main() -> Int { 1 }";
const titlesIn = (path, files) => {
  const { project, id } = fixture(files);
  return lenses(project, id(path)).map(({ title }) => title);
};
const running = (source, ...ids) => ({ steps: ids.map((id) => ({ id, source })) });

test("main runs as a file, or as each step that uses it", () => {
  expect(titlesIn("a.ax", { "a.ax": "fn helper() { }" })).toEqual([]);
  expect(titlesIn("a.ax", { "a.ax": MAIN })).toEqual(["Run file", "Debug"]);
  const files = { "a.ax": MAIN, "one/workflow.json": running("../a.ax", "x", "y") };
  expect(titlesIn("a.ax", files)).toEqual(["Run step x", "Debug", "Run step y", "Debug"]);
  expect(titlesIn("a.ax", { ...files, "two/workflow.json": running("../a.ax", "x") })).toContain("Run step x of two");
});

test("a gate can be run but not debugged", () => {
  const workflow = { steps: { review: { kind: "approval_gate", required_role: "editor" } } };
  expect(titlesIn("workflow.json", { "a.ax": MAIN, "workflow.json": workflow })).toEqual([
    "Run workflow",
    "Policy: default",
    "Show graph",
    "Run step review",
  ]);
});

test("a half-typed workflow keeps its lenses", () => {
  const text = '{"steps": [{"id": "a", "source": "a.ax", "capab }, {"id": "b"';
  expect(titlesIn("workflow.json", { "workflow.json": text })).toContain("Run step a");
});
