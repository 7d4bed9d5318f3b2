import { describe, expect, test } from "vitest";
import { printable } from "../../server/cli/terminal";
import { boruna, folderWith } from "./support";

const DOUBLING = "fn text(s: String, n: Int) -> String { if n == 0 { s } else { text(s ++ s, n - 1) } }\n";
const SMALL_HEAP = { NODE_OPTIONS: "--max-old-space-size=768" };
const holding = (main) => folderWith({ "a.ax": DOUBLING + main });

describe("a run that is too large for Node", { timeout: 120_000 }, () => {
  test("ends with a position before the heap is full", async () => {
    const folder = holding(`fn main() {
      let part = text("x", 22)
      let mut kept = []
      while true { kept = list_push(kept, __builtin_string_to_upper(part)) }
    }`);
    const { status, stderr } = await boruna(folder, "run a.ax", SMALL_HEAP);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/nearly out of memory.*\n --> a.ax:5:/)]);
  });

  test("leaves out the output that it cannot keep", async () => {
    const folder = holding(
      'fn main() !{ui.render} { for turn in [1, 2, 3, 4, 5, 6, 7, 8, 9] { emit (text("x", 26)) } }',
    );
    const { status, stdout, stderr } = await boruna(folder, "run a.ax --policy allow-all");
    expect([status, stdout.length >> 26, stderr]).toEqual([0, 3, expect.stringContaining("too much output")]);
  });

  test("holds a large input once, however often a step reads it", async () => {
    const folder = folderWith({
      "a.ax": `${DOUBLING}fn main() -> String { text("é,", 18) }`,
      "b.ax": `fn main() -> Int !{step.input} {
        let mut reads = []
        while list_len(reads) < 2000 { reads = list_push(reads, step_input("a")) }
        list_len(reads)
      }`,
      "workflow.json": {
        schema_version: 1,
        name: "reads",
        version: "1.0.0",
        steps: {
          a: { kind: "source", source: "a.ax" },
          b: { kind: "source", source: "b.ax", depends_on: ["a"], capabilities: ["step.input"] },
        },
        edges: [],
      },
    });
    const { status, stdout } = await boruna(folder, "workflow run . --policy allow-all", SMALL_HEAP);
    expect([status, stdout]).toEqual([0, expect.stringContaining("= 2000\ncompleted")]);
  });

  test("holds a large demo answer once, however often a call takes it", async () => {
    const folder = folderWith({
      "a.ax": `fn main() -> Int !{net.fetch} {
        let mut pages = []
        while list_len(pages) < 500 { pages = list_push(pages, net_fetch("https://example.com/")) }
        list_len(pages)
      }`,
      "demo.json": { "net.fetch": [{ result: `é${"x".repeat(7_000_000)}` }] },
    });
    const { status, stdout } = await boruna(folder, "run a.ax --policy allow-all", SMALL_HEAP);
    expect([status, stdout]).toEqual([0, "500\n"]);
  });

  test("can print the longest String of line ends", () => {
    expect(printable("\n".repeat(2 ** 26)).length).toBe(2 ** 27);
  });
});
