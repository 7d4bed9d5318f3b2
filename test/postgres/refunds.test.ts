import { join } from "node:path";
import Database from "better-sqlite3";
import { Client } from "pg";
import { afterAll, beforeAll, expect, test } from "vitest";
import { format } from "../../grammar/format/format";
import { parse } from "../../grammar/parse";
import { boruna, folderWith, loopbackServer } from "../run/support";
import { ORDERS, REFUND_FILES, refundSteps, sourceOf } from "../support/refunds";
import { startPostgres } from "./server";

const CUSTOMERS =
  "create table customers (id int primary key, name text, refunds int); insert into customers values (7, 'Zoë', 0)";
const TOKEN = "made-up-token";

const shared = {};
beforeAll(async () => {
  shared.server = await startPostgres();
  const client = new Client(shared.server.url);
  await client.connect();
  await client.query(CUSTOMERS).finally(() => client.end());
});
afterAll(() => shared.server?.stop());

const verdictOn = (prompt) => JSON.stringify({ value: prompt.includes("never came") ? "Refund" : "Hold" });

async function run({ db, orders = JSON.stringify({ orders: ORDERS }), judge = verdictOn, token = TOKEN }) {
  const shop = await loopbackServer(({ method }) => (method === "GET" ? orders : "paid"));
  const model = await loopbackServer(({ body }, response) => {
    response.setHeader("content-type", "application/json");
    const message = { role: "assistant", content: judge(JSON.parse(body).messages[0].content) };
    return JSON.stringify({ choices: [{ index: 0, message, finish_reason: "stop" }] });
  });
  const sources = Object.entries(refundSteps(shop.url)).map(([path, step]) => [path, format(parse(sourceOf(step)))]);
  const folder = folderWith({
    ...REFUND_FILES,
    ...Object.fromEntries(sources),
    "services.json": {
      services: { [shop.url]: { headers: { authorization: { env: "SHOP_TOKEN", prefix: "Bearer " } } } },
    },
    "providers.json": { providers: { box: { kind: "openai_compat", base_url: model.url } } },
  });
  new Database(join(folder, "shop.db")).exec(CUSTOMERS).close();
  const flags = `--live --policy policy.json --services services.json --providers providers.json --db ${db ?? "shop.db"}`;
  const { status, stdout, stderr } = await boruna(
    folder,
    `workflow run . ${flags}`,
    token ? { SHOP_TOKEN: token } : {},
  );
  const lines = sources.flatMap(([, text]) => text.trimEnd().split("\n")).length;
  const posts = shop.requests.filter(({ method }) => method === "POST");
  return { status, output: stdout + stderr, lines, posts, prompts: model.requests.map(({ body }) => body) };
}

test.each(["SQLite", "PostgreSQL"])(
  "a workflow of under 100 lines pays a refund, with its customers in %s",
  async (kind) => {
    const { status, output, lines, posts, prompts } = await run({
      db: kind === "SQLite" ? undefined : shared.server.url,
    });
    expect(status, output).toBe(0);
    expect(lines).toBeLessThan(100);
    expect(posts).toMatchObject([
      {
        body: '[{"id":1,"cents":4900}]',
        headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" },
      },
    ]);
    expect(prompts.map((body) => JSON.parse(body).messages[0].content)).toEqual([
      'Judge: {"order":{"id":1,"cents":4900,"complaint":"It never came."},"customer":{"refunds":0}}',
      'Judge: {"order":{"id":2,"cents":900,"complaint":"I changed my mind."},"customer":null}',
    ]);
    expect(output).not.toContain(TOKEN);
  },
);

test.each([
  ["bad JSON", { orders: '{"orders": [{"id": 1,]}' }, 1, /no JSON \(line 1, column 22\).*orders\.ax/s],
  [
    "orders of another shape",
    { orders: '{"orders": [{"id": "1"}]}' },
    1,
    /does not fit `List<Order>` at `…\/0\/id`.*orders\.ax/s,
  ],
  ["a verdict of another shape", { judge: () => '{"value": "Maybe"}' }, 1, /reply does not fit `Verdict`.*judge\.ax/s],
  ["a missing credential", { token: "" }, 2, /SHOP_TOKEN/],
])("%s is told with its place and its cause, and nothing is paid", async (_, options, expected, message) => {
  const { status, output, posts } = await run(options);
  expect([status, posts]).toEqual([expected, []]);
  expect(output).toMatch(message);
});
