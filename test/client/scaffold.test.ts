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

test("a new workflow has no finding at all, even held to the reference, and runs", async () => {
  await scaffoldWorkflow(parent, "größe");
  expect(boruna("check", "größe", "--portable").diagnostics).toEqual([]);
  expect(boruna("workflow", "run", "größe")).toMatchObject({ status: "completed", workflow_name: "größe" });
});

test("an existing folder is left alone", async () => {
  mkdirSync(join(parent, "taken"));
  await expect(scaffoldWorkflow(parent, "taken")).rejects.toThrow("EEXIST");
  expect(readdirSync(join(parent, "taken"))).toEqual([]);
});
