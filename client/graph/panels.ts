// The webview panels that draw a graph, whether of a workflow or of a stored run.
import pDebounce from "p-debounce";
import { Disposable, type Uri, ViewColumn, type WebviewPanel, window, workspace } from "vscode";
import { reveal } from "../files";
import type { Server } from "../server";
import { loadPage } from "../webview";
import type { PageContent, PageRequest, PageState, SavedPage } from "./messages";

/** What one panel shows, and what its buttons do. */
export interface GraphSource {
  /** Tells the panel from the others, and brings it back after a reload of the window. */
  subject(): string;
  /** Calls `refresh` whenever the content may have changed. */
  watch(refresh: () => void): Disposable;
  load(): Promise<{ readonly title: string | undefined; readonly content: PageContent }>;
  serve(request: PageRequest): Thenable<unknown> | undefined;
}

export interface GraphPanels extends Disposable {
  /** There is one panel for each subject. */
  show(subject: string, preserveFocus?: boolean): void;
}

export function createGraphPanels(
  server: Server,
  extensionUri: Uri,
  viewType: string,
  sourceOf: (subject: string) => GraphSource,
): GraphPanels {
  const sources = new Map<WebviewPanel, GraphSource>();

  function adopt(panel: WebviewPanel, source: GraphSource): void {
    let shown: PageContent | undefined;
    const refresh = pDebounce.promise(
      async () => {
        // A hidden page is thrown away, and asks again when it returns.
        if (!sources.has(panel) || !panel.visible) return;
        const { title, content } = await source.load();
        if (!sources.has(panel)) return;
        shown = content;
        panel.title = title ?? panel.title;
        const state: PageState = { ...content, subject: source.subject(), canRun: workspace.isTrusted };
        await panel.webview.postMessage(state);
      },
      { after: true },
    );

    function serve(request: PageRequest): Thenable<unknown> | undefined {
      if (request.kind === "ready") return refresh();
      if (request.kind !== "openStep") return source.serve(request);
      const step = shown?.graph?.steps.find(({ id }) => id === request.step);
      return step && reveal(server.toLocation(step.source ?? step.location));
    }

    const subscriptions = Disposable.from(
      panel.webview.onDidReceiveMessage(serve),
      source.watch(refresh),
      workspace.onDidGrantWorkspaceTrust(refresh),
    );
    sources.set(panel, source);
    panel.onDidDispose(() => {
      sources.delete(panel);
      subscriptions.dispose();
    });
    loadPage(panel, extensionUri, "graph-page", "Workflow graph");
  }

  const serializer = window.registerWebviewPanelSerializer(viewType, {
    async deserializeWebviewPanel(panel, saved: SavedPage | undefined) {
      if (saved?.subject) adopt(panel, sourceOf(saved.subject));
      else panel.dispose();
    },
  });
  return {
    dispose: () => serializer.dispose(),
    show(subject, preserveFocus = false) {
      const [open] = [...sources].find(([, source]) => source.subject() === subject) ?? [];
      if (open) return open.reveal(undefined, preserveFocus);
      // Graphs share one group, so that looking through several does not split the window again and again.
      const viewColumn = [...sources.keys()][0]?.viewColumn ?? ViewColumn.Beside;
      adopt(window.createWebviewPanel(viewType, "Graph", { viewColumn, preserveFocus }), sourceOf(subject));
    },
  };
}
