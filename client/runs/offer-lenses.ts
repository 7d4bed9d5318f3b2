import { CodeLens, type Disposable, languages } from "vscode";
import { withoutIcons } from "../plain-text";
import type { Server } from "../server";
import type { LastRun } from "./last-run";

/** Puts the ways out of a failed run above the place where it failed. They stay when the notification has gone. */
export function registerOfferLenses(server: Server, lastRun: LastRun): Disposable {
  return languages.registerCodeLensProvider(["ax", "json"], {
    onDidChangeCodeLenses: lastRun.onChanged,
    provideCodeLenses(document) {
      const run = lastRun.current();
      const place = run?.error?.location && server.toLocation(run.error.location);
      if (!run || place?.uri.toString() !== document.uri.toString()) return [];
      return run.offers.map((offer) => new CodeLens(place.range, { ...offer, title: withoutIcons(offer.title) }));
    },
  });
}
