import type { FileId } from "../language/location";
import { createProject } from "../project/create-project";
import type { FileSystem } from "../project/file-system";
import type { Project } from "../project/project";
import { applyEdits, type TextEdit } from "../project/text-edit";
import { createChecker } from "./checker";
import type { Finding, Fix } from "./finding";
import { RULES } from "./registry";

export interface FixedFile {
  readonly file: FileId;
  /** The whole new text. */
  readonly text: string;
  /** The titles of the fixes that made it. */
  readonly fixes: readonly string[];
}

/** A fix can uncover the next finding, one round for each import that a call chain crosses. */
const MAX_ROUNDS = 1000;

/** Applies every safe fix in the files, on a copy, until none is left. Only those files are ever changed. */
export function fixAll(original: Project, files: readonly FileId[]): FixedFile[] {
  const fixed = new Map<FileId, { text: string; fixes: string[] }>();
  const project = createProject(withTexts(original.files, fixed), original.options);
  const checker = createChecker(project);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const changed: FileId[] = [];
    for (const file of files) {
      const { text } = project.text(file);
      const claims = new Claims(text.length);
      const edits: TextEdit[] = [];
      const fixes = fixed.get(file)?.fixes ?? [];
      for (const fix of safeFixes(project, file, checker.findingsIn(file))) {
        if (!fix.edits.every((edit) => edit.file === file && claims.isFree(edit))) continue;
        for (const edit of fix.edits) {
          claims.take(edit);
          edits.push(edit);
        }
        fixes.push(fix.title);
      }
      if (edits.length === 0) continue;
      fixed.set(file, { text: applyEdits(text, edits), fixes });
      project.changed(file);
      changed.push(file);
    }
    if (changed.length === 0) break;
  }
  return [...fixed].map(([file, result]) => ({ file, ...result }));
}

function safeFixes(project: Project, file: FileId, findings: readonly Finding[]): Fix[] {
  const module = findings.length > 0 && project.roleOf(file) === "source" ? project.module(file) : undefined;
  return RULES.flatMap((rule) => {
    const own = findings.filter((finding) => finding.rule === rule.name);
    if (module && rule.fixTogether && own.length > 0) return rule.fixTogether(own, module, project) ?? [];
    return own.flatMap((finding) => finding.fixes?.().find(({ kind }) => kind === "safe") ?? []);
  });
}

/** The offsets that this round's edits touch, ends included, so that two insertions never meet at one place. */
class Claims {
  private taken: Uint8Array | undefined;

  constructor(private readonly length: number) {}

  isFree({ start, end }: TextEdit): boolean {
    return !this.taken?.subarray(start, end + 1).includes(1);
  }

  take({ start, end }: TextEdit): void {
    this.taken ??= new Uint8Array(this.length + 1);
    this.taken.fill(1, start, end + 1);
  }
}

function withTexts(files: FileSystem, texts: ReadonlyMap<FileId, { readonly text: string }>): FileSystem {
  return {
    list: (folder) => files.list(folder),
    kindOf: (path) => files.kindOf(path),
    realPath: (path) => files.realPath(path),
    read(file) {
      const content = files.read(file);
      const text = texts.get(file)?.text;
      return content.kind === "text" && text !== undefined ? { ...content, text } : content;
    },
  };
}
