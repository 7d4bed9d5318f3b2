import { Uri, workspace } from "vscode";
import type { Location } from "vscode-languageclient";

/** Such as `steps/fetch.ax:4:5`. */
export function shortPlace({ uri, range: { start } }: Location): string {
  return `${workspace.asRelativePath(Uri.parse(uri))}:${start.line + 1}:${start.character + 1}`;
}
