import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { startCodeServer } from "./code-server";
import { openWorkbench } from "./workbench";

/** One VS Code for the tests of a file. Answers a function that opens a window for the length of one test. */
export function useVsCode(options) {
  let codeServer: Awaited<ReturnType<typeof startCodeServer>>;
  beforeAll(async () => {
    codeServer = await startCodeServer(options);
  });
  afterAll(() => codeServer?.stop());

  return async (project) => {
    const workbench = await openWorkbench(codeServer, project);
    onTestFinished(async ({ task }) => {
      if (task.result?.state === "fail") {
        const path = join(process.env.BORUNA_SCREENSHOTS ?? tmpdir(), `boruna-failed-${task.id}.png`);
        await workbench.page.screenshot({ path });
        console.error(`The window at the failure: ${path}`);
      }
      await workbench.close();
    });
    return workbench;
  };
}
