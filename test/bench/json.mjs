import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BORUNA, ENVIRONMENT, median, milliseconds, printTable } from "./measure.mjs";

const SIZE = 10_000_000;
const ROUNDS = 7;

/** Each side gives its count of records, the milliseconds to read and decode them, and those to encode them. */
const PROGRAM = `
enum State { Open, Paid, Refunded }
type Line { sku: String, count: Int }
type Order { id: Int, customer: String, price: Float, state: State, note: Option<String>, lines: List<Line> }

fn main() -> List<Int> !{fs.read, time.now} {
    let start = time_now()
    let orders: List<Order> = match json_decode(fs_read("orders.json")) { Ok(all) => all, Err(_) => [] }
    let decoded = time_now()
    let isWritten = str_contains(json_encode(orders), "]}]")
    [if isWritten { list_len(orders) } else { 0 }, decoded - start, time_now() - decoded]
}`;

const TWIN = `
import { readFileSync } from "node:fs";
import { z } from ${JSON.stringify(import.meta.resolve("zod"))};
const Line = z.object({ sku: z.string(), count: z.int() });
const state = z.enum(["Open", "Paid", "Refunded"]);
const note = z.string().nullable();
const Orders = z.array(z.object({ id: z.number(), customer: z.string(), price: z.number(), state, note, lines: z.array(Line) }));
const start = performance.now();
const orders = Orders.parse(JSON.parse(readFileSync("orders.json", "utf8")));
const decoded = performance.now();
const isWritten = JSON.stringify(Orders.encode(orders)).includes("]}]");
console.log(JSON.stringify([isWritten ? orders.length : 0, decoded - start, performance.now() - decoded]));`;

const INPUTS = {
  "ASCII, small ids": { customer: "Customer", firstId: 1n },
  "accents, 64-bit ids": { customer: "Zoë Müller", firstId: 2n ** 62n },
};

/** Times 10 MB of records, in fresh processes, beside `JSON.parse` and `JSON.stringify` with a zod schema. */
export function benchJson() {
  const folder = mkdtempSync(join(tmpdir(), "boruna-bench-"));
  const policy = { default_allow: true, fs_policy: { allowed_roots: ["."] } };
  writeFileSync(join(folder, "main.ax"), PROGRAM);
  writeFileSync(join(folder, "twin.mjs"), TWIN);
  writeFileSync(join(folder, "policy.json"), JSON.stringify(policy));
  const run = (...args) =>
    JSON.parse(execFileSync(process.execPath, args, { cwd: folder, env: ENVIRONMENT, stdio: "pipe" }));
  const rows = Object.entries(INPUTS).flatMap(([name, input]) => {
    const orders = ordersOf(input);
    writeFileSync(join(folder, "orders.json"), `[${orders.join()}]`);
    const rounds = Array.from({ length: ROUNDS }, () => [
      run(BORUNA, "run", "main.ax", "--live", "--policy", "policy.json"),
      run("twin.mjs"),
    ]);
    if (rounds.flat().some(([count]) => count !== orders.length)) throw new Error(`${name}: records were lost`);
    return ["Read and decode", "Encode"].map((job, index) => {
      const [own, twin] = [0, 1].map((side) => median(rounds.map((round) => round[side][index + 1])));
      return [`${job}: ${name}`, milliseconds(own), milliseconds(twin), `${(own / twin).toFixed(2)}x`];
    });
  });
  rmSync(folder, { recursive: true });
  printTable(["10 MB of JSON, ms", "Own time", "With zod", "Own / zod"], rows);
}

function ordersOf({ customer, firstId }) {
  const orders = [];
  for (let size = 0, n = 0; size < SIZE; n++) {
    const rest = JSON.stringify({
      customer: `${customer} ${n % 977}`,
      price: (n % 50_000) / 100,
      state: ["Open", "Paid", "Refunded"][n % 3],
      note: n % 4 === 0 ? `Leave it at "door ${n % 9}"` : null,
      lines: Array.from({ length: 1 + (n % 2) }, (_, line) => ({
        sku: `SKU-${(n + line) % 5000}`,
        count: 1 + (n % 7),
      })),
    });
    orders.push(`{"id":${firstId + BigInt(n)},${rest.slice(1)}`);
    size += Buffer.byteLength(orders.at(-1)) + 1;
  }
  return orders;
}
