import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/command";

test("a new workflow checks clean, is formatted, and runs on its own demo answers", () => {
  const { boruna } = folderWith();
  expect(boruna("new flows/größe").stdout).toContain("  steps/fetch.ax\n");
  const { diagnostics } = boruna("check flows --json").json();
  expect(diagnostics.filter(({ rule }) => rule !== "reference-rejects")).toEqual([]);
  expect(boruna("fmt --check flows").status).toBe(0);
  expect(boruna("test flows --json").json()).toMatchObject({ status: "passed", passed: 5 });
  expect(boruna("workflow run flows/größe --json").json()).toMatchObject({
    status: "completed",
    workflow_name: "größe",
    step_results: { summarize: { value: expect.stringContaining('keywords: ["bees", "counting"]') } },
  });
});

test("in a workflow's folder, no command needs to be told the folder", () => {
  const { boruna } = folderWith();
  boruna("new .");
  for (const command of ["workflow run", "workflow validate", "workflow graph", "policy generate"])
    expect(boruna(command).status, command).toBe(0);
});

test("a folder that has one of its files is left alone", () => {
  const { boruna, path, read } = folderWith({ "taken/policy.json": "mine" });
  expect(boruna("new taken")).toMatchObject({ status: 2, stderr: expect.stringContaining("has a policy.json") });
  expect(readdirSync(join(path, "taken"))).toEqual(["policy.json"]);
  expect(read("taken/policy.json")).toBe("mine");
});

test("a file in the folder's place is named as the cause", () => {
  const { status, stderr } = folderWith({ notes: "text" }).boruna("new notes");
  expect(status).toBe(2);
  expect(stderr).toContain("cannot be written in notes");
});
