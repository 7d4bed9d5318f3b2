import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { toFileId } from "../../server/host/disk";
import { folderWith } from "../support/command";

/** A folder for one test, with the paths and ids of what is in it. Their way leads through a name that is not ASCII. */
export function folderOnDisk(texts = {}) {
  const folder = folderWith();
  const path = (name) => join(folder.path, "é", name);
  const write = (name, text) => folder.write(join("é", name), text);
  mkdirSync(path("."));
  for (const [name, text] of Object.entries(texts)) write(name, text);
  return { path, write, id: (name) => toFileId(path(name)) };
}
