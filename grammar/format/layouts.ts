import { builders, printer, utils } from "prettier/doc";
import type { Chain, Expression } from "../ast";
import type { Doc, TokenStream } from "./token-stream";

const { breakParent, conditionalGroup, fill, group, hardline, ifBreak, indent, indentIfBreak, line, softline } =
  builders;

interface ListStyle {
  /** Spaces inside the brackets, as in `P { x: 1 }`. */
  readonly isPadded?: boolean;
  /** A last comma when wrapped. Only for lists in which the reference accepts one. */
  readonly endsInComma?: boolean;
  /** As many elements as fit on each line. */
  readonly isFilled?: boolean;
  /** A map's first key is read as a statement, so where it spans lines it must begin one. */
  readonly isMap?: boolean;
}

interface Element {
  readonly gap: Doc;
  /** The gap when all stays on one line. */
  readonly space: string;
  readonly content: Doc;
}

/** Braces that always span lines, with one member on each. */
export function lines<T>(tokens: TokenStream, members: readonly T[], print: (member: T) => Doc): Doc {
  const opener = tokens.take();
  const body = members.map((member, index) => [
    tokens.lineBreak(index === 0 ? "not-first" : "anywhere"),
    print(member),
  ]);
  const comments = tokens.comments(members.length === 0 ? "not-first" : "anywhere");
  return group([opener, indent([body, comments]), hardline, tokens.take()]);
}

/** Brackets around elements: on one line if they fit, else each on its own. */
export function list<T>(tokens: TokenStream, items: readonly T[], print: (item: T) => Doc, style: ListStyle = {}): Doc {
  const opener = tokens.take();
  const { wrapped, hugged } = listContents(tokens, items, print, style);
  return [opener, huggedIfItFits(hugged, wrapped)];
}

/** What follows a list's opener, in no group of its own. */
export function listContents<T>(
  tokens: TokenStream,
  items: readonly T[],
  print: (item: T) => Doc,
  style: ListStyle,
): { wrapped: Doc; hugged: Doc | undefined } {
  const padding = style.isPadded && items.length > 0 ? " " : "";
  const elements = items.map((item, index): Element => {
    const space = index === 0 ? padding : " ";
    const keepsLine = index > 0 && (tokens.atComment || tokens.atBlankLine);
    const gap = keepsLine ? tokens.lineBreak("anywhere") : gapBeforeElement(tokens, space, style);
    return { gap, space, content: followedBy(print(item), index < items.length - 1 ? "," : "") };
  });
  const comments = tokens.comments("none");
  const closer = tokens.take();
  if (items.length === 0) {
    return { wrapped: comments.length > 0 ? [indent(comments), hardline, closer] : closer, hugged: undefined };
  }
  const rest = elements.flatMap(({ gap, content }) => [gap, content]);
  const firstGap = rest.shift() ?? "";
  const body = [firstGap, style.isFilled ? fill(rest) : rest];
  const hugged = comments.length === 0 && !style.isMap ? hug(elements) : undefined;
  return {
    wrapped: [indent([body, style.endsInComma ? ifBreak(",") : "", comments]), padding ? line : softline, closer],
    hugged: hugged && [hugged, padding, closer],
  };
}

/** Brackets that never wrap, as around the arguments of a type. */
export function tightList<T>(tokens: TokenStream, items: readonly T[], print: (item: T) => Doc): Doc {
  const opener = tokens.take();
  const elements = items.map((item, index) => (index === 0 ? print(item) : [",", spaced(tokens, () => print(item))]));
  return [opener, elements, tokens.take()];
}

/**
 * Operands with an operator before each but the first. A wrapped line is indented deeper than its statement, so a `-` at
 * its start continues the expression, here as on the reference.
 */
export function operatorChain(
  tokens: TokenStream,
  { first: head, links }: Chain,
  print: (operand: Expression) => Doc,
): Doc {
  const first = print(head);
  const elements: Element[] = [];
  // No callbacks here: several chains nest in one level, so their frames count most towards the stack.
  for (const { operand } of links) {
    const gap = tokens.gap(line);
    const operator = tokens.take();
    const value = tokens.atComment ? indent([tokens.gap(" "), print(operand)]) : [" ", print(operand)];
    elements.push({ gap, space: " ", content: [operator, value] });
  }
  const wrapped = [first, indent(elements.map(({ gap, content }) => [gap, content]))];
  return huggedIfItFits(hug([{ gap: "", space: "", content: first }, ...elements]), wrapped);
}

/** After a space, or, below a comment, indented as a whole. */
export function spaced(tokens: TokenStream, print: () => Doc): Doc {
  return tokens.atComment ? indent([tokens.gap(" "), print()]) : [" ", print()];
}

/** One string where that will do, since a list may have millions of elements. */
function followedBy(doc: Doc, text: string): Doc {
  return typeof doc === "string" ? doc + text : [doc, text];
}

function gapBeforeElement(tokens: TokenStream, space: string, style: ListStyle): Doc {
  // The reference takes any line that starts with these letters for an import, so wrapping must not make one.
  const staysInLine = !style.isMap && tokens.next?.text.startsWith("import") && !tokens.atLineStart;
  return tokens.gap(staysInLine ? space : space ? line : softline);
}

/**
 * An element that spans lines, as a `match` does, begins on the line of those before it. Each later one follows its
 * closing brace, if there is room.
 */
function hug(elements: readonly Element[]): Doc | undefined {
  const firstToBreak = elements.findIndex(({ content }) => utils.willBreak(content));
  if (firstToBreak < 0 || elements.some(({ gap }) => utils.willBreak(gap))) return undefined;
  const inLine = ({ space, content }: Element): Doc => [space, content];
  const head = elements.slice(0, firstToBreak + 1).map(inLine);
  const rest = elements.slice(firstToBreak + 1);
  if (rest.length === 0) return head;
  // Elements that span lines wrap themselves. Measuring them too would cost their size again at each level of nesting.
  if (hasLongLine(rest.map((each) => (utils.willBreak(each.content) ? hardline : inLine(each))))) return undefined;
  // The indentation is not known yet, and may still push an element past the margin.
  const tail = rest.map(({ gap, content }) => {
    const id = Symbol("gap");
    return [group(indent(gap), { id }), indentIfBreak(content, { groupId: id })];
  });
  return [head, group(tail, { shouldBreak: true })];
}

/** A conditional group does not pass its line breaks on to the groups around it, hence the `breakParent`. */
function huggedIfItFits(hugged: Doc | undefined, wrapped: Doc): Doc {
  return hugged ? [conditionalGroup([hugged, group(wrapped)]), breakParent] : group(wrapped);
}

const WIDTH = 100;

export function render(doc: Doc, printWidth = WIDTH): string {
  return printer.printDocToString(doc, { printWidth, tabWidth: 4, useTabs: false }).formatted;
}

/** Whether it needs wrapping even without any indentation. */
function hasLongLine(doc: Doc): boolean {
  const lines = render(doc, Number.POSITIVE_INFINITY).split("\n");
  return lines.some((line) => line.length > WIDTH);
}
