// Projects written for Boruna's reference implementation have habits that ours do not. None may earn a false finding.
import { expect, test } from "vitest";
import { startEditor } from "../support/lsp-client";
import { manifestOf, workflowOf } from "./samples";

const EFFECT = "type Effect { kind: String, payload: String, callback_tag: String }\n";

const FILES = {
  // A library that requires a capability only through the effect records that it builds, and has a `main` of its own.
  "libs/std-feeds/package.ax.json": manifestOf("std.feeds", { dependencies: {}, required_capabilities: ["net.fetch"] }),
  "libs/std-feeds/src/core.ax": `// std.feeds — describes requests, and performs none
${EFFECT}
fn poll(address: String) -> Effect {
    Effect { kind: "http_request", payload: address, callback_tag: "polled" }
}

fn main() -> Int {
    let effect: Effect = poll("https://feeds.example/a")
    0
}
`,
  // A framework app that repeats the library's type.
  "apps/reader.ax": `import "std-feeds"

type State { unread: Int }
type Msg { tag: String, payload: Int }
${EFFECT}type UpdateResult { state: State, effects: List<Effect> }
type UINode { tag: String, text: String }
type PolicySet { capabilities: List<String>, max_effects: Int, max_steps: Int }

fn init() -> State { State { unread: 0 } }

fn update(state: State, msg: Msg) -> UpdateResult {
    let unread: Int = if msg.tag == "polled" {
        state.unread + msg.payload
    } else {
        if msg.tag == "read" { 0 } else { state.unread }
    }
    UpdateResult {
        state: State { ..state, unread: unread },
        effects: [poll("https://feeds.example/a")],
    }
}

fn view(state: State) -> UINode { UINode { tag: "badge", text: "unread" } }

fn policies() -> PolicySet { PolicySet { capabilities: ["net.fetch"], max_effects: 4, max_steps: 9000 } }

fn main() -> Int { update(init(), Msg { tag: "polled", payload: 3 }).state.unread }
`,
  // No policy, an alias, a capability that is declared and not used, outputs of any name, inputs that nothing reads.
  "flows/digest/workflow.json": workflowOf(
    {
      collect: { source: "steps/collect.ax", capabilities: ["net.fetch"], outputs: { entries: "String" } },
      rank: {
        source: "steps/rank.ax",
        capabilities: [],
        inputs: { entries: "collect.result", again: "collect.result" },
        timeout_ms: null,
        retry: { max_attempts: 2, on_transient: true },
        budget: { max_calls: 3 },
      },
      review: { kind: "approval_gate", required_role: "editor", condition: "score >= 3", depends_on: ["rank"] },
      send_out: { source: "steps/send_out.ax", inputs: { score: "rank.result" }, depends_on: ["review"] },
    },
    { description: "Ranks feed entries.", edges: [["collect", "rank"]] },
  ),
  "flows/digest/steps/collect.ax": 'fn main() -> String !{net} {\n    "three entries"\n}\n',
  "flows/digest/steps/rank.ax":
    'fn main() -> Int !{step.input} {\n    let entries: String = step_input("entries")\n    match entries {\n        "" => 0,\n        _ => 4,\n    }\n}\n',
  "flows/digest/steps/send_out.ax": 'fn main() -> Result<String, String> {\n    Ok("sent")\n}\n',
};

test("they get no error or warning, and with no policy chosen nothing is shown as denied", async () => {
  const editor = await startEditor(FILES);
  expect(await editor.findings()).toEqual([]);
  const notes = Object.values(await editor.diagnostics()).flat();
  expect(notes.filter(({ severity }) => severity === 3).map(({ code }) => code)).toEqual(["no-policy"]);
  const { contents } = await editor.ask("hover", "flows/digest/workflow.json", "net.|fetch");
  expect(contents.value).toContain("No verdict");
});
