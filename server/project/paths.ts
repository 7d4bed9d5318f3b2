import type { FileId } from "../language/location";

// A FileId starts with `/`, or on Windows with `c:/` (the letter in lower case) or `//server/share/`.
const ROOT = /^(?:[A-Za-z]:\/|\/\/[^/]+\/[^/]+\/?|\/)/;

/** Nearly every path is normal already, as it has no empty part and none that starts with a dot. */
const MAY_BE_ABNORMAL = /^[^/]|\/[./]|\/$|^$/;

/** Normalises an absolute path that has `/` between its parts. */
export function fileId(path: string): FileId {
  if (!MAY_BE_ABNORMAL.test(path)) return path as FileId;
  const written = ROOT.exec(path)?.[0] ?? "";
  const root = written[1] === ":" ? written.toLowerCase() : written.replace(/\/?$/, "/");
  const parts: string[] = [];
  for (const part of path.slice(written.length).split("/")) {
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return (root + parts.join("/")) as FileId;
}

/** Where a path that a user wrote, relative or absolute, leads from a folder. */
export function resolvePath(folder: FileId, written: string): FileId {
  const root = rootOfPath(folder);
  if (root === "/") return fileId(written.startsWith("/") ? written.replace(/^\/+/, "/") : childOf(folder, written));
  const path = written.replaceAll("\\", "/");
  const writtenRoot = rootOfPath(path);
  return fileId(writtenRoot === "" ? childOf(folder, path) : writtenRoot === "/" ? root + path : path);
}

/** For names that are known to be plain: no `.`, `..` or root. */
export function childOf(folder: FileId, name: string): FileId {
  return (folder.endsWith("/") ? folder + name : `${folder}/${name}`) as FileId;
}

/** The folder of a root is that root. */
export function folderOf(path: FileId): FileId {
  return path.slice(0, Math.max(path.lastIndexOf("/"), rootOfPath(path).length)) as FileId;
}

export function nameOf(path: FileId): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The folder itself, then each one above it. */
export function foldersUpFrom(folder: FileId): FileId[] {
  const folders = [folder];
  for (let above = folderOf(folder); above !== folders.at(-1); above = folderOf(above)) folders.push(above);
  return folders;
}

/** Whether the path is the folder or lies below it. */
export function isInside(path: FileId, folder: FileId): boolean {
  return (
    path.startsWith(folder) && (path.length === folder.length || folder.endsWith("/") || path[folder.length] === "/")
  );
}

/** The way from a folder to a path: `.` for the folder itself, the whole path if it is on another drive. */
export function relativePath(folder: FileId, path: FileId): string {
  const above = foldersUpFrom(folder);
  const steps = above.findIndex((candidate) => isInside(path, candidate));
  if (steps < 0) return path;
  const rest = path.slice((above[steps] as FileId).length).replace(/^\//, "");
  return ("../".repeat(steps) + rest).replace(/\/$/, "") || ".";
}

export function isAbsolutePath(written: string): boolean {
  return ROOT.test(written.replaceAll("\\", "/"));
}

function rootOfPath(path: string): string {
  return path[0] === "/" && path[1] !== "/" ? "/" : (ROOT.exec(path)?.[0] ?? "");
}
