import type { Statement } from "../../../grammar/ast";
import { walk } from "../../../grammar/walk";
import { type FileId, inFile, type Location } from "../../language/location";
import type { Project } from "../../project/project";
import { lineRange } from "../../project/source-text";
import type { FileCoverage } from "../../protocol/test-report";

/** How often each statement has run, over all tests. */
export class Coverage {
  /** By file, and by the offset at which the statement starts. */
  private readonly counts = new Map<FileId, Map<number, number>>();

  constructor(private readonly project: Project) {}

  add({ file, start, count }: Location & { readonly count: number }): void {
    const real = this.project.files.realPath(file);
    const counts = this.counts.get(real) ?? new Map<number, number>();
    this.counts.set(real, counts.set(start, (counts.get(start) ?? 0) + count));
  }

  /** The statements come from the tree, since a program holds only the functions that its test can reach. */
  of(file: FileId, name: string): FileCoverage {
    const { project } = this;
    const [module, text, counts] = [
      project.module(file),
      project.text(file),
      this.counts.get(project.files.realPath(file)),
    ];
    const spans = (module?.functions ?? []).flatMap(({ item }) => {
      const found: Statement[] = [];
      if (item.body) {
        walk(item.body, (node) => {
          if ("statements" in node) for (const statement of node.statements) found.push(statement);
          if ("arms" in node) for (const { body } of node.arms) found.push(body);
          return true;
        });
      }
      return found.flatMap((each) => (each.kind === "block" ? [] : inFile(each, module?.tree.offsetOf(item) ?? 0)));
    });
    const statements = spans
      .sort((left, right) => left.start - right.start)
      .map((span) => ({ ...lineRange(text, span), count: counts?.get(span.start) ?? 0 }));
    const uncovered = new Set(statements.flatMap(({ line, count }) => (count === 0 ? line : [])));
    return { file: name, uncovered: [...uncovered], statements };
  }
}
