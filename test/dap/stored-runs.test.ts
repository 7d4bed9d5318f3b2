import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { approveAndResume, BILLING, CHARGE, startBilling } from "../support/stored-run";
import { debuggerFor } from "./client";

async function failedRun() {
  const session = await debuggerFor(BILLING);
  const run = await startBilling(session.folder.path);
  await approveAndResume(session.folder.path, run);
  const at = (name) => join(session.folder.path, name);
  const set = async (source, ...lines) =>
    (await session.send("setBreakpoints", { source, breakpoints: lines.map((line) => ({ line })) })).breakpoints;
  const stopAfter = async (command) => {
    await Promise.all([session.client.waitForEvent("stopped"), session.send(command, { threadId: 1 })]);
    return (await session.frames())[0];
  };
  return { session, run, at, set, stopAfter };
}

it("a stored step stops at a breakpoint and at its failure, on the stored answers and with no effect", async () => {
  const { session, run, at, set, stopAfter } = await failedRun();
  const journal = () => readFileSync(at(`.boruna/data/ax-runs/${run}/journal`), "utf8");
  const before = journal();
  await expect(session.send("launch", { run, step: "thank" })).rejects.toThrow("no program for a step `thank`");
  await expect(session.send("launch", { run: "0123456789abcdef", step: "charge" })).rejects.toThrow("There is no run");

  await session.send("launch", { run, step: "charge", policy: "gone.json" });
  await set({ path: at("charge.ax") }, 4);
  const { source, line } = await stopAfter("configurationDone");
  expect([source, line]).toEqual([{ name: "charge.ax", path: at("charge.ax") }, 4]);
  expect(await session.values("Locals")).toEqual(['order = "{\\"Int\\":7}"', 'reply = "empty"']);
  expect(await session.go("continue")).toBe("exception main: 100 / (size - 5)");
  expect(await session.go("continue")).toBe("exit 1");
  expect(session.console()).toMatch(/^Replay of a stored run.*division by zero/s);
  expect([readFileSync(at("calls.txt"), "utf8"), journal()]).toEqual(["call\n", before]);
});

it("a source that has changed is shown as it was, and breakpoints hold on its unchanged lines and in the stored text", async () => {
  const { session, run, at, set, stopAfter } = await failedRun();
  writeFileSync(at("charge.ax"), `// Mended since.\n\n${CHARGE.replace("size - 5", "size + 1")}`);
  rmSync(at("order.ax"));
  await session.send("launch", { run, step: "charge" });
  const carried = await set({ path: at("charge.ax") }, 5, 7);
  expect(carried).toMatchObject([
    { verified: true, line: 5 },
    { verified: false, message: expect.stringContaining("has changed") },
  ]);

  const { source, line } = await stopAfter("configurationDone");
  expect(line).toBe(3);
  expect((await session.send("source", { source, sourceReference: source.sourceReference })).content).toBe(CHARGE);
  expect(await set(source, 5)).toMatchObject([{ verified: true, line: 5 }]);
  expect((await stopAfter("continue")).line).toBe(5);
  expect((await session.evaluate("size - 5")).result).toBe("0");
});
