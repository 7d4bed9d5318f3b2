import { format } from "../../grammar/format/format";
import { MAX_FILE_BYTES } from "../../grammar/notation";
import { parse } from "../../grammar/parse";
import type { FileId } from "../language/location";
import { isPublished, isRewritable, SOURCE_EXTENSION } from "../project/file-names";
import { whyUnreadable } from "../project/file-system";
import type { TextEdit } from "../project/text-edit";
import { UsageProblem } from "../project/usage-problem";
import type { LineEdit } from "../protocol/diagnostics";
import { lineEdits } from "../rules/diagnostics-json";
import type { Finding } from "../rules/finding";
import { fixAll } from "../rules/fix-all";
import { openedFiles, type Workspace } from "./workspace";

/** The methods write only inside the opened paths, and go on to the other files when one cannot be written. */
export interface Rewriting {
  /** Applies and saves every safe fix. It never widens a step's list or a policy. */
  fix(): Promise<Rewrite[]>;
  /** What `fix` would change, as one edit for each file. It writes nothing. */
  safeEdits(): LineEdit[];
  /** Formats the `.ax` files. With `save: false` it only tells which would change. */
  format(options?: { readonly save?: boolean }): Promise<{ files: readonly FileId[]; rewrites: Rewrite[] }>;
}

/** What became of one file that was not right as it stood. Each message is a whole sentence that names the file. */
export type Rewrite = { readonly file: FileId } & (
  | { readonly kind: "changed"; readonly fixes: readonly string[] }
  /** A link leads to it, and it is not ours to change. */
  | { readonly kind: "left"; readonly message: string }
  /** It has no layout, because of these findings or its size. */
  | { readonly kind: "broken"; readonly message: string; readonly causes: readonly Finding[] }
  /** It cannot be read or written. */
  | { readonly kind: "failed"; readonly message: string }
);

export function createRewriting(workspace: Workspace): Rewriting {
  const { host, project, checker, paths, nameFile } = workspace;

  /** A search follows links, which may lead to files that nobody asked to change. */
  function leave(file: FileId): Rewrite | undefined {
    const real = project.files.realPath(file);
    if (real === file || paths.includes(file)) return undefined;
    const isOurs = isRewritable(project.files, file, paths);
    const target = isPublished(real) ? "to a published package" : "outside the paths given";
    const message = `Left ${nameFile(file)} as it is, since it leads ${target}.`;
    return isOurs ? undefined : { file, kind: "left", message };
  }

  async function write(file: FileId, text: string, fixes: readonly string[]): Promise<Rewrite> {
    try {
      await host.writeText(file, text);
    } catch (error) {
      return { file, kind: "failed", message: (error as Error).message };
    }
    project.changed(file);
    return { file, kind: "changed", fixes };
  }

  async function formatFile(file: FileId, save: boolean): Promise<Rewrite | undefined> {
    const content = project.content(file);
    const name = `\`${nameFile(file)}\``;
    if (content.kind !== "text") return { file, kind: "failed", message: `${name} ${whyUnreadable(content)}.` };
    const formatted = format(parse(content.text));
    if (formatted === content.text) return undefined;
    if (formatted !== undefined) {
      return leave(file) ?? (save ? write(file, formatted, []) : { file, kind: "changed", fixes: [] });
    }
    const causes = checker.findingsIn(file).filter(({ rule }) => rule === "syntax" || rule === "limit-exceeded");
    const cause = causes.length > 0 ? "it does not parse" : `its layout would pass ${MAX_FILE_BYTES / 2 ** 20} MiB`;
    return { file, kind: "broken", message: `${name} is left as it is, since ${cause}.`, causes };
  }

  return {
    async fix() {
      const files = openedFiles(workspace).filter((file) => !isPublished(file));
      const rewrites = fixAll(project, files.filter(leave)).flatMap(({ file }) => leave(file) ?? []);
      const own = files.filter((file) => !leave(file));
      for (const { file, text, fixes } of fixAll(project, own)) rewrites.push(await write(file, text, fixes));
      return rewrites;
    },
    safeEdits() {
      const files = openedFiles(workspace).filter((file) => !isPublished(file) && !leave(file));
      const edits = fixAll(project, files).map(({ file, text }) => editBetween(file, project.text(file).text, text));
      return lineEdits(project, { edits }, nameFile);
    },
    async format({ save = true } = {}) {
      const other = paths.find((path) => project.files.kindOf(path) === "file" && !path.endsWith(SOURCE_EXTENSION));
      if (other) throw new UsageProblem(`\`${nameFile(other)}\` is not an .ax file, and only those are formatted.`);
      const files = openedFiles(workspace).filter(
        (file) => file.endsWith(SOURCE_EXTENSION) && (!isPublished(file) || paths.includes(file)),
      );
      const rewrites: Rewrite[] = [];
      for (const file of files) {
        const rewrite = await formatFile(file, save);
        if (rewrite) rewrites.push(rewrite);
      }
      return { files, rewrites };
    },
  };
}

/** From the first character that differs to the last. */
function editBetween(file: FileId, before: string, after: string): TextEdit {
  const shortest = Math.min(before.length, after.length);
  let [start, tail] = [0, 0];
  while (start < shortest && before[start] === after[start]) start++;
  while (start + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { file, start, end: before.length - tail, text: after.slice(start, after.length - tail) };
}
