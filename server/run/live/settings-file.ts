// What the files of `--providers` and `--services` share. Both name secrets, and hold none.
import type { Node } from "jsonc-parser";
import { messageOf } from "../../../grammar/explanation";
import { DISK, toFileId } from "../../host/disk";
import { whyUnreadable } from "../../project/file-system";
import { readDocument } from "../../project/json/read-document";
import type { Format } from "../../project/json/shape";
import { sourceText } from "../../project/source-text";
import { UsageProblem } from "../../project/usage-problem";

export type Environment = Readonly<Record<string, string | undefined>>;

export const VARIABLE_NAME = /^[A-Za-z_]\w*$/;

export interface SettingsFile {
  readonly root: Node | undefined;
  /** An error at that offset of the file. */
  invalid(offset: number, message: string): UsageProblem;
}

/** No message quotes a line of the file, in case a secret was written there. */
export function readSettingsFile(path: string, format: Format): SettingsFile {
  const file = toFileId(path);
  const content = DISK.read(file);
  if (content.kind !== "text") throw new UsageProblem(`The ${format.title} \`${path}\` ${whyUnreadable(content)}.`);
  const invalid = (offset: number, message: string): UsageProblem => {
    const { line, character } = sourceText(content.text).positionAt(offset);
    return new UsageProblem(`${path}:${line + 1}:${character + 1}: ${message}`);
  };
  const { root, problems } = readDocument({ file, text: content.text }, format);
  if (problems[0]) throw invalid(problems[0].location.start, messageOf(problems[0]));
  return { root, invalid };
}

/** A secret that was read from a file often ends in a line break. An empty one counts as not set. */
export function secretIn(environment: Environment, variable: string): string | undefined {
  return environment[variable]?.trim() || undefined;
}

/** Some keys are valid names, and one may have been written in place of its variable. Such a name is not shown. */
export function unsetVariable(variable: string, key: string): string {
  const isPlainName = !/[a-z]|\d{3}/.test(variable) || (variable.length < 20 && !/\d/.test(variable));
  return `the environment variable ${isPlainName ? `\`${variable}\`` : `that \`${key}\` names`}, which is not set`;
}
