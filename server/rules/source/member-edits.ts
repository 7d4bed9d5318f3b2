import type { Span } from "../../../grammar/ast";
import { blankLineStart } from "../../../grammar/lines";
import { lineEndOf } from "../../project/source-text";
import type { TextEdit } from "../../project/text-edit";
import type { Site } from "./site";

/** Adds fields or arms at the end of a node that ends in `}`, laid out like those before them. */
export function appendMembers(
  site: Site,
  braced: Span,
  last: Span | undefined,
  members: readonly string[],
): TextEdit[] {
  const { text } = site.module.tree;
  const comma = last && matchAfter(site, last, /\s*(?:\/\/.*$\s*)*,/my)?.[0];
  const closer = braced.end - 1;
  const closerIndentation = indentationBefore(site, closer);
  if (closerIndentation === undefined) {
    const inline = members.join(", ");
    if (last) return [site.insert(last.end + (comma?.length ?? 0), comma ? ` ${inline},` : `, ${inline}`)];
    return [site.insert(closer, `${site.textOf({ start: closer - 1, end: closer }) === "{" ? " " : ""}${inline} `)];
  }
  const indentation = (last && indentationBefore(site, last.start)) ?? closerIndentation + indentationStep(text);
  const lines = members.map((member) => `${indentation}${member},${lineEndOf(text)}`).join("");
  const added = site.insert(closer - closerIndentation.length, lines);
  return last && !comma ? [site.insert(last.end, ","), added] : [added];
}

/** Adds fields or statements before another: on lines of their own if it has one. */
export function insertBefore(site: Site, next: Span, members: readonly string[], separator: string): TextEdit {
  const indentation = indentationBefore(site, next.start);
  const gap = indentation === undefined ? " " : lineEndOf(site.module.tree.text) + indentation;
  return site.insert(next.start, members.map((member) => member + separator + gap).join(""));
}

/** Removes an arm with its comma, and its lines if nothing else is on them. */
export function removeMember(site: Site, member: Span): TextEdit {
  const [tail = "", lineEnd] = matchAfter(site, member, /[ \t]*,?[ \t]*(\r?\n)?/y) ?? [];
  const indentation = indentationBefore(site, member.start);
  const end = member.end + tail.length;
  if (lineEnd && indentation !== undefined) return site.replace({ start: member.start - indentation.length, end }, "");
  return site.replace({ start: member.start, end: end - (lineEnd?.length ?? 0) }, "");
}

function matchAfter(site: Site, span: Span, sticky: RegExp): RegExpExecArray | null {
  sticky.lastIndex = site.locate(span).end;
  return sticky.exec(site.module.tree.text);
}

/** Undefined unless the offset starts its line. */
function indentationBefore(site: Site, offset: number): string | undefined {
  const { text } = site.module.tree;
  const { start } = site.locate({ start: offset, end: offset });
  const lineStart = blankLineStart(text, start);
  return lineStart === undefined ? undefined : text.slice(lineStart, start);
}

function indentationStep(text: string): string {
  return /^[ \t]+(?=\S)/m.exec(text)?.[0] ?? "    ";
}
