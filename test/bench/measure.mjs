import { execFileSync } from "node:child_process";
import { resolve } from "node:path";

export const BORUNA = resolve("dist/boruna.cjs");

/** Extra certificates add tens of milliseconds to every start of Node, ours or not. */
export const ENVIRONMENT = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

const PATIENCE_MS = 4000;

/**
 * The times of up to `count` actions, fewer if they are slow. An action that answers with a number has timed itself.
 * `before` is not timed.
 */
export async function sample(count, action, before = () => {}) {
  const times = [];
  let spent = 0;
  while (times.length < count && (spent < PATIENCE_MS || times.length % 2 === 1)) {
    await before();
    const start = performance.now();
    const answer = await action();
    times.push(typeof answer === "number" ? answer : performance.now() - start);
    spent += times.at(-1);
  }
  return times;
}

export const percentile = (values, rank) =>
  values.toSorted((left, right) => left - right)[Math.ceil((values.length * rank) / 100) - 1];

export const median = (values) => percentile(values, 50);

export const milliseconds = (value) => (Number.isNaN(value) ? "n/a" : value.toFixed(value < 10 ? 1 : 0));

/** Resident memory in MB, where there is a `ps`. */
export function memoryOf({ pid }) {
  if (process.platform === "win32") return Number.NaN;
  return Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" })) / 1024;
}

/** As Markdown, with the figures to the right. */
export function printTable(head, rows) {
  const widths = head.map((_, column) => Math.max(3, ...[head, ...rows].map((row) => row[column].length)));
  const line = (cells) =>
    `| ${cells.map((cell, column) => (column ? cell.padStart(widths[column]) : cell.padEnd(widths[0]))).join(" | ")} |`;
  const rule = widths.map((width, column) => (column ? `${"-".repeat(width - 1)}:` : "-".repeat(width)));
  console.log(["", line(head), line(rule), ...rows.map(line)].join("\n"));
}
