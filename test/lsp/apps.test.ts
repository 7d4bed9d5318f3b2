import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startEditor } from "../support/lsp-client";

const FILES = { "app.ax": readFileSync("examples/weather-app/app.ax", "utf8") };
const runApp = (editor, messages) => editor.request("boruna/runApp", { file: editor.uri("app.ax"), messages });

test("an app's states come as trees", async () => {
  const { cycles } = await runApp(await startEditor(FILES), ["look_up:Oslo", "forecast:<b>"]);
  expect(cycles[1].trees.state).toEqual({
    name: "",
    text: "State",
    parts: [
      { name: "city", text: '""' },
      { name: "forecasts", text: "List<String>", parts: [{ name: "0", text: '"Oslo: <b>"' }] },
    ],
  });
});

test("an app does not run in a workspace that is not trusted", async () => {
  const editor = await startEditor(FILES, { options: { isTrusted: false } });
  await expect(runApp(editor, [])).rejects.toThrow("not trusted");
});
