import pDebounce from "p-debounce";
import { commands, Disposable, Location, Range, Uri, ViewColumn, type WebviewPanel, window, workspace } from "vscode";
import { type AppReport, RUN_APP, type RunAppParameters } from "../../server/protocol/app-report";
import { CLIENT_COMMANDS } from "../../server/protocol/commands";
import { reveal } from "../files";
import { hasTrust, type Server } from "../server";
import { loadPage } from "../webview";
import type { PageRequest, PageState, SavedPage } from "./messages";

const VIEW_TYPE = "boruna.app";
const PAUSE_IN_TYPING_MS = 200;

/** "Run app": one panel for each app. The lens passes `{ file }`. */
export function registerAppView(server: Server, extensionUri: Uri): Disposable {
  const panels = new Map<string, WebviewPanel>();

  function adopt(panel: WebviewPanel, file: string): void {
    panels.set(file, panel);
    const subscriptions = serve(server, panel, file);
    panel.onDidDispose(() => {
      panels.delete(file);
      subscriptions.dispose();
    });
    loadPage(panel, extensionUri, "app-page", "App");
  }

  return Disposable.from(
    commands.registerCommand(CLIENT_COMMANDS.runApp, ({ file }: { file: string }) => {
      if (!hasTrust()) return;
      const open = panels.get(file);
      const title = `App: ${Uri.parse(file).path.split("/").at(-1)}`;
      if (open) open.reveal();
      else adopt(window.createWebviewPanel(VIEW_TYPE, title, ViewColumn.Beside), file);
    }),
    window.registerWebviewPanelSerializer(VIEW_TYPE, {
      async deserializeWebviewPanel(panel, saved: SavedPage | undefined) {
        if (saved?.file) adopt(panel, saved.file);
        else panel.dispose();
      },
    }),
  );
}

/** Runs the page's messages whenever they or the project change. */
function serve(server: Server, panel: WebviewPanel, file: string): Disposable {
  let wanted: RunAppParameters | undefined;
  let shown: PageState | undefined;
  let latest = 0;

  async function run(): Promise<void> {
    // A hidden page is thrown away, and asks again when it returns.
    if (!wanted || !panel.visible) return;
    const turn = ++latest;
    const state = await server.request<AppReport>(RUN_APP, wanted).then(
      (report): PageState => ({ file, report }),
      (error: Error): PageState => ({ file, refusal: error.message }),
    );
    if (turn !== latest) return;
    shown = state;
    await panel.webview.postMessage(state);
  }

  function showError(): Promise<unknown> | undefined {
    const place = shown?.report?.error?.location;
    if (!place) return undefined;
    const range = new Range(place.line - 1, place.col - 1, place.end_line - 1, place.end_col - 1);
    return reveal(new Location(Uri.parse(place.file), range));
  }

  const runSoon = pDebounce(run, PAUSE_IN_TYPING_MS);
  return Disposable.from(
    panel.webview.onDidReceiveMessage((request: PageRequest) => {
      if (request.kind === "showError") return showError();
      wanted = { file, messages: request.messages, effects: request.effects };
      return run();
    }),
    server.onProjectChanged(runSoon),
    workspace.onDidGrantWorkspaceTrust(runSoon),
    new Disposable(() => {
      wanted = undefined;
      latest += 1;
    }),
  );
}
