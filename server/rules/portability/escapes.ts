import type { FunctionItem, Span } from "../../../grammar/ast";
import type { Module } from "../../language/module";
import { type Found, minor } from "./difference";
import { isSound } from "./flat-program";

const ESCAPE = {
  fact: 'The reference decodes no escapes: there `\\n` stays a backslash and an `n`, and `\\"` keeps its backslash.',
  cause: "That holds for every string in this file.",
};

/** Escapes are common, so a file gets one hint. An `intent` is never run. */
export function firstEscape({ functions }: Module): Found[] {
  for (const checked of functions) {
    const { item } = checked;
    if (item.extensions.length === 0) continue;
    const string = item.extensions.find(
      (extension) => extension.kind === "string-escape" && !isIntent(item, extension),
    );
    if (string && isSound(checked)) return [[item, minor(string, ESCAPE)]];
  }
  return [];
}

function isIntent({ clauses }: FunctionItem, string: Span): boolean {
  return clauses.some((clause) => clause.kind === "intent" && clause.text.start === string.start);
}
