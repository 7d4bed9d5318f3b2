import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { askCommand } from "../../server/run/live/models/ask-command";
import { folderWith, loopbackServer, quoted, runLive } from "./support";

const KEY = "made-up-key-0123456789";
const MESSAGES = [{ role: "user", content: "héllo" }];
const chat = (content, finish_reason = "stop") => ({
  choices: [{ message: { content, refusal: null }, finish_reason }],
});

function ask(provider, { model = "box/small/v1", environment = { BOX_KEY: `${KEY}\n` }, hooks } = {}) {
  const providers = join(folderWith({ "providers.json": { providers: { box: provider } } }), "providers.json");
  return runLive(`fn main() -> String !{llm.call} {\n    llm_call("héllo", ${quoted(model)})\n}`, {
    providers,
    environment,
    hooks,
  });
}

async function askServer(kind, reply, status = 200) {
  const server = await loopbackServer((_, response) => {
    response.writeHead(status, { location: "/elsewhere" });
    return typeof reply === "string" ? reply : JSON.stringify(reply);
  });
  const report = await ask({
    kind,
    base_url: `${server.url}/base/`,
    api_key_env: "BOX_KEY",
    max_tokens: 9,
    temperature: 0.5,
  });
  return { report, requests: server.requests };
}

describe("servers", () => {
  const bearer = { authorization: `Bearer ${KEY}` };
  const blocks = [
    { type: "thinking", thinking: "…" },
    { type: "text", text: "h" },
    { type: "text", text: "i" },
  ];

  test.each([
    ["openai", "/base/chat/completions", bearer, { temperature: 0.5, max_completion_tokens: 9 }, chat("hi")],
    ["openai_compat", "/base/chat/completions", bearer, { temperature: 0.5, max_tokens: 9 }, chat("hi")],
    [
      "anthropic",
      "/base/v1/messages",
      { "x-api-key": KEY, "anthropic-version": "2023-06-01" },
      { temperature: 0.5, max_tokens: 9 },
      { content: blocks, stop_reason: "end_turn" },
    ],
    [
      "ollama",
      "/base/api/chat",
      {},
      { stream: false, options: { temperature: 0.5, num_predict: 9 } },
      { message: { content: "hi" }, done: true, done_reason: "stop" },
    ],
  ])("%s is asked in its own format", async (kind, url, headers, fields, reply) => {
    const { report, requests } = await askServer(kind, reply);
    expect(report.value).toBe('"hi"');
    expect(requests).toMatchObject([{ method: "POST", url, headers }]);
    expect(JSON.parse(requests[0].body)).toEqual({ model: "small/v1", messages: MESSAGES, ...fields });
  });

  test("anthropic without a temperature is asked in its current version", async () => {
    const server = await loopbackServer(() => JSON.stringify({ content: blocks, stop_reason: "end_turn" }));
    await ask({ kind: "anthropic", base_url: server.url, api_key_env: "BOX_KEY" });
    const [{ headers, body }] = server.requests;
    expect(headers).toMatchObject({ ...bearer, "anthropic-version": "2026-10-21" });
    expect(JSON.parse(body)).toEqual({ model: "small/v1", messages: MESSAGES, max_tokens: 1024 });
  });

  test.each([
    ["openai", 200, chat("half", "length"), "was cut off"],
    ...["model_length", "error", "abort", "tool_calls"].map((end) => [
      "openai_compat",
      200,
      chat("half", end),
      `\`${end}\``,
    ]),
    ["openai_compat", 200, chat("half", null), "does not say how it ended"],
    ["anthropic", 200, { content: blocks, stop_reason: "tool_use" }, "may not be whole"],
    ["ollama", 200, { message: { content: "half" }, done: true, done_reason: "unload" }, "may not be whole"],
    ["openai", 200, chat(null), "is empty"],
    ["openai", 200, chat("", "content_filter"), "content filter"],
    ["openai", 200, { choices: [{ message: { content: null, refusal: "No." } }] }, "refused: No."],
    ["openai", 200, { choices: [] }, "has no text"],
    ["openai", 200, "<html>", "is not JSON"],
    ["openai", 429, { error: { message: "Slow down." } }, "status 429 (rate limited): Slow down."],
    ["openai", 307, "", "status 307"],
    ["openai_compat", 500, "upstream down", "status 500: upstream down"],
    ["anthropic", 200, { content: blocks, stop_reason: "max_tokens" }, "was cut off"],
    ["anthropic", 200, { content: [], stop_reason: "end_turn" }, "is empty"],
    [
      "anthropic",
      529,
      { type: "error", error: { type: "overloaded_error", message: "Overloaded" } },
      "status 529: Overloaded",
    ],
    ["ollama", 200, { message: { content: "half" }, done: true, done_reason: "length" }, "was cut off"],
    ["ollama", 404, { error: "model not found" }, "status 404: model not found"],
  ])("%s answering %i %j fails at the call", async (kind, status, reply, message) => {
    const { report, requests } = await askServer(kind, reply, status);
    expect(report.error).toMatchObject({ message: expect.stringContaining(message), location: { line: 2 } });
    expect(requests).toHaveLength(1);
  });

  test("a key is hidden in a message, and never in a reply", async () => {
    const { report } = await askServer("openai", { error: { message: `Incorrect key: ${KEY}` } }, 401);
    expect(JSON.stringify(report)).toContain("Incorrect key: [key]");
    expect(JSON.stringify(report)).not.toContain(KEY);
    expect((await askServer("openai", chat(`<input ${KEY}>`))).report.value).toBe(`"<input ${KEY}>"`);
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

  test("on Windows gets no model's name that a batch file would read as a command", () => {
    const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
    onTestFinished(() => platform.mockRestore());
    expect(() => askCommand(node(""), { prompt: "", model: "a&b" })).toThrow("on Windows");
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
});

test.each([
  [{ kind: "bedrock", region: "x" }, /`bedrock`.*`--handlers`/],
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
