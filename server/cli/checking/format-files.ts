import { format } from "../../../grammar/format/format";
import { MAX_FILE_BYTES } from "../../../grammar/notation";
import { parse } from "../../../grammar/parse";
import { SOURCE_EXTENSION } from "../../project/file-names";
import { whyUnreadable } from "../../project/file-system";
import { isPublished } from "../../project/packages/registry";
import { counted } from "../../project/wording";
import { CommandError, EXIT } from "../exit";
import { filesAt, openProject, toPaths } from "../open-project";
import { displayPath, printable, printError, printLines } from "../terminal";
import { printLeft, save, whyLeft } from "./save";

export async function formatFiles(written: string[], flags: { readonly check?: boolean }): Promise<void> {
  const paths = toPaths(written);
  const { project, checker } = openProject(paths);
  const other = paths.find((path) => project.files.kindOf(path) === "file" && !path.endsWith(SOURCE_EXTENSION));
  if (other) throw new CommandError(`\`${displayPath(other)}\` is not an .ax file, and only those are formatted.`);
  const files = filesAt(project, paths).filter(
    (file) => file.endsWith(SOURCE_EXTENSION) && (!isPublished(file) || paths.includes(file)),
  );
  let status: number = EXIT.fine;
  let changed = 0;
  for (const file of files) {
    const content = project.content(file);
    const formatted = content.kind === "text" ? format(parse(content.text)) : undefined;
    if (content.kind !== "text") {
      printError(`\`${displayPath(file)}\` ${whyUnreadable(content)}.`);
      status = EXIT.usage;
    } else if (formatted === undefined) {
      const causes = checker.findingsIn(file).filter(({ rule }) => rule === "syntax" || rule === "limit-exceeded");
      (await import("../print-findings")).printFindings(project, causes, process.stderr);
      const cause = causes.length > 0 ? "it does not parse" : `its layout would pass ${MAX_FILE_BYTES / 2 ** 20} MiB`;
      printError(`\`${displayPath(file)}\` is left as it is, since ${cause}.`);
      status ||= EXIT.failed;
    } else if (formatted !== content.text) {
      const reason = whyLeft(project, paths, file);
      if (reason) {
        printLeft(file, reason);
        continue;
      }
      if (flags.check) status ||= EXIT.failed;
      else if (!(await save(file, formatted))) {
        status = EXIT.usage;
        continue;
      }
      changed++;
      printLines([printable(`${flags.check ? "Not formatted:" : "Formatted"} ${displayPath(file)}`)]);
    }
  }
  printLines([`${changed} of ${counted(files.length, "file")} ${flags.check ? "would change" : "changed"}.`]);
  process.exitCode = status;
}
