import { printer } from "prettier/doc";
import type { Doc } from "./token-stream";

const WIDTH = 100;

export function render(doc: Doc, printWidth = WIDTH): string {
  return printer.printDocToString(doc, { printWidth, tabWidth: 4, useTabs: false }).formatted;
}

/** Whether it needs wrapping even without any indentation. */
export function hasLongLine(doc: Doc): boolean {
  const lines = render(doc, Number.POSITIVE_INFINITY).split("\n");
  return lines.some((line) => line.length > WIDTH);
}
