import { commands, type Disposable, type Location, type QuickPickItem, QuickPickItemKind, window } from "vscode";
import { type CapabilityRoute, WHY } from "../server/protocol/routes";
import { reveal, shortPlace } from "./files";
import { withoutIcons } from "./plain-text";
import type { Server } from "./server";
import { currentEditor } from "./targets";

interface HopItem extends QuickPickItem {
  readonly location?: Location;
}

/** Lists the routes to the capability under the cursor, or to all that the file needs. Each hop is a link. */
export function registerWhy(server: Server): Disposable {
  return commands.registerCommand("boruna.why", async () => {
    const editor = currentEditor();
    if (!editor) return;
    const { document, selection } = editor;
    const routes = await server.request<CapabilityRoute[]>(WHY, { file: document.uri.toString() });
    const wordRange = document.getWordRangeAtPosition(selection.active, /[\w.]+/);
    const named = routes.filter(({ capability }) => wordRange && capability === document.getText(wordRange));
    if (routes.length === 0) {
      void window.showInformationMessage("Nothing in this file needs a capability.");
      return;
    }
    const picked = await window.showQuickPick(
      (named.length > 0 ? named : routes).flatMap((route) => itemsOf(server, route)),
      {
        title: named[0] ? `Why ${named[0].capability} is needed` : "Why each capability is needed",
        placeHolder: "Each route leads to the call that needs it",
        matchOnDescription: true,
      },
    );
    if (picked?.location) await reveal(picked.location);
  });
}

function itemsOf(server: Server, { capability, hops }: CapabilityRoute): HopItem[] {
  return [
    { label: capability, kind: QuickPickItemKind.Separator },
    ...hops.map((hop, index) => ({
      label: `${index === 0 ? "" : "$(arrow-small-right) "}${withoutIcons(hop.label.replaceAll("`", ""))}`,
      description: withoutIcons(shortPlace(hop.location)),
      location: server.toLocation(hop.location),
    })),
  ];
}
