// A service that runs a workflow for each request, with handlers of its own. From this folder:
//   node server.mjs
//   curl --data '{"order": "A-1"}' http://127.0.0.1:8080/refunds
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { openProject, UsageProblem } from "boruna-ax";

// These stand for the service's database and its payment provider.
const orders = [{ id: "A-1", cents: 4900 }];
const refunds = new Map();

// The gateway calls a handler only once the function, the step and the policy have all allowed the call.
const handlers = {
  "db.query": ([_sql, id]) => orders.filter((order) => order.id === id),
  "net.fetch": ([_url, _method, body]) => {
    const { id, cents } = JSON.parse(body);
    if (!refunds.has(id)) refunds.set(id, `refund ${refunds.size + 1} of ${cents} cents`);
    return refunds.get(id);
  },
};

const policy = "flows/policy.json";
const project = await openProject("flows");
const errors = (await project.check({ policy })).diagnostics.filter(({ severity }) => severity === "error");
if (errors.length > 0) throw new Error(errors.map(({ message }) => message).join("\n"));

async function refund(request) {
  if (request.method !== "POST" || request.url !== "/refunds") return [404, { error: "POST to /refunds." }];
  const report = await project.runWorkflow("flows/refund", {
    policy,
    live: true,
    handlers,
    triggers: { request: await text(request) },
    signal: AbortSignal.timeout(10_000),
  });
  if (report.error) return [422, { error: report.error.message }];
  return [200, { receipt: report.step_results.pay.plain_result }];
}

const server = createServer(async (request, response) => {
  const [status, body] = await refund(request).catch((error) =>
    error instanceof UsageProblem ? [400, { error: error.message }] : [500, { error: "The refund failed." }],
  );
  response.writeHead(status, { "content-type": "application/json" }).end(`${JSON.stringify(body)}\n`);
});
server.listen(Number(process.env.PORT ?? 8080), "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});
