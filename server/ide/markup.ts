import type { Location } from "../language/location";
import { inBackticks, longestBackticks, splitAtNames } from "../protocol/text";

/** Text for hovers and docs, kept as data until it is shown, so that nothing a user wrote is ever read as Markdown. */
export type Markup = readonly MarkupBlock[];

type MarkupBlock =
  | { readonly kind: "paragraph"; readonly parts: readonly Inline[] }
  | { readonly kind: "list"; readonly items: readonly (readonly Inline[])[] }
  | { readonly kind: "code-block"; readonly text: string }
  | { readonly kind: "divider" };

/** A string is shown exactly as it is. */
export type Inline =
  | string
  | { readonly kind: "code" | "strong"; readonly text: string }
  | { readonly kind: "link"; readonly text: string; readonly target: Location };

/** `uriOf` gives the address of a link. Without it a link is only its text. */
export function toMarkdown(markup: Markup, uriOf?: (target: Location) => string): string {
  const line = (parts: readonly Inline[]): string =>
    escapeBlockStart(parts.map((part) => inlineMarkdown(part, uriOf)).join(""));
  return render(markup, line, ({ text }) => {
    const fence = "`".repeat(Math.max(3, longestBackticks(text) + 1));
    return `${fence}ax\n${text}\n${fence}`;
  });
}

export function toPlainText(markup: Markup): string {
  const line = (parts: readonly Inline[]): string =>
    parts.map((part) => (typeof part === "string" ? part : part.text)).join("");
  return render(markup, line, ({ text }) => text);
}

export const DIVIDER: MarkupBlock = { kind: "divider" };

export function paragraph(...parts: readonly Inline[]): MarkupBlock {
  return { kind: "paragraph", parts };
}

export function list(items: readonly (readonly Inline[])[]): MarkupBlock {
  return { kind: "list", items };
}

export function codeBlock(text: string): MarkupBlock {
  return { kind: "code-block", text };
}

export function code(text: string): Inline {
  return { kind: "code", text };
}

export function strong(text: string): Inline {
  return { kind: "strong", text };
}

export function link(text: string, target: Location): Inline {
  return { kind: "link", text, target };
}

export function joined(parts: readonly Inline[], separator = ", "): Inline[] {
  return parts.flatMap((part, index) => (index === 0 ? [part] : [separator, part]));
}

/** For sentences of our own, in which names stand in backticks. */
export function prose(sentences: string): Inline[] {
  return splitAtNames(sentences).map((text, index) => (index % 2 === 1 ? code(text) : text));
}

function render(
  markup: Markup,
  line: (parts: readonly Inline[]) => string,
  source: (block: MarkupBlock & { kind: "code-block" }) => string,
): string {
  const renderBlock = (block: MarkupBlock): string => {
    switch (block.kind) {
      case "paragraph":
        return line(block.parts);
      case "list":
        return block.items.map((item) => `- ${line(item)}`).join("\n");
      case "code-block":
        return source(block);
      case "divider":
        return "---";
    }
  };
  return markup.map(renderBlock).filter(Boolean).join("\n\n");
}

function inlineMarkdown(part: Inline, uriOf: ((target: Location) => string) | undefined): string {
  if (typeof part === "string") return escapeText(part);
  // Markdown has no empty code span.
  if (part.kind === "code") return inBackticks(onOneLine(part.text) || "  ");
  const text = escapeText(part.text);
  if (part.kind !== "link") return text.trim() && `**${text.trim()}**`;
  return uriOf ? `[${text}](${uriOf(part.target).replace(/[()\s<>\\]/g, percentEncode)})` : text;
}

/**
 * Escapes only what could start markup, bare web and mail addresses included, because some editors show the backslashes.
 * An underscore between two letters starts nothing.
 */
function escapeText(text: string): string {
  return onOneLine(text).replace(
    /[\\`*[\]<>&|~@$]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|:(?=\/\/)|(?<=www)\.|!$/giu,
    "\\$&",
  );
}

function escapeBlockStart(line: string): string {
  return line.trimStart().replace(/^(\d+(?=[.)](?:\s|$))|(?=[-+#=]))/, "$1\\");
}

/** A line break could end the paragraph, and with it a code span or a link. */
function onOneLine(text: string): string {
  return text.replace(/[\r\n\u2028\u2029]+/g, " ");
}

function percentEncode(character: string): string {
  return [...new TextEncoder().encode(character)].map((byte) => `%${byte.toString(16).padStart(2, "0")}`).join("");
}
