import { commands, type Disposable, Uri } from "vscode";

const SHOW_RULE = "boruna.showRule";

/** What a diagnostic's code links to. The server puts the rule's name in. */
export const RULE_LINK = `command:${SHOW_RULE}?["{rule}"]`;

/** The rule pages ship with the extension, so they open offline. */
export function registerRulePages(extensionUri: Uri): Disposable {
  const pages = Uri.joinPath(extensionUri, "dist", "rules.md");
  return commands.registerCommand(SHOW_RULE, (rule?: string) =>
    commands.executeCommand("markdown.showPreviewToSide", pages.with({ fragment: rule ?? "" })),
  );
}
