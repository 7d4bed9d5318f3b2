import { decodeText } from "../host/decode-text";
import type { FileId } from "../language/location";
import { createProject } from "../project/create-project";
import type { FileSystem } from "../project/file-system";
import { childOf, fileId, nameOf } from "../project/paths";
import type { Project } from "../project/project";

const FOLDER = fileId("/given");

export const GIVEN_SOURCE: FileId = childOf(FOLDER, "source.ax");
export const GIVEN_POLICY: FileId = childOf(FOLDER, "policy.json");

/** A project of nothing but the texts of one request. No file on the disk can sway its answers. */
export function givenProject(texts: ReadonlyMap<FileId, string>, policy?: string): Project {
  const files: FileSystem = {
    read(file) {
      const text = texts.get(file);
      return text === undefined ? { kind: "missing" } : decodeText(Buffer.from(text));
    },
    list: (folder) =>
      folder === FOLDER ? [...texts.keys()].map((file) => ({ name: nameOf(file), kind: "file" })) : [],
    kindOf: (path) => (texts.has(path) ? "file" : path === FOLDER ? "folder" : undefined),
    realPath: (path) => path,
  };
  return createProject(files, { folders: [FOLDER], named: [...texts.keys()], policy });
}
