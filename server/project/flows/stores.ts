import { pathParts } from "../../capabilities/target";
import type { Touch } from "../analysis/reach";

// What is written to the database or a file, a read may bring back. A write and a read may meet if they share a cell.
// Cells keep that near-linear: comparing each write with each read would not be.

const DATABASE = "database";

export function cellsWritten(touch: Touch): string[] {
  if (touch.capability === "db.query") return touch.action === "write" ? [DATABASE] : [];
  if (touch.capability !== "fs.write") return [];
  const { origin, folders, file } = placeOf(touch);
  const own = file === undefined ? `within ${folders.at(-1)}` : `file ${file}`;
  return [own, ...folders.map((folder) => `below ${folder}`), `from ${origin}`];
}

/** `origins` are the `from` cells that are written. Paths that count from different places may name one file. */
export function cellsRead(touch: Touch, origins: readonly string[]): string[] {
  if (touch.capability === "db.query") return [DATABASE];
  const { origin, folders, file } = placeOf(touch);
  if (origin === ANYWHERE) return [...origins];
  const isFolder = file === undefined || touch.action !== "read";
  return [
    ...(file === undefined ? [] : [`file ${file}`]),
    ...(isFolder ? [`below ${file ?? folders.at(-1)}`, ...(file === undefined ? [] : [`within ${file}`])] : []),
    ...folders.map((folder) => `within ${folder}`),
    ...origins.filter((cell) => cell !== `from ${origin}`),
  ];
}

export function isOriginCell(cell: string): boolean {
  return cell.startsWith("from ");
}

/** Whether a write and a read that meet in the cell name the very same file. */
export function isFileCell(cell: string): boolean {
  return cell.startsWith("file ");
}

const ANYWHERE = "anywhere";

/** The folders around the path, outermost first. Some file systems ignore case and the form of accents. */
function placeOf({ target }: Touch): { origin: string; folders: string[]; file: string | undefined } {
  if (target.text === "") return { origin: ANYWHERE, folders: [ANYWHERE], file: undefined };
  const { root, climbs, names } = pathParts({ ...target, text: target.text.normalize().toLowerCase() });
  const origin = `${root}${climbs}`;
  const folders = [origin];
  for (const name of names) folders.push(`${folders.at(-1)}/${name}`);
  return { origin, file: target.isWhole ? folders.pop() : undefined, folders };
}
