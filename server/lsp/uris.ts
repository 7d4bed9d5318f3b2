import { resolve, sep } from "node:path";
import { URI } from "vscode-uri";
import { type FileId, type Host, isInside, nameOf, relativePath, resolvePath, VIRTUAL_FOLDER } from "../engine";
import { toNativePath } from "../host";

export interface Uris {
  fileOf(uri: string): FileId;
  /** In the client's own spelling, as far as it has shown one for the file or for a folder above it. */
  uriOf(file: FileId): string;
  /** Keeps the client's spelling of an open document or a workspace folder. */
  remember(uri: string, languageId?: string): FileId;
  forget(file: FileId): void;
  /** Where one of these is a link, some editors open its files by their real paths. Those become other spellings. */
  setFolders(folders: readonly FileId[]): void;
}

export function createUris(host: Host): Uris {
  const spellings = new Map<FileId, string>();
  const files = new Map<string, FileId>();
  /** Each pass over the workspace asks for every file that has findings. Any change of a spelling clears it. */
  const spelled = new Map<FileId, string>();
  let folders: readonly { readonly given: FileId; readonly real: FileId }[] = [];

  function throughFolder(file: FileId): FileId {
    if (folders.some(({ given }) => isInside(file, given))) return file;
    const folder = folders.find(({ real }) => isInside(file, real));
    return folder ? resolvePath(folder.given, relativePath(folder.real, file)) : file;
  }

  function uriOf(file: FileId): string {
    let uri = spelled.get(file);
    if (uri === undefined) {
      uri = spell(file);
      spelled.set(file, uri);
    }
    return uri;
  }

  function spell(file: FileId): string {
    for (let end = file.length; end > 0; end = file.lastIndexOf("/", end - 1)) {
      const spelling = spellings.get(file.slice(0, end) as FileId);
      if (spelling === undefined) continue;
      if (end === file.length) return spelling;
      return spelling.replace(/\/$/, "") + file.slice(end).split("/").map(encodeURIComponent).join("/");
    }
    return URI.file(toNativePath(file)).toString();
  }

  return {
    fileOf: (uri) => files.get(uri) ?? throughFolder(identify(host, uri)),
    uriOf,
    remember(uri, languageId) {
      const file = throughFolder(identify(host, uri, languageId));
      spellings.set(file, uri);
      spelled.clear();
      files.set(uri, file);
      return file;
    },
    setFolders(all) {
      folders = all.map((given) => ({ given, real: host.files.realPath(given) }));
    },
    forget(file) {
      files.delete(uriOf(file));
      spellings.delete(file);
      spelled.clear();
    },
  };
}

/** Other schemes show copies, such as an old revision, without their libraries: findings there would be false. */
export function isEditable(uri: string): boolean {
  return /^(file|untitled):/i.test(uri);
}

function identify(host: Host, uri: string, languageId?: string): FileId {
  const parsed = URI.parse(uri);
  // `fsPath` decodes escapes and lowers the drive letter, so that every spelling gives one file.
  if (parsed.scheme.toLowerCase() === "file") {
    const local = parsed.authority === "localhost" ? parsed.with({ authority: "" }) : parsed;
    return host.resolve(resolve(sep, local.fsPath));
  }
  const name = nameOf(`/${parsed.path}` as FileId);
  const ending = /\.(ax|json)$/.test(name) ? "" : languageId?.startsWith("json") ? ".json" : ".ax";
  return `${VIRTUAL_FOLDER}/${encodeURIComponent(uri)}/${name}${ending}` as FileId;
}
