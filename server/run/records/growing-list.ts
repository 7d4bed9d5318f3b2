import { ftruncateSync } from "node:fs";
import { writeAt } from "./bytes";

export interface GrowingList {
  /** Takes the JSON of each item. If it throws, the file is as it was. */
  append(items: readonly string[]): void;
  /** Takes back the last `append`. */
  retract(): void;
}

interface Frame {
  /** Up to and including the list's `[`. */
  readonly opening: string;
  readonly indent: string;
  readonly closing: string;
}

/** A file that is whole JSON after every item, so that a kill or a full disk loses nothing that was written. */
export function growingList(descriptor: number, { opening, indent, closing }: Frame): GrowingList {
  let end = opening.length;
  let previousEnd = end;
  const closeAtEnd = (): void => {
    ftruncateSync(descriptor, end + closing.length);
    writeAt(descriptor, closing, end);
  };
  writeAt(descriptor, opening, 0);
  closeAtEnd();
  return {
    append(items) {
      if (items.length === 0) return;
      const added = `${end > opening.length ? "," : ""}\n${indent}${items.join(`,\n${indent}`)}`;
      try {
        writeAt(descriptor, added + closing, end);
      } catch (error) {
        closeAtEnd();
        throw error;
      }
      previousEnd = end;
      end += Buffer.byteLength(added);
    },
    retract() {
      end = previousEnd;
      closeAtEnd();
    },
  };
}
