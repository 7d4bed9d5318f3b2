// The command `new`.
import { UsageProblem } from "../engine/index";
import { editorHost } from "../host/index";
import { scaffoldFiles } from "../protocol/scaffold";
import { printable, printLines } from "./terminal";

export async function newWorkflow(path: string): Promise<void> {
  const host = editorHost();
  const folder = host.resolve(path);
  const files = Object.entries(scaffoldFiles(folder.slice(folder.lastIndexOf("/") + 1))).map(([name, text]) => ({
    name,
    text,
    file: host.resolve(`${folder}/${name}`),
  }));
  const taken = files.find(({ file }) => host.files.kindOf(file) !== undefined);
  if (taken)
    throw new UsageProblem(`\`${path}\` has a ${taken.name} already, so nothing was written. Choose another folder.`);
  for (const { name, file, text } of files) {
    await host.createFile(file, text).catch((error: Error) => {
      throw new UsageProblem(`${name} cannot be written in ${path}: ${error.message}.`);
    });
  }
  printLines(
    [
      `Created in ${path}:`,
      ...files.map(({ name }) => `  ${name}`),
      "",
      "In that folder, try:",
      "  boruna check",
      "  boruna workflow run",
      "  boruna test",
    ].map(printable),
  );
}
