import { join } from "node:path";
import { expect, it } from "vitest";
import { debuggerFor } from "./client";

it("a property is debugged on the least values that fail, and on no others", async () => {
  const session = await debuggerFor({ "a_test.ax": "fn test_small(n: Int) -> Bool {\n    n < 70\n}\n" });
  const program = join(session.folder.path, "a_test.ax");
  await expect(session.send("launch", { program, test: "test_gone" })).rejects.toThrow("has no test `test_gone`");
  await session.send("launch", { program, test: "test_small", seed: 1, stopOnEntry: true });
  await Promise.all([session.client.waitForEvent("stopped"), session.send("configurationDone", {})]);
  expect(await session.values("Locals")).toEqual(["n = 70"]);
  expect(await session.go("continue")).toBe("exit 1");
  expect(session.console()).toContain("The test failed.\nThe test gave `false`.\nIt fails for n = 70.");
});
