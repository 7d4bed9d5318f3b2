import { didYouMean } from "../../../grammar/explanation";
import type { FileId } from "../../language/location";
import { closestName } from "../../language/suggest";
import type { JsonName } from "../../project/json/document";
import { changeName } from "../../project/json/edits";
import { folderOf, nameOf } from "../../project/paths";
import type { Project } from "../../project/project";
import type { Fix } from "../finding";
import type { Report } from "../rule";

interface WantedFile {
  /** As in "The source". */
  readonly subject: string;
  readonly written: JsonName;
  readonly file: FileId;
  /** The text of a new file, where making one is a way out. */
  readonly template?: string;
}

/** Comparing each missing name with each file of a huge folder would be quadratic. */
const MAX_NEIGHBOURS_COMPARED = 500;

/** A report at the path, if no file is there. */
export function reportMissingFile(project: Project, { subject, written, file, template }: WantedFile): Report[] {
  const kind = project.files.kindOf(file);
  if (kind === "file") return [];
  const { location, text } = written;
  if (kind === "folder")
    return [{ severity: "error", location, fact: `${subject} \`${text}\` is a folder.`, wayOut: "Name a file." }];
  const backslash = reportBackslash(subject, written);
  if (backslash) return [backslash];
  const meant = likelyMeant(project, text, file);
  const fixes: Fix[] = [];
  if (meant) fixes.push({ ...changeName(written, meant), kind: "choice" });
  if (template !== undefined) {
    fixes.push({
      title: `Create \`${nameOf(file)}\``,
      kind: "choice",
      edits: [],
      newFiles: [{ file, text: template }],
    });
  }
  const wayOut = didYouMean(meant) ?? "Create it, or correct the name.";
  return [{ severity: "error", location, fact: `${subject} \`${text}\` does not exist.`, wayOut, fixes: () => fixes }];
}

/** For a path that leads nowhere. In JSON, a lone `\` before `b`, `f`, `n`, `r` or `t` turns into a control character. */
export function reportBackslash(subject: string, written: JsonName): Report | undefined {
  if (!/[\\\b\f\n\r\t]/.test(written.text)) return undefined;
  const asTyped = written.text.replace(/[\b\f\n\r\t]/g, (control) => JSON.stringify(control).slice(1, -1));
  const meant = asTyped.replaceAll("\\", "/");
  return {
    severity: "error",
    location: written.location,
    fact: `${subject} \`${asTyped}\` has a \`\\\`, which separates folders only on Windows.`,
    wayOut: `Write \`${meant}\`.`,
    fixes: () => [{ ...changeName(written, meant), kind: "choice" }],
  };
}

/** Extensions are left out of the comparison, or `a.ax` would be near to every short name. */
function likelyMeant(project: Project, written: string, file: FileId): string | undefined {
  const neighbours = project.files.list(folderOf(file));
  if (neighbours.length > MAX_NEIGHBOURS_COMPARED) return undefined;
  const extension = /\.[^./]+$/.exec(nameOf(file))?.[0] ?? "";
  const stemOf = (name: string): string => name.slice(0, name.length - extension.length);
  const stem = stemOf(nameOf(file));
  const stems = neighbours.flatMap(({ name, kind }) =>
    kind === "file" && name.endsWith(extension) ? stemOf(name) : [],
  );
  const meant = stems.find((each) => each.startsWith(`${stem}.`)) ?? closestName(stem, stems);
  const at = written.lastIndexOf(
    stem,
    written.endsWith(nameOf(file)) ? written.length - nameOf(file).length : undefined,
  );
  return meant && at >= 0 ? written.slice(0, at) + meant + written.slice(at + stem.length) : undefined;
}
