// Stand-ins for the helpdesk, the model and the customer database, so that the workflow can run live on this machine.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import Database from "better-sqlite3";

new Database(fileURLToPath(new URL("customers.db", import.meta.url)))
  .exec(`
    create table if not exists customers (account text primary key, name text, email text, plan text);
    replace into customers values ('A-1042', 'Example Shop', 'ops@example.com', 'enterprise');`)
  .close();

const ticket = { id: 7, account: "A-1042", subject: "Checkout is down", body: "Every payment has failed since 09:00." };
const replies = [];

/** Answers as OpenAI's API does. A request with a `response_format` asks for the topic. */
function complete({ messages, response_format }) {
  console.log(`The model was asked: ${messages.at(-1).content}`);
  const content = response_format ? '{"value": "Outage"}' : "We see the failed payments and are working on them now.";
  return {
    choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }],
    usage: { prompt_tokens: 20, completion_tokens: 10 },
  };
}

async function answer(request) {
  const route = `${request.method} ${request.url}`;
  if (route === "POST /v1/chat/completions") return [200, complete(await json(request))];
  if (request.headers.authorization !== "Bearer stand-in-token") return [401, { error: "The token is wrong." }];
  if (route === "GET /tickets/newest") return [200, { ticket }];
  if (route !== `POST /tickets/${ticket.id}/replies`) return [404, { error: "There is no such page." }];
  const reply = await json(request);
  console.log(`The helpdesk sent to ${reply.to}: ${reply.text}`);
  return [201, { reply_id: replies.push(reply) }];
}

createServer(async (request, response) => {
  const [status, body] = await answer(request).catch(() => [400, { error: "The body is not what was expected." }]);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(8471, "localhost", () => console.log("Listening on http://localhost:8471"));
