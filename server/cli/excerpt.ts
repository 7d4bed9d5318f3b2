import stringWidth from "string-width";
import type { Location } from "../language/location";
import type { Project } from "../project/project";
import { type Colors, displayLocation, printable } from "./terminal";

/** How much of a very long line is shown before and from the start of the underline. */
const MAX_BEFORE = 80;
const MAX_AFTER = 120;

/** The place, its first line of text, and an underline painted by `paint`. */
export function excerpt(project: Project, location: Location, colors: Colors, paint: Colors["red"]): string[] {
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
  const underline = " ".repeat(stringWidth(before)) + paint("^".repeat(Math.max(1, stringWidth(marked))));
  return [
    place,
    `${colors.dim(`${line + 1} |`)} ${before}${marked}${after}`,
    `${colors.dim(`${gutter} |`)} ${underline}`,
  ];
}
