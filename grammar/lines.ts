const TAB_WIDTH = 4;

/** Where the line begins, if only blanks stand between there and the offset. */
export function blankLineStart(text: string, offset: number): number | undefined {
  let start = offset;
  while (text[start - 1] === " " || text[start - 1] === "\t") start--;
  return start === 0 || text[start - 1] === "\n" ? start : undefined;
}

export function indentationFrom(text: string, lineStart: number): number {
  let width = 0;
  for (let offset = lineStart; text[offset] === " " || text[offset] === "\t"; offset++) {
    width += text[offset] === " " ? 1 : TAB_WIDTH - (width % TAB_WIDTH);
  }
  return width;
}

/** The index of the last of the ascending offsets that is not past the given one. */
export function indexAtOrBefore(offsets: readonly number[], offset: number): number {
  let low = 0;
  let high = offsets.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((offsets[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Where two versions of a text first differ, and the length of what they share at their ends after that. */
export function changeBetween(old: string, text: string): { changeStart: number; sharedTail: number } {
  const changeStart = sharedLength(old, text, (whole, from, to) => whole.slice(from, to));
  return { changeStart, sharedTail: sharedLength(old.slice(changeStart), text.slice(changeStart), sliceFromEnd) };
}

/** Compares ever smaller blocks, since comparing whole strings is far quicker than comparing their characters. */
function sharedLength(one: string, other: string, cut: (text: string, from: number, to: number) => string): number {
  const most = Math.min(one.length, other.length);
  let length = 0;
  for (let block = 1 << 14; block > 0; block >>= 1) {
    while (length + block <= most && cut(one, length, length + block) === cut(other, length, length + block)) {
      length += block;
    }
  }
  return length;
}

function sliceFromEnd(text: string, from: number, to: number): string {
  return text.slice(text.length - to, text.length - from);
}

/** The layout of one item's text. Few items need it, so it is measured on first use. */
export class Lines {
  private readonly starts: number[] = [];
  private readonly indentations: number[] = [];

  /** The text may begin in mid-line, so the indentation of its first line is given. */
  constructor(
    private readonly text: string,
    private readonly firstIndentation: number,
  ) {}

  startsLine(offset: number): boolean {
    return (blankLineStart(this.text, offset) ?? 0) > 0;
  }

  /** Of the line that holds the offset. */
  indentationAt(offset: number): number {
    if (this.starts.length === 0) this.measure();
    return this.indentations[indexAtOrBefore(this.starts, offset)] ?? 0;
  }

  /** Whether the offset starts a line that is indented no deeper than the line of `anchor`. */
  isOutdented(offset: number, anchor: number): boolean {
    return this.startsLine(offset) && this.indentationAt(offset) <= this.indentationAt(anchor);
  }

  private measure(): void {
    this.starts.push(0);
    this.indentations.push(this.firstIndentation);
    for (let end = this.text.indexOf("\n"); end >= 0; end = this.text.indexOf("\n", end + 1)) {
      this.starts.push(end + 1);
      this.indentations.push(indentationFrom(this.text, end + 1));
    }
  }
}
