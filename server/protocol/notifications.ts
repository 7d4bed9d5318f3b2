export const NOT_TRUSTED = "Nothing runs in a workspace that is not trusted. Findings and hovers still work.";

/** VS Code makes a live link, also to a command, of `[text](target)` in a notification. A zero-width space keeps it text. */
export function forNotification(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** For the status bar, pick lists and lenses, which have one line and draw `$(name)` as an icon. */
export function forLabel(text: string): string {
  return text.replaceAll("$(", "$\u200b(").replace(/[\r\n\t]/g, " ");
}
