import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { UsageProblem } from "../../server/project/usage-problem";
import { readProviders } from "../../server/run/live/models/providers";
import { folderWith, runMain } from "../run/support";
import { mutationsOf, runs } from "./mutations";

const WORDS = [
  ...'{ } [ ] , : [] {} null true 0 -1 1.5 1e999 9223372036854775808 "" "None" "Unit"'.split(" "),
  ...['"__proto__"', '"constructor"', '"toString"', '"\\ud800"', '{"Int":1}', '{"List":[]}', '{"Some":null}'],
];

/** What JavaScript itself says when code meets a value that it did not expect. */
const SLIP = /undefined|\[object|Cannot (?:read prop|convert)|is not (?:a function|iterable)/;

/** Hands each mutation of the text to `read` as a file. It gives a message, if any, or throws a `UsageProblem`. */
async function readMutations(text, read) {
  const path = join(folderWith(), "input.json");
  let accepted = 0;
  const property = fc.asyncProperty(mutationsOf([text], WORDS), async (mutated) => {
    writeFileSync(path, mutated);
    try {
      expect((await read(path)) ?? "").not.toMatch(SLIP);
      accepted++;
    } catch (error) {
      if (!(error instanceof UsageProblem)) throw error;
      expect(error.message).toContain(path);
      expect(error.message).not.toMatch(SLIP);
    }
  });
  await fc.assert(property, runs(300));
  return accepted;
}

test("a damaged providers file is read, or refused by name", async () => {
  const providers = {
    cloud: { kind: "openai", api_key_env: "KEY", max_tokens: 9, temperature: 0.5 },
    box: { kind: "openai_compat", base_url: "https://example.com/v1", timeout_ms: 9 },
    local: { kind: "command", command: ["model", "{model}"], max_output_bytes: 9 },
  };
  expect(
    await readMutations(JSON.stringify({ providers }), (path) => void readProviders(path, { KEY: "made-up" })),
  ).toBeGreaterThan(0);
});

test("a damaged event log replays, differs, or is refused by name", async () => {
  const [source, log] = ["draw.ax.txt", "draw.log"].map((name) => readFileSync(`test/run/stored/${name}`, "utf8"));
  const replayed = async (path) => {
    const { error } = await runMain(source, { mode: "replay", hooks: { eventLog: path } });
    return error?.message;
  };
  expect(await readMutations(log, replayed)).toBeGreaterThan(0);
});
