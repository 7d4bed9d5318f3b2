import { inFolder } from "./inputs.mjs";
import { milliseconds, printTable } from "./measure.mjs";

/** Prints a row for each figure that `measure` names, and a column for each size of the project. */
export async function timeAtSizes(title, sizes, make, measure) {
  const columns = [];
  for (const size of sizes) {
    const files = make(size);
    columns.push(await inFolder(files, (folder) => measure(folder, files)));
  }
  const rows = Object.keys(columns[0]).map((name) => [name, ...columns.map((column) => milliseconds(column[name]))]);
  printTable([`${title}, ms`, ...sizes.map((size) => size.toLocaleString("en"))], rows);
}
