// A package has its name in four places: its folder in `libs/`, its manifest, its dependents' manifests and each import.
import { type FileId, inFile, type Location, touches } from "../language/location";
import { isPublished, LIBS_FOLDER, MANIFEST_FILE } from "../project/file-names";
import { packageKey } from "../project/packages/manifest";
import { childOf, folderOf, isInside, nameOf } from "../project/paths";
import type { Project } from "../project/project";
import type { TextEdit } from "../project/text-edit";
import { pathEdits } from "./json/move-files";
import { type Move, type Renaming, refuse } from "./results";
import { filesAround, searchedFolders } from "./search";

/** A place that names a package. */
export interface PackageName {
  readonly text: string;
  /** Without quotes. */
  readonly location: Location;
  readonly folder: FileId;
  /** An import without quotes takes only some names. */
  readonly isBare?: boolean;
}

export function packageNameAt(project: Project, file: FileId, offset: number): PackageName | undefined {
  return packageNamesIn(project, file).find(({ location }) => touches(location, offset));
}

export function renamePackage(project: Project, { text, folder, location }: PackageName, newName: string): Renaming {
  if (newName === text) return { kind: "edits", edits: [] };
  if (!/^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u.test(newName)) {
    return refuse(`\`${newName}\` is not a package's name. Use letters, digits, \`_\`, \`-\` and \`.\`.`);
  }
  const isOurs = searchedFolders(project, location.file).some((root) => isInside(folder, root));
  if (!isOurs || project.isSkipped(folder) || isPublished(folder)) {
    return refuse(`\`${text}\` is published, outside the project or excluded from it, so it may have other users.`);
  }
  const names = namesOfPackage(project, folder, text);
  const to = childOf(folderOf(folder), spelledLike(nameOf(folder), newName));
  const moves =
    to !== folder && isNamedByFolder(project, folder) && isSameName(nameOf(folder), text) ? [{ from: folder, to }] : [];
  const rivals = [
    ...names.flatMap((name) => project.findLibrary(name.location.file, newName)?.folder ?? []),
    ...filesAround(project, folder).flatMap((file) => {
      const manifest = nameOf(file) === MANIFEST_FILE ? project.manifest(file) : undefined;
      return manifest && isSameName(manifest.name, newName) ? manifest.folder : [];
    }),
    ...moves.flatMap(() => (project.files.kindOf(to) ? to : [])),
  ];
  if (rivals.some((rival) => rival !== folder)) return refuse(`There is a package \`${newName}\` already.`);
  const isAtCursor = (name: PackageName): boolean =>
    name.location.file === location.file && name.location.start === location.start;
  const edits = names.map((name) => editOf(name, isAtCursor(name) ? newName : spelledAt(name, newName)));
  return { kind: "edits", edits: [...edits, ...pathEdits(project, moves)], moves };
}

/** Keeps paths, imports and dependencies true when files or folders move. The edits apply before the move. */
export function editsForMoves(project: Project, moves: readonly Move[]): TextEdit[] {
  const renamed = moves.filter(
    ({ from, to }) => !isSameName(nameOf(from), nameOf(to)) && isNamedByFolder(project, from),
  );
  const edits = renamed.flatMap(({ from, to }) =>
    namesOfPackage(project, from, nameOf(from)).map((name) => editOf(name, spelledAt(name, nameOf(to)))),
  );
  return [...edits, ...pathEdits(project, moves)];
}

/** An import finds a package in `libs/` by its folder, and a manifest without a name takes its folder's. */
function isNamedByFolder(project: Project, folder: FileId): boolean {
  if (project.files.kindOf(folder) !== "folder") return false;
  const parent = folderOf(folder);
  if (nameOf(parent) === LIBS_FOLDER || project.settingsFor(folder).libs.some((libs) => libs.folder === parent))
    return true;
  const manifest = project.manifest(childOf(folder, MANIFEST_FILE));
  return manifest !== undefined && !manifest.json.names.some(({ meaning }) => meaning === "package-name");
}

/** A package whose folder and manifest differ has two names, and only the one that is given changes. */
function namesOfPackage(project: Project, folder: FileId, text: string): PackageName[] {
  return filesAround(project, childOf(folder, MANIFEST_FILE))
    .filter((file) => !isPublished(file) && packageKey(project.text(file).text).includes(packageKey(text)))
    .flatMap((file) => packageNamesIn(project, file))
    .filter((name) => name.folder === folder && isSameName(name.text, text));
}

function packageNamesIn(project: Project, file: FileId): PackageName[] {
  const role = project.roleOf(file);
  const module = role === "source" ? project.module(file) : undefined;
  if (module) {
    return module.imports.flatMap(({ item }) => {
      const folder = item.name && project.findLibrary(file, item.name.text)?.folder;
      if (!item.name || !folder) return [];
      const location = { file, ...inFile(item.name, module.tree.offsetOf(item)) };
      return { text: item.name.text, location, folder, isBare: !item.isQuoted };
    });
  }
  const manifest = role === "manifest" ? project.manifest(file) : undefined;
  if (!manifest) return [];
  const own = manifest.json.names.filter(({ meaning }) => meaning === "package-name");
  return [
    ...own.map(({ text, location }) => ({ text, location, folder: manifest.folder })),
    ...project
      .dependenciesOf(manifest)
      .flatMap(({ name, manifest: found }) => (found ? { ...name, folder: found.folder } : [])),
  ];
}

function editOf({ location, isBare }: PackageName, name: string): TextEdit {
  const quoted = JSON.stringify(name);
  const needsQuotes = isBare && !/^[A-Za-z_]\w*([.-][A-Za-z_]\w*)*$/.test(name);
  return { ...location, text: needsQuotes ? quoted : quoted.slice(1, -1) };
}

/** `-` and `.` are alike, and each place keeps the one that it had: `acme.http` in a manifest, `acme-http` in an import. */
function spelledLike(old: string, name: string): string {
  const separator = /[.-]/.exec(old)?.[0];
  return separator ? name.replace(/[.-]/g, separator) : name;
}

/** Where the old name shows no habit, a manifest gets dots, since the reference takes no others there. */
function spelledAt({ text, location }: PackageName, name: string): string {
  return spelledLike(nameOf(location.file) === MANIFEST_FILE ? `${text}.` : text, name);
}

function isSameName(one: string, other: string): boolean {
  return packageKey(one) === packageKey(other);
}
