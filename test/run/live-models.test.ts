import { join } from "node:path";
import Ajv from "ajv";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { callLine } from "../../server/protocol/run-text";
import { askCommand } from "../../server/run/live/models/ask-command";
import { boruna, folderWith, loopbackServer, quoted, runFlow, runLive } from "./support";

const KEY = "made-up-key-0123456789";
const MESSAGES = [{ role: "user", content: "héllo" }];
const chat = (content, finish_reason = "stop", more = {}) => ({
  choices: [{ message: { content, refusal: null }, finish_reason }],
  ...more,
});
const claude = (content, stop_reason = "end_turn") => ({
  type: "message",
  content,
  stop_reason,
  usage: { input_tokens: 3, output_tokens: 4, cache_read_input_tokens: 5 },
});
const converse = (content, stopReason = "end_turn") => ({
  output: { message: { role: "assistant", content } },
  stopReason,
  usage: { inputTokens: 3, outputTokens: 4, totalTokens: 7 },
});
const ollama = (content, done_reason = "stop") => ({
  message: { content },
  done: true,
  done_reason,
  prompt_eval_count: 3,
  eval_count: 4,
});

const TYPES = `enum Action { Refund, Hold }
enum Shape { Dot, Line(Int) }
type Verdict { action: Action, type_: Option<String>, cents: Int }
type Tree { shape: Shape, children: List<Tree>, tags: Map<String, Float> }
`;

function ask(provider, { model = "box/small/v1", environment = { BOX_KEY: `${KEY}\n` }, type, hooks } = {}) {
  const providers = join(folderWith({ "providers.json": { providers: { box: provider } } }), "providers.json");
  const host = type ? `${TYPES}fn llm_call(prompt: String, model: String) -> ${type} !{llm.call} {}\n` : "";
  const source = `${host}fn main() -> ${type ?? "String"} !{llm.call} {\n    llm_call("héllo", ${quoted(model)})\n}`;
  return runLive(source, { providers, environment, hooks });
}

async function askServer(kind, reply, { status = 200, provider, ...options } = {}) {
  const server = await loopbackServer((_, response) => {
    response.writeHead(status, { location: "/elsewhere" });
    return typeof reply === "string" ? reply : JSON.stringify(reply);
  });
  const settings = { api_key_env: "BOX_KEY", max_tokens: 9, temperature: 0.5, region: "eu-west-1", ...provider };
  const report = await ask({ kind, base_url: `${server.url}/base/`, ...settings }, options);
  return { report, requests: server.requests, sent: JSON.parse(server.requests[0].body) };
}

describe("servers", () => {
  const bearer = { authorization: `Bearer ${KEY}` };
  const usual = { model: "small/v1", messages: MESSAGES, temperature: 0.5 };
  const blocks = [
    { type: "thinking", thinking: "…", signature: "" },
    { type: "text", text: "h" },
    { type: "text", text: "i" },
  ];

  test.each([
    ["openai", "/base/chat/completions", bearer, { ...usual, max_completion_tokens: 9 }, chat("hi")],
    ["openai_compat", "/base/chat/completions", bearer, { ...usual, max_tokens: 9 }, chat(blocks.slice(1))],
    [
      "anthropic",
      "/base/v1/messages",
      { "x-api-key": KEY, "anthropic-version": "2023-06-01" },
      { ...usual, max_tokens: 9, messages: [{ role: "user", content: [{ type: "text", text: "héllo" }] }] },
      claude(blocks),
    ],
    [
      "bedrock",
      "/base/model/small%2Fv1/converse",
      bearer,
      {
        messages: [{ role: "user", content: [{ text: "héllo" }] }],
        inferenceConfig: { maxTokens: 9, temperature: 0.5 },
      },
      converse([{ text: "h" }, { text: "i" }]),
    ],
    [
      "ollama",
      "/base/api/chat",
      bearer,
      {
        messages: MESSAGES,
        stream: false,
        truncate: false,
        shift: false,
        options: { temperature: 0.5, num_predict: 9 },
      },
      ollama("<think>\nhm</think>\n\nhi"),
    ],
  ])("%s is asked in its own format", async (kind, url, headers, fields, reply) => {
    const { report, requests, sent } = await askServer(kind, reply);
    expect(report.value).toBe('"hi"');
    expect(requests).toMatchObject([{ method: "POST", url, headers }]);
    expect(sent).toMatchObject(fields);
  });

  test("bedrock without a key signs its request", async () => {
    const environment = {
      AWS_ACCESS_KEY_ID: "MADEUP",
      AWS_SECRET_ACCESS_KEY: KEY,
      AWS_SESSION_TOKEN: "session",
      AWS_REGION: "eu-north-1",
    };
    const provider = { api_key_env: null, region: null };
    const { requests } = await askServer("bedrock", converse([{ text: "hi" }]), { environment, provider });
    expect(requests[0].headers).toMatchObject({
      authorization: expect.stringMatching(
        /^AWS4-HMAC-SHA256 Credential=MADEUP\/\d{8}\/eu-north-1\/bedrock\/aws4_request/,
      ),
      "x-amz-security-token": "session",
    });
  });

  test("the built command loads the providers, from its code cache too", async () => {
    const server = await loopbackServer(() => JSON.stringify(chat("hi")));
    const folder = folderWith({
      "p.json": { providers: { box: { kind: "openai_compat", base_url: server.url } } },
      "a.ax": 'fn main() -> String !{llm.call} { llm_call("Go", "box/a") }',
    });
    for (const _ of ["first", "cached"])
      expect((await boruna(folder, "run a.ax --live -p allow-all --providers p.json")).stdout).toBe('"hi"\n');
  });

  test("the query and the user of a `base_url` are kept", async () => {
    const server = await loopbackServer(() => JSON.stringify(chat("hi")));
    await ask({ kind: "openai_compat", base_url: `http://ada:pw@127.0.0.1:${server.port}/v1?api-version=1` });
    expect(server.requests[0].url).toBe("/v1/chat/completions?api-version=1");
    expect(server.requests[0].headers.authorization).toBe(`Basic ${btoa("ada:pw")}`);
  });

  test("nothing but a leading block of thoughts is dropped", async () => {
    const text = " a <think>b</think> ```json\n1\n``` ";
    expect((await askServer("openai", chat(text))).report.value).toBe(quoted(text));
  });

  test.each([
    ["openai", chat("half", "length"), "was cut off"],
    ...["model_length", "error", "abort", "tool_calls"].map((end) => [
      "openai_compat",
      chat("half", end),
      `\`${end}\``,
    ]),
    ["openai_compat", chat("half", null), "does not say how it ended"],
    ["openai", chat(null), "is empty"],
    ["openai", chat("", "content_filter"), "content filter"],
    ["openai", { choices: [{ message: { content: null, refusal: "No." }, finish_reason: "stop" }] }, "refusal: No."],
    ["openai", { choices: [] }, "does not have the form"],
    ["openai", "<html>", "is not JSON"],
    ["openai_compat", { error: { message: "Out of credit." } }, "an error: Out of credit."],
    ["anthropic", claude(blocks, "max_tokens"), "was cut off"],
    ["anthropic", claude(blocks, "pause_turn"), "may not be whole"],
    ["anthropic", claude(blocks, "tool_use"), "may not be whole"],
    ["anthropic", claude([]), "is empty"],
    ["bedrock", converse([{ text: "Sorry" }], "guardrail_intervened"), "content filter"],
    ["ollama", ollama("half", "length"), "was cut off"],
    ["ollama", ollama("half", "unload"), "may not be whole"],
  ])("%s answering %j fails at the call", async (kind, reply, message) => {
    const { report } = await askServer(kind, reply);
    expect(report.error).toMatchObject({
      kind: "CapabilityFailed",
      message: expect.stringContaining(message),
      location: { line: 2 },
    });
  });

  test.each([
    ["openai", 429, { error: { message: "Slow down." } }, "TransientNetwork", "status 429 (rate limited): Slow down."],
    ["openai", 307, "", "CapabilityFailed", "status 307"],
    ["openai_compat", 500, "upstream down", "TransientNetwork", "status 500: upstream down"],
    [
      "anthropic",
      529,
      { type: "error", error: { message: "Overloaded" } },
      "TransientNetwork",
      "status 529: Overloaded",
    ],
    ["bedrock", 400, { message: "Too long" }, "CapabilityFailed", "Too long"],
    ["ollama", 404, { error: "model not found" }, "CapabilityFailed", "status 404: model not found"],
  ])("%s answering with status %i is asked once", async (provider, status, reply, kind, message) => {
    const { report, requests } = await askServer(provider, reply, { status });
    expect(report.error).toMatchObject({ kind, message: expect.stringContaining(message) });
    expect(requests).toHaveLength(1);
  });

  test("a key is hidden in a message, and never in a reply", async () => {
    const message = `Incorrect key: ${KEY} ${"x".repeat(360)} ${KEY}`;
    const { report } = await askServer("openai", { error: { message } }, { status: 401 });
    expect(JSON.stringify(report)).toContain("Incorrect key: [key]");
    expect(JSON.stringify(report)).not.toContain(KEY.slice(0, 7));
    expect((await askServer("openai", chat(`<input ${KEY}>`))).report.value).toBe(`"<input ${KEY}>"`);
  });
});

describe("structured output", () => {
  const JSON_TEXT = '{"action": "Hold", "type": null, "cents": 9007199254740993}';
  const VALUE = "Verdict { action: Action::Hold, type_: None, cents: 9007199254740993 }";
  const SCHEMA = {
    type: "object",
    properties: {
      action: { type: "string", enum: ["Refund", "Hold"] },
      type: { anyOf: [{ type: "string" }, { type: "null" }] },
      cents: { type: "integer" },
    },
    required: ["action", "type", "cents"],
    additionalProperties: false,
  };
  const withInput = (reply) => JSON.stringify(reply).replace('"INPUT"', JSON_TEXT);
  const openAi = { response_format: { type: "json_schema", json_schema: { schema: SCHEMA, strict: true } } };

  test.each([
    ["openai", "small", chat(JSON_TEXT), openAi],
    ["openai_compat", "small", chat(`<think>{}</think>\`\`\`json\n${JSON_TEXT}\n\`\`\`\n`), openAi],
    ["ollama", "small", ollama(JSON_TEXT), { format: SCHEMA }],
    [
      "anthropic",
      "claude-sonnet-4-5",
      claude([{ type: "text", text: JSON_TEXT }]),
      { output_config: { format: { schema: SCHEMA } } },
    ],
    [
      "anthropic",
      "claude-3-haiku",
      withInput(
        claude(
          [
            { type: "text", text: "So:" },
            { type: "tool_use", id: "1", name: "json", input: "INPUT" },
          ],
          "tool_use",
        ),
      ),
      { tools: [{ input_schema: SCHEMA }] },
    ],
    [
      "bedrock",
      "amazon.nova-lite-v1:0",
      withInput(converse([{ toolUse: { toolUseId: "1", name: "json", input: "INPUT" } }], "tool_use")),
      { toolConfig: { tools: [{ toolSpec: { inputSchema: { json: SCHEMA } } }] } },
    ],
  ])("%s's %s is given the schema in its own way, and Ints stay exact", async (kind, model, reply, fields) => {
    const { report, sent } = await askServer(kind, reply, { type: "Verdict", model: `box/${model}` });
    expect(report.value ?? report.error).toBe(VALUE);
    expect(sent).toMatchObject(fields);
  });

  test.each([
    ["List<Action>", '{"value": ["Hold"]}', "[Action::Hold]"],
    ["List<Action>", '["Hold"]', "[Action::Hold]"],
    ["Option<Int>", '```\n{ "value": null }\n```', "None"],
    ["Bool", "```true```", "true"],
    ["Int", "```json 7```", "7"],
    ["Result<Bool, String>", '{"value": true}', "Ok(true)"],
    ["Map<String, Int>", '{"value": 1}', '{"value": 1}'],
  ])("%s is asked for as an object, and read from %s", async (type, text, value) => {
    const { report, sent } = await askServer("openai", chat(text), { type });
    expect([report.value, sent.response_format.json_schema.schema.type]).toEqual([value, "object"]);
  });

  test("the schema of a recursive type admits its values and no others", async () => {
    const tree = { shape: { Line: 2 }, tags: { a: 0.5 }, children: [{ shape: "Dot", tags: {}, children: [] }] };
    const { report, sent } = await askServer("openai", chat(JSON.stringify(tree)), { type: "Tree" });
    const { schema, strict } = sent.response_format.json_schema;
    const fits = new Ajv().compile(schema);
    expect([report.status, strict, fits(tree)]).toEqual(["completed", false, true]);
    expect(fits({ ...tree, children: [{ ...tree, shape: "Line" }] })).toBe(false);
  });

  test("a reply that does not fit fails the call at its place, or is the Err of a Result", async () => {
    const reply = chat(JSON_TEXT.replace("Hold", "Maybe"));
    expect((await askServer("openai", reply, { type: "Verdict" })).report.error.message).toMatch(
      /fit `Verdict`.*\/action/,
    );
    expect((await askServer("openai", reply, { type: "Result<Verdict, String>" })).report.value).toMatch(
      /^Err.*\/action/,
    );
  });

  test("where values are hidden, the place is still shown, less any key of a Map", async () => {
    const reply = chat(JSON.stringify({ shape: "Dot", children: [], tags: { "ada@example.com": "secret" } }));
    const { error } = (await askServer("openai", reply, { type: "Tree", hooks: { detail: { hidesValues: true } } }))
      .report;
    expect(error.message).toMatch(/fit `Tree` at `?\/tags\/\*/);
    expect(JSON.stringify(error)).not.toMatch(/ada@|secret/);
  });

  test("a command is told the schema after the prompt", async () => {
    const script =
      'const schema = JSON.parse(require("fs").readFileSync(0, "utf8").trim().split("\\n").pop()); console.log(JSON.stringify(schema.required))';
    const report = await ask({ kind: "command", command: [process.execPath, "-e", script] }, { type: "List<String>" });
    expect(report.value).toBe('["value"]');
  });
});

describe("tokens", () => {
  const usage = { usage: { prompt_tokens: 20, completion_tokens: 40 } };

  test.each([
    ["openai", chat("hi", "stop", usage), 60],
    ["openai", chat("half", "length", usage), 60],
    ["openai", chat("hi"), undefined],
    ["anthropic", claude([{ type: "text", text: "hi" }]), 12],
    ["bedrock", converse([{ text: "hi" }]), 7],
    ["ollama", ollama("hi"), 7],
  ])("%s answering %j used %s", async (kind, reply, tokens) => {
    const [call] = (await askServer(kind, reply)).report.calls;
    expect(call.tokens).toBe(tokens);
    expect(callLine(call).includes(`${tokens} tokens`)).toBe(tokens !== undefined);
  });

  test.each([
    [100, chat("hi", "stop", usage), 2, "has spent 120"],
    [120, chat("hi", "stop", usage), 2, "has spent 120"],
    [121, chat("half", "length", usage), 3, "has spent 180"],
    [100, chat("hi"), 1, "did not say"],
    [0, chat("hi"), 0, "has spent 0"],
  ])("a budget of %i with replies %j allows %i calls, over all attempts", async (max_tokens, reply, count, message) => {
    const server = await loopbackServer(() => JSON.stringify(reply));
    const folder = folderWith({ "p.json": { providers: { box: { kind: "openai_compat", base_url: server.url } } } });
    const retry = { max_attempts: 9, retry_on: ["runtime_error"] };
    const files = {
      "workflow.json": {
        steps: [{ id: "a", source: "a.ax", capabilities: ["llm.call"], budget: { max_tokens }, retry }],
      },
      "a.ax": 'fn main() !{llm.call} { for _n in list_range(0, 9) { llm_call("Go", "box/a") } }',
    };
    const { error } = await runFlow(files, { live: { providers: join(folder, "p.json") } });
    expect(error).toMatchObject({ kind: "CapabilityBudgetExceeded", message: expect.stringContaining(message) });
    expect(server.requests).toHaveLength(count);
  });
});

describe("a command", () => {
  const node = (script, more = {}) => ({
    kind: "command",
    command: [process.execPath, "-e", script, "{model}"],
    ...more,
  });

  test("gets the prompt on its input and the model as one argument", async () => {
    const echo = node('console.log(process.argv[1], require("fs").readFileSync(0, "utf8"), "\\n")');
    expect((await ask(echo, { model: "box/a b; $&" })).value).toBe('"a b; $& héllo"');
  });

  test.each([
    [node('console.error("no model"); process.exit(3)'), "box/a", "ended with status 3: no model"],
    [node("setInterval(() => {}, 1000)", { timeout_ms: 50 }), "box/a", "did not finish within 50 ms"],
    [node('console.log("four")', { max_output_bytes: 3 }), "box/a", "more than 3 bytes"],
    [node(""), "box/a", "is empty"],
    [node(""), "box/--version", "may not start with `-`"],
    [node(""), "other/a", "which has `box`"],
    [{ kind: "command", command: ["./no-such-program"] }, "box/a", "could not be started"],
  ])("%# fails clearly", async (provider, model, message) => {
    expect((await ask(provider, { model })).error.message).toContain(message);
  });

  test("that is stopped takes the programs that it started along", async () => {
    const server = await loopbackServer((_, response) => void response.on("close", () => closed.abort()));
    const closed = new AbortController();
    const helper = `require("http").get(${quoted(server.url)})`;
    const script = `require("child_process").spawn(process.execPath, ["-e", ${quoted(helper)}])`;
    const stop = new AbortController();
    const run = ask(node(script), { hooks: { signal: stop.signal } });
    await expect.poll(() => server.requests.length, { timeout: 20_000 }).toBe(1);
    stop.abort();
    expect((await run).error.kind).toBe("Interrupted");
    await expect.poll(() => closed.signal.aborted, { timeout: 20_000 }).toBe(true);
  });

  test("on Windows gets no model's name that a batch file would read as a command", async () => {
    const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
    onTestFinished(() => platform.mockRestore());
    await expect(askCommand(node(""), { prompt: "", model: "a&b" })).rejects.toThrow("on Windows");
  });

  test("a host function without a model takes the one given", async () => {
    const providers = join(
      folderWith({ "p.json": { providers: { box: node("console.log(process.argv[1])") } } }),
      "p.json",
    );
    const source = 'fn ask(prompt: String) -> String !{llm.call} {}\nfn main() -> String !{llm.call} { ask("a") }';
    expect((await runLive(source, { providers, model: "box/tiny" })).value).toBe('"tiny"');
    await expect(runLive(source, { providers })).rejects.toThrow("--model");
    await expect(runLive(source, { providers, model: "tiny" })).rejects.toThrow("PROVIDER/MODEL");
  });

  test("a prompt in the model's place is a value, and no destination", async () => {
    const providers = join(folderWith({ "p.json": { providers: { box: node("") } } }), "p.json");
    const source = 'fn main() -> String !{llm.call} { llm_call("box/tiny", "Ada owes 12") }';
    const { calls, error } = await runLive(source, { providers });
    expect(error.message).toContain("Ada owes 12");
    expect(error.summary).toMatch(/^(?!.*Ada).*PROVIDER\/MODEL/);
    expect(calls.map(({ destination }) => destination ?? "none")).toEqual(["none"]);
  });
});

test.each([
  [{ kind: "vertex" }, /`vertex`.*`--handlers`/],
  [{ kind: "bedrock" }, /needs a `region`/],
  [{ kind: "bedrock", region: "eu-west-1" }, /`AWS_ACCESS_KEY_ID`/],
  [{ kind: "openai_compat" }, /needs a `base_url`/],
  [{ kind: "openai", api_key_env: KEY }, /^(?!.*made-up).*never the key itself/],
  [{ kind: "openai", api_key_env: "gsk_madeUp42" }, /^(?!.*madeUp).*is not set/],
  [{ kind: "openai", api_key_env: "UNSET" }, /`UNSET`, which is not set/],
  [{ kind: "ollama", command: ["x"] }, /takes no `command`/],
  [{ kind: "ollama", timeout: 5 }, /providers\.json:5:8: .*timeout/],
  [{ kind: "command", command: ["{model}"] }, /choose the program/],
])("the provider %j stops the run before it starts", async (provider, message) => {
  // A model that no provider has: were the run to start, it would still reach nothing.
  await expect(ask(provider, { model: "none" })).rejects.toThrow(message);
});
