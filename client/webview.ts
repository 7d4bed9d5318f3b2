import { Uri, type WebviewPanel } from "vscode";

/**
 * Shows one of the pages that are bundled in `dist/`. The page holds no text of the user's. That arrives in messages, and
 * is only ever set as an element's text.
 */
export function loadPage(panel: WebviewPanel, extensionUri: Uri, bundle: string, title: string): void {
  const { webview } = panel;
  const dist = Uri.joinPath(extensionUri, "dist");
  const asset = (extension: string) => webview.asWebviewUri(Uri.joinPath(dist, `${bundle}.${extension}`));
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}; base-uri 'none'; form-action 'none'`;
  panel.iconPath = Uri.joinPath(extensionUri, "client", "media", "file-icon.svg");
  webview.options = { enableScripts: true, localResourceRoots: [dist] };
  webview.html = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<title>${title}</title>
<link rel="stylesheet" href="${asset("css")}">
</head>
<body><script src="${asset("js")}"></script></body>
</html>`;
}
