import type { Span } from "../../../grammar/ast";
import { blankLineStart } from "../../../grammar/lines";
import type { Scope } from "../../language/module";
import { type DeclaredType, sameType, type Type } from "../../language/types";
import { lineEndOf } from "../../project/source-text";
import type { TextEdit } from "../../project/text-edit";
import type { ProblemSite } from "./site";

/** Adds fields or arms at the end of a node that ends in `}`, laid out like those before them. */
export function appendMembers(
  site: ProblemSite,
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
export function insertBefore(site: ProblemSite, next: Span, members: readonly string[], separator: string): TextEdit {
  const indentation = indentationBefore(site, next.start);
  const gap = indentation === undefined ? " " : lineEndOf(site.module.tree.text) + indentation;
  return site.insert(next.start, members.map((member) => member + separator + gap).join(""));
}

/** Removes an arm with its comma, and its lines if nothing else is on them. */
export function removeMember(site: ProblemSite, member: Span): TextEdit {
  const [tail = "", lineEnd] = matchAfter(site, member, /[ \t]*,?[ \t]*(\r?\n)?/y) ?? [];
  const indentation = indentationBefore(site, member.start);
  const end = member.end + tail.length;
  if (lineEnd && indentation !== undefined) return site.replace({ start: member.start - indentation.length, end }, "");
  return site.replace({ start: member.start, end: end - (lineEnd?.length ?? 0) }, "");
}

function matchAfter(site: ProblemSite, span: Span, sticky: RegExp): RegExpExecArray | null {
  sticky.lastIndex = site.locate(span).end;
  return sticky.exec(site.module.tree.text);
}

/** Undefined unless the offset starts its line. */
function indentationBefore(site: ProblemSite, offset: number): string | undefined {
  const { text } = site.module.tree;
  const { start } = site.locate({ start: offset, end: offset });
  const lineStart = blankLineStart(text, start);
  return lineStart === undefined ? undefined : text.slice(lineStart, start);
}

function indentationStep(text: string): string {
  return /^[ \t]+(?=\S)/m.exec(text)?.[0] ?? "    ";
}

/** A type that contains itself, or holds hundreds of values, has no placeholder worth writing. */
const MOST_VALUES = 200;

/** The plainest value of a type, in source syntax, for a fix to write. Undefined if the file cannot spell one. */
export function placeholderFor(type: Type, scope: Scope): string | undefined {
  let values = 0;
  const wrapped = (head: string, inner: Type): string | undefined => {
    const value = spell(inner);
    return value && `${head}(${value})`;
  };
  const spellDeclared = (declared: DeclaredType): string | undefined => {
    const inScope = scope.types.get(declared.name);
    if (!inScope || !sameType(inScope, declared)) return undefined;
    if (declared.kind === "enum") {
      const variant = declared.variants.find(({ payload }) => !payload) ?? declared.variants[0];
      const name = variant && `${declared.name}::${variant.name}`;
      return name && variant.payload ? wrapped(name, variant.payload) : name;
    }
    const fields: string[] = [];
    for (const field of declared.fields) {
      const value = spell(field.type);
      if (!value) return undefined;
      fields.push(`${field.name}: ${value}`);
    }
    return fields.length > 0 ? `${declared.name} { ${fields.join(", ")} }` : `${declared.name} {}`;
  };
  const spell = (part: Type): string | undefined => {
    if (++values > MOST_VALUES) return undefined;
    if (part.kind === "record" || part.kind === "enum") return spellDeclared(part);
    return part.kind === "result" ? wrapped("Ok", part.ok) : PLAIN_VALUES[part.kind];
  };
  return spell(type);
}

const PLAIN_VALUES: Partial<Record<Type["kind"], string>> = {
  int: "0",
  float: "0.0",
  bool: "false",
  string: '""',
  unit: "{}",
  list: "[]",
  map: "{}",
  option: "None",
};
