import type { FileId } from "../language/location";
import type { Project } from "../project/project";
import { narrowEdit, type TextEdit } from "../project/text-edit";

export async function formattingEdits(project: Project, file: FileId): Promise<TextEdit[] | undefined> {
  // Loaded here, so that the layout library does not slow the start.
  const { format } = await import("../../grammar/format/format");
  const tree = project.roleOf(file) === "source" ? project.module(file)?.tree : undefined;
  const formatted = tree && format(tree);
  return tree && formatted !== undefined ? narrowEdit(file, tree.text, formatted) : undefined;
}
