import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, expect, test } from "vitest";
import { scaffoldWorkflow } from "../../client/scaffold";

const parent = mkdtempSync(join(tmpdir(), "boruna-scaffold-"));
afterAll(() => rmSync(parent, { recursive: true }));

const boruna = (...commandLine) =>
  JSON.parse(execFileSync(process.execPath, [resolve("dist/boruna.cjs"), ...commandLine, "--json"], { cwd: parent }));

test("a new workflow checks clean, is formatted, and runs on its own demo answers", async () => {
  await scaffoldWorkflow(parent, "größe");
  expect(boruna("check", "größe").diagnostics.filter(({ rule }) => rule !== "reference-rejects")).toEqual([]);
  execFileSync(process.execPath, [resolve("dist/boruna.cjs"), "fmt", "--check", "größe"], { cwd: parent });
  expect(boruna("workflow", "run", "größe")).toMatchObject({
    status: "completed",
    workflow_name: "größe",
    step_results: { summarize: { value: expect.stringContaining('keywords: ["bees", "counting"]') } },
  });
});

test("an existing folder is left alone", async () => {
  mkdirSync(join(parent, "taken"));
  await expect(scaffoldWorkflow(parent, "taken")).rejects.toThrow("EEXIST");
  expect(readdirSync(join(parent, "taken"))).toEqual([]);
});
