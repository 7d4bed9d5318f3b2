import { expect, test } from "vitest";
import { leastPolicy } from "../../server/project/analysis/least-policy";
import { fixture } from "../support/fixture";
import { stepsListing } from "../support/workflows";

test.each([
  [
    'net_fetch("https://b.test/") ++ net_request("https://A.test/x", "post", "")',
    ["a.test", "b.test"],
    ["GET", "POST"],
  ],
  ['wrapped("https://b.test/") ++ wrapped(base() ++ "/items/" ++ text)', ["b.test", "base.test"], ["GET"]],
  ['{ let url = "https://a.test/" let verb = "put" net_request(url ++ text, verb, "") }', ["a.test"], ["PUT"]],
  ['wrapped("https://b.test/") ++ wrapped(base() ++ text)', undefined, undefined],
  ['{ let later = wrapped wrapped("https://a.test/") ++ later(text) }', undefined, undefined],
  ['net_request("https://a.test/" ++ text, text, "")', ["a.test"], []],
  ['net_fetch("https://a.test/") ++ net_fetch(text)', undefined, undefined],
  ['net_fetch("https://a.test" ++ text)', undefined, undefined],
  ['net_fetch("https://*.a.test/")', undefined, undefined],
  ['{ let later = get later("https://a.test/") }', ["a.test"], ["GET"]],
])("%s is narrowed to %j and %j", (body, domains, methods) => {
  const { project, id } = fixture({
    "workflow.json": stepsListing({ a: ["random"] }),
    "a.ax": `fn get(url: String) -> String !{net} {}
fn base() -> String { "https://base.test" }
fn wrapped(url: String) -> String !{net} { if url == "" { "" } else { get(url) } }
fn main() -> String !{net} {\nlet text = string_trim(" x ")\n${body} }`,
  });
  const { rules, net } = leastPolicy(project, project.workflow(id("workflow.json")));
  expect([...rules.keys()]).toEqual(["net.fetch", "random"]);
  expect([net?.allowedDomains, net?.allowedMethods]).toEqual([domains, methods]);
});
