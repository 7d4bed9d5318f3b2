import { type List, peekItem } from "../values/list";
import { keysOf, type MapValue, valueOfKey } from "../values/map";
import { fieldsOf } from "../values/record";
import { type Bytes, joined } from "../values/text";
import type { TypedValue, Value, Variant } from "../values/value";
import { type Layout, layoutOf } from "./layout";

/** One way to write values as text. */
interface Notation {
  readonly separator: string;
  /** A value without parts. The text need not be right past `maxLength`. */
  simple(value: Value, kind: Layout["kind"], maxLength: number): string;
  /** What stands before and after the parts of a compound value. The tag is its variant's, or 0. */
  brackets(layout: Layout, tag: number): readonly [string, string];
  /** What stands before a record's field. */
  fieldLabel(layout: Layout, index: number): string;
  /** What stands before a Map's value. */
  keyLabel(key: Bytes): string;
}

/** All that a notation writes for a compound type, whatever the value. */
interface Wording {
  readonly brackets: readonly (readonly [string, string])[];
  /** With the separator before each but the first. */
  readonly fieldLabels: readonly string[];
}

/** A compound value of which `next` parts are written. */
interface Open {
  readonly layout: Layout;
  readonly value: Value;
  readonly fields: readonly Value[] | undefined;
  readonly keys: List | undefined;
  readonly fieldLabels: readonly string[];
  readonly count: number;
  readonly close: string;
  next: number;
}

const PIECE_LENGTH = 1 << 14;

export class ValueWriter {
  private readonly wordings = new WeakMap<Layout, Wording>();

  constructor(private readonly notation: Notation) {}

  /** Stops as soon as the text is longer than `maxLength`: a value that shares its parts can be endless on paper. */
  write(root: TypedValue, maxLength: number): string {
    const { notation } = this;
    const stack: Open[] = [];
    let text = "";
    let piece = this.start(root.value, layoutOf(root.type), stack, maxLength);
    while (stack.length > 0 && text.length + piece.length <= maxLength) {
      const top = stack[stack.length - 1] as Open;
      const { layout } = top;
      const index = top.next++;
      if (index === top.count) {
        piece += top.close;
        stack.pop();
      } else if (top.fields) {
        piece += top.fieldLabels[index];
        piece += this.start(top.fields[index] as Value, layout.parts[index] as Layout, stack, maxLength);
      } else if (top.keys) {
        const key = peekItem(top.keys, index) as Bytes;
        const value = valueOfKey(top.value as MapValue, key) as Value;
        piece += (index > 0 ? notation.separator : "") + notation.keyLabel(key);
        piece += this.start(value, layout.parts[0] as Layout, stack, maxLength);
      } else if (layout.kind === "list") {
        if (index > 0) piece += notation.separator;
        piece += this.start(peekItem(top.value as List, index), layout.parts[0] as Layout, stack, maxLength);
      } else {
        const { tag, payload } = top.value as Variant;
        piece += this.start(payload, layout.parts[tag] as Layout, stack, maxLength);
      }
      if (piece.length < PIECE_LENGTH) continue;
      text += joined(piece);
      piece = "";
    }
    return text + piece;
  }

  /** Gives a simple value whole, and of a compound one its opening bracket. */
  private start(value: Value, layout: Layout, stack: Open[], maxLength: number): string {
    const { kind } = layout;
    if (!layout.isCompound) return this.notation.simple(value, kind, maxLength);
    const { brackets, fieldLabels } = this.wordingOf(layout);
    const fields = kind === "record" ? fieldsOf(value, layout.parts.length) : undefined;
    const keys = kind === "map" ? keysOf(value as MapValue) : undefined;
    let tag = 0;
    let count: number;
    if (fields) count = fields.length;
    else if (keys) count = keys.length;
    else if (kind === "list") count = (value as List).length;
    else {
      tag = (value as Variant).tag;
      count = layout.parts[tag] ? 1 : 0;
    }
    const pair = brackets[tag] as readonly [string, string];
    if (count === 0) return pair[0] + pair[1];
    stack.push({ layout, value, fields, keys, fieldLabels, count, close: pair[1], next: 0 });
    return pair[0];
  }

  private wordingOf(layout: Layout): Wording {
    let wording = this.wordings.get(layout);
    if (wording) return wording;
    const { notation } = this;
    const positions = [...layout.parts.keys()];
    const isRecord = layout.kind === "record";
    const label = (index: number): string => (index > 0 ? notation.separator : "") + notation.fieldLabel(layout, index);
    wording = {
      brackets: (isRecord ? [0] : positions).map((tag) => notation.brackets(layout, tag)),
      fieldLabels: isRecord ? positions.map(label) : [],
    };
    this.wordings.set(layout, wording);
    return wording;
  }
}
