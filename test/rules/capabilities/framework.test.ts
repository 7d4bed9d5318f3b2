import { expect, test } from "vitest";
import { checkFindings } from "../../support/findings";

const EFFECT = "type Effect { kind: String, payload: String, callback_tag: String }";
const APP = `${EFFECT}
type Update { state: Int, effects: List<Effect> }
type Policies { capabilities: List<String>, max_effects: Int, max_steps: Int }
type Shape { kind: String }
fn init() -> Int { 0 }`;

test("update and view stay pure beside init, and are offered no annotation", () => {
  const { found } = checkFindings(`
fn init() -> Int !{time.now} { time_now() }
fn update(state: Int, message: String) -> Int { time_now() }
//                                              ^^^^^^^^ error undeclared-capability
fn view(state: Int) -> String !{fs.read} { fs_read("a") }
//                            ^^^^^^^^^^ error framework-purity
`);
  expect(found[0].fixes()).toEqual([]);
});

test("an effect that a library builds is reported at the call, and other records with a kind are no effects", () => {
  const { fix, problems } = checkFindings({
    "libs/web/src/core.ax": `${EFFECT}
fn get(url: String) -> Effect { Effect { kind: "http_request", payload: url, callback_tag: "" } }`,
    "app.ax": `import "web"
${APP}
fn update(state: Int, message: String) -> Update {
    let shape = Shape { kind: "circle" }
    Update { state: state, effects: [get(message)] }
    //                               ^^^ warning effect-not-permitted
}
fn policies() -> Policies {
    let allowed = ["time.now"]
    Policies { capabilities: allowed, max_effects: 1, max_steps: 1 }
}`,
  });
  expect(fix("effect-not-permitted").kind).toBe("widening");
  expect(problems()).toEqual([]);
});

test("a list that policies() computes is not guessed at", () => {
  checkFindings(`${APP}
fn update(state: Int, message: String) -> Update {
    Update { state: state, effects: [Effect { kind: "timer", payload: "", callback_tag: "" }] }
}
fn policies() -> Policies { Policies { capabilities: list_push([], "time.now"), max_effects: 1, max_steps: 1 } }`);
});
