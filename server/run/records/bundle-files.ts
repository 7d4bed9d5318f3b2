import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { systemReason } from "../../host/system-error";
import { UsageProblem } from "../../project/usage-problem";

/** A file that holds room during a run and is freed for the bundle, so that a run that fills the disk is still sealed. */
export const RESERVE_NAME = "reserved-space";

/** The regular files of a bundle, by their names in a manifest. Reading throws a message for the user. */
export interface BundleFiles {
  readonly names: ReadonlySet<string>;
  bytes(name: string): Buffer;
  json(name: string): unknown;
}

/** Only what the folder's listing shows is read, so a name in a manifest can lead nowhere else. */
export function readBundleFiles(folder: string): BundleFiles {
  const names = new Set<string>();
  const folders = [""];
  try {
    for (const inner of folders) {
      for (const entry of readdirSync(join(folder, inner), { withFileTypes: true })) {
        if (entry.isDirectory()) folders.push(`${inner}${entry.name}/`);
        else if (entry.isFile()) names.add(inner + entry.name);
      }
    }
  } catch (error) {
    throw new UsageProblem(`Cannot read the bundle \`${folder}\`: ${systemReason(error)}.`);
  }
  const read = <Content>(name: string, convert: (bytes: Buffer) => Content): Content => {
    if (!names.has(name)) throw new Error(`\`${name}\` is missing`);
    try {
      return convert(readFileSync(join(folder, name)));
    } catch (error) {
      throw new Error(`\`${name}\` cannot be read: ${systemReason(error)}`);
    }
  };
  return {
    names,
    bytes: (name) => read(name, (bytes) => bytes),
    json: (name) => read(name, (bytes) => JSON.parse(new TextDecoder().decode(bytes))),
  };
}

/** A step's id is any text, and must not lead out of the folder. */
export function calibrationName(step: string): string {
  return `confidence/${step.replace(/[\p{Cc}/\\:*?"<>|%]/gu, (character) => `%${character.charCodeAt(0).toString(16)}`)}.calibration.json`;
}

/** Undefined for a file that is missing or is not JSON. */
export function jsonIn(files: BundleFiles, name: string): unknown {
  try {
    return files.json(name);
  } catch {
    return undefined;
  }
}
