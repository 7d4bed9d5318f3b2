import { MAX_FILE_BYTES } from "../../grammar/notation";
import { createProject } from "../../server/project/create-project";
import { fileId, folderOf, foldersUpFrom, isInside, nameOf, resolvePath } from "../../server/project/paths";
import { applyEdits } from "../../server/project/text-edit";

export const ROOT = fileId("/project");

/** The FileId of a path in a fixture. */
export const id = (path) => resolvePath(ROOT, path);

/**
 * A project over files in memory, given by their paths from the root. A text may start with a byte order mark, and an
 * object stands for its JSON. The options are the project's; `policy` and `named` may be paths from the root.
 */
export function fixture(texts = {}, options = {}) {
  const files = memoryFiles(texts);
  const project = createProject(files, {
    folders: [ROOT],
    ...options,
    policy: options.policy?.endsWith(".json") ? id(options.policy) : options.policy,
    named: options.named?.map(id),
  });
  const write = (path, text) => {
    files.write(id(path), text);
    project.changed(id(path));
  };
  const read = (path) => files.read(id(path)).text;
  return {
    project,
    files,
    id,
    /** The text without its byte order mark, or undefined. */
    read,
    /** Edits or creates a file. */
    write,
    /** Deletes a file or a whole folder. */
    remove(path) {
      files.remove(id(path));
      project.changed(id(path));
    },
    /** Moves a file or a whole folder. */
    rename(from, to) {
      for (const [file, text] of files.remove(id(from))) files.write(id(to) + file.slice(id(from).length), text);
      project.changed(id(from));
      project.changed(id(to));
    },
    /** Applies a fix, or anything else with `edits` and perhaps `newFiles`. */
    apply({ edits, newFiles = [] }) {
      for (const { file, text } of newFiles) write(file, text);
      for (const file of new Set(edits.map((edit) => edit.file))) {
        const own = edits.filter((edit) => edit.file === file);
        write(file, (files.read(file).hasBom ? "\uFEFF" : "") + applyEdits(read(file), own));
      }
    },
    /** The text that a location covers. */
    textAt: ({ file, start, end }) => read(file).slice(start, end),
    /** A new project over the same files. */
    fresh: () => createProject(files, project.options),
  };
}

/** A FileSystem in memory. A folder exists for as long as it holds a file. */
export function memoryFiles(texts = {}) {
  const contents = new Map();
  const folders = new Map();
  const kindOf = (path) => (contents.has(path) ? "file" : folders.has(path) ? "folder" : undefined);

  function write(file, text) {
    contents.set(file, typeof text === "string" ? text : JSON.stringify(text, undefined, 2));
    for (const path of foldersUpFrom(file).slice(0, -1)) {
      folders.set(folderOf(path), (folders.get(folderOf(path)) ?? new Set()).add(path));
    }
  }

  function remove(path) {
    const removed = [...contents].filter(([file]) => isInside(file, path));
    for (const [file] of removed) {
      contents.delete(file);
      for (const each of foldersUpFrom(file)) {
        if (folders.get(each)?.size) break;
        folders.delete(each);
        folders.get(folderOf(each))?.delete(each);
      }
    }
    return removed;
  }

  for (const [path, text] of Object.entries(texts)) write(id(path), text);
  return {
    write,
    remove,
    kindOf,
    realPath: (path) => path,
    list: (folder) => [...(folders.get(folder) ?? [])].map((path) => ({ name: nameOf(path), kind: kindOf(path) })),
    read(file) {
      const text = contents.get(file);
      if (folders.has(file)) return { kind: "unreadable", reason: "it is a folder" };
      if (text === undefined) return { kind: "missing" };
      if (Buffer.byteLength(text) > MAX_FILE_BYTES) return { kind: "too-large" };
      const hasBom = text.startsWith("\uFEFF");
      return { kind: "text", text: hasBom ? text.slice(1) : text, hasBom };
    },
  };
}
