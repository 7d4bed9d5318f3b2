import type { Node } from "../../../../grammar/walk";
import type { CheckedFunction, Module, Referent } from "../../../language/module";
import type { Project } from "../../../project/project";
import type { Markup } from "../../markup";
import type { Shortlist } from "../../matching";
import type { Completion } from "../../results";
import { describe } from "../describe";
import type { PlacedItem } from "../names";

/** A completion before the text that it replaces is added. */
export type Candidate = Omit<Completion, "replaces">;

/** What every kind of candidate is made from. */
export interface CompletionRequest {
  readonly project: Project;
  readonly module: Module;
  /** The part of the word that lies before the cursor. */
  readonly typed: string;
  /** The next character on the line after the word, or `::`. Brackets that are already there are not inserted again. */
  readonly following: string;
  readonly shortlist: Shortlist;
}

/** A place in a function, checked as if a name stood at the cursor. */
export interface FunctionCursor extends PlacedItem<CheckedFunction> {
  /** The nodes around the cursor, from the function inward. */
  readonly path: readonly Node[];
  /** The cursor, as an offset in the item. */
  readonly cursor: number;
}

export function documentationOf(
  { project }: CompletionRequest,
  at: PlacedItem,
  referent: Referent,
  spelling?: string,
): () => Markup {
  return () => describe(project, referent, at, spelling);
}

/** The numbered placeholder of a snippet. */
export function placeholder(index: number, text: string): string {
  return `\${${index}:${text}}`;
}
