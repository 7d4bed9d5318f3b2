import type { Location } from "../engine/index";
import { type Colors, displayLocation, printable, type Texts } from "./terminal";

/** How much of a very long line is shown before and from the start of the underline. */
const MAX_BEFORE = 80;
const MAX_AFTER = 120;

/** The place, its first line of text, and an underline painted by `paint`. */
export function excerpt(project: Texts, location: Location, colors: Colors, paint: Colors["red"]): string[] {
  const source = project.text(location.file);
  const { line, character } = source.positionAt(location.start);
  const gutter = " ".repeat(String(line + 1).length);
  const place = `${gutter}${colors.dim("-->")} ${printable(displayLocation(project, location))}`;
  const text = source.lineText(line);
  if (text.trim() === "") return [place];
  const from = Math.max(0, character - MAX_BEFORE);
  const to = Math.min(text.length, character + MAX_AFTER);
  const markEnd = Math.min(to, character + location.end - location.start);
  const shown = (start: number, end: number): string => printable(text.slice(start, end)).replaceAll("\t", "    ");
  const before = (from > 0 ? "…" : "") + shown(from, character);
  const marked = shown(character, markEnd);
  const after = shown(markEnd, to) + (to < text.length ? "…" : "");
  const underline = " ".repeat(widthOf(before)) + paint("^".repeat(Math.max(1, widthOf(marked))));
  return [
    place,
    `${colors.dim(`${line + 1} |`)} ${before}${marked}${after}`,
    `${colors.dim(`${gutter} |`)} ${underline}`,
  ];
}

/** The library takes longer to load than a small check to run, and most lines do not need it. */
function widthOf(text: string): number {
  if (/^[ -~…]*$/.test(text)) return text.length;
  return (require("string-width") as typeof import("string-width")).default(text);
}
