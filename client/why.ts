import { commands, type Disposable, type Location, type QuickPickItem, QuickPickItemKind, window } from "vscode";
import { type CapabilityRoute, WHY } from "../server/protocol/graph";
import { forLabel, splitAtNames } from "../server/protocol/text";
import { reveal, shortPlace } from "./files";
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
    const position = { line: selection.active.line, character: selection.active.character };
    const routes = await server.request<CapabilityRoute[]>(WHY, { file: document.uri.toString(), position });
    const [only, other] = new Set(routes.map(({ capability }) => capability));
    if (routes.length === 0) {
      void window.showInformationMessage("No route to a capability starts here.");
      return;
    }
    const picked = await window.showQuickPick(
      routes.flatMap((route) => itemsOf(server, route)),
      {
        title: other ? "Why each capability is needed" : `Why ${only} is needed`,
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
      label: `${index === 0 ? "" : "$(arrow-small-right) "}${forLabel(splitAtNames(hop.label).join(""))}`,
      description: forLabel(shortPlace(hop.location)),
      location: server.toLocation(hop.location),
    })),
  ];
}
