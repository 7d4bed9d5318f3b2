import { hasCapability, setOf } from "../../capabilities/capability-set";
import { folded } from "../../capabilities/flow-rules";
import { pathParts } from "../../capabilities/target";
import type { GatewayCall, Program } from "../../language/flow/program";
import { addTo } from "../../language/lists";
import type { FileId } from "../../language/location";
import { needsOfMain } from "../analysis/needs";
import { programOfMain } from "../analysis/programs";
import { type Touch, touchesOf } from "../analysis/reach";
import { runnersOf } from "../analysis/source-users";
import { keepList } from "../memo";
import { perProject } from "../project";

// What is written to the database or a file, a read may bring back. A write and a read may meet if they share a cell.
// Cells keep that near-linear: comparing each write with each read would not be.

const DATABASE = "database";

const STORING = setOf("db.query", "fs.write");

/** The ids of the steps that write each cell, and those of the cells that say where a path counts from. */
export const writersIn = perProject((project, file: FileId) => {
  const byCell = new Map<string, string[]>();
  for (const { source, use } of runnersOf(project, file)) {
    for (const cell of cellsOf(project, source)) addTo(byCell, cell, use?.step.id ?? "");
  }
  return { byCell, origins: [...byCell.keys()].filter((cell) => cell.startsWith("from ")) };
});

/** The same list while an edit leaves the cells as they are, so that no other step is looked at again. */
const cellsOf = perProject((project, source: FileId, previous: readonly string[] | undefined) => {
  const writes = needsOfMain(project, source) & STORING ? writesOf(programOfMain(project, source)) : [];
  return keepList(
    previous,
    [...writes].map(([cell]) => cell),
  );
});

const WRITES = new WeakMap<Program, Map<string, GatewayCall[]>>();

/** The calls that write each cell. */
export function writesOf(program: Program): ReadonlyMap<string, readonly GatewayCall[]> {
  const known = WRITES.get(program);
  if (known) return known;
  const byCell = new Map<string, GatewayCall[]>();
  for (const call of program.calls.filter(({ capability }) => hasCapability(STORING, capability))) {
    for (const cell of new Set(touchesOf(program, call).flatMap(cellsWritten))) addTo(byCell, cell, call);
  }
  WRITES.set(program, byCell);
  return byCell;
}

function cellsWritten(touch: Touch): string[] {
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

/** Whether a write and a read that meet in the cell name the very same file. */
export function isFileCell(cell: string): boolean {
  return cell.startsWith("file ");
}

const ANYWHERE = "anywhere";

/** The folders around the path, outermost first. */
function placeOf({ target }: Touch): { origin: string; folders: string[]; file: string | undefined } {
  if (target.text === "") return { origin: ANYWHERE, folders: [ANYWHERE], file: undefined };
  const { root, climbs, names } = pathParts({ ...target, text: folded(target.text) });
  const origin = `${root}${climbs}`;
  const folders = [origin];
  for (const name of names) folders.push(`${folders.at(-1)}/${name}`);
  return { origin, file: target.isWhole ? folders.pop() : undefined, folders };
}
