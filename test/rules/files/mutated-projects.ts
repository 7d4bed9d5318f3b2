import fc from "fast-check";
import { applyEdit, edits } from "../../grammar/programs";

const SOURCES = {
  "load.ax": 'import "acme-web"\nfn main() -> Int !{net.fetch} { __builtin_string_len(page()) }\n',
  "ask.ax": 'fn main() -> String !{llm.call, step.input} { llm_call(step_input("doc"), "m") }\n',
  "list/only.ax": "fn main() -> Int !{time.now} { time_now() }\n",
  "libs/acme-web/src/core.ax": 'fn page() -> String !{net.fetch} { net_fetch("https://example.com/a") }\n',
};

const ALLOWED = { allow: true, budget: 2 };

/** One valid file of every JSON format, with all of its keys. */
const DOCUMENTS = {
  "workflow.json": {
    schema_version: 1,
    name: "desk",
    version: "1.0.0",
    description: "Asks about a page.",
    steps: {
      load: {
        kind: "source",
        source: "load.ax",
        capabilities: ["net.fetch"],
        outputs: { result: "Int" },
        timeout_ms: 100,
        retry: { max_attempts: 2, on_transient: true, retry_on: ["transient_network"] },
        budget: { max_tokens: 1, max_calls: 1 },
        required_capability_versions: { "net.fetch": "1" },
      },
      gate: {
        kind: "approval_gate",
        required_role: "editor",
        condition: "always",
        confidence_gate: { source_step: "load", calibration: "calibration.json", alpha_permille: 100 },
      },
      wait: { kind: "external_trigger", description: "A reply.", depends_on: ["gate"] },
      ask: { kind: "source", source: "ask.ax", capabilities: ["llm.call"], inputs: { doc: "load.result" } },
    },
    edges: [
      ["load", "gate"],
      ["wait", "ask"],
    ],
  },
  "list/workflow.json": { steps: [{ id: "only", source: "only.ax", capabilities: ["time"] }] },
  "calibration.json": { version: 1, examples: [{ score: 900, correct: true }] },
  "policy.json": {
    schema_version: 1,
    default_allow: false,
    rules: { "net.fetch": ALLOWED, "llm.call": ALLOWED, "step.input": ALLOWED, "time.now": ALLOWED },
    net_policy: {
      allowed_domains: ["example.com"],
      allowed_methods: ["GET"],
      max_response_bytes: 9,
      timeout_ms: 9,
      allow_redirects: false,
    },
    fs_policy: { allowed_roots: ["out"], max_read_bytes: 9, allow_delete: false, max_list_entries: 9 },
  },
  "package.ax.json": { name: "desk", dependencies: { "acme.web": "1.0.0" }, capabilities_required: ["net.fetch"] },
  "libs/acme-web/package.ax.json": {
    name: "acme.web",
    version: "1.0.0",
    description: "Pages",
    dependencies: {},
    required_capabilities: ["net.fetch"],
    exposed_modules: ["core"],
  },
  "policy.ax.json": { allowed_capabilities: ["net.fetch"] },
  "boruna.json": {
    policy: "policy.json",
    rules: { "no-policy": "off" },
    portable: false,
    libs: ["libs"],
    exclude: ["x"],
  },
  "demo.json": { "net.fetch": [{ args: ["https://example.com/a"], result: "page" }, { error: "down" }] },
};

export const VALID_PROJECT = { ...SOURCES, ...DOCUMENTS };

/** Every key and string of the documents, so that a change often names something real in the wrong place. */
const WORDS = [...new Set(JSON.stringify(DOCUMENTS).match(/(?<=[{[,:]")[^"]*/g))];
const ODD_WORDS = ["", " ", ".", "..", "/", "a\\b", "\0", "\n", "\ud800", "__proto__", "constructor", "**/[", "!", "*"];
const word = fc.constantFrom(...WORDS, ...ODD_WORDS, ...Object.keys(VALID_PROJECT));
const scalar = fc.oneof(word, fc.constantFrom(0, -1, 1.5, 1000, 2 ** 32, 2 ** 64, 1e308, null, true, false));
const value = fc.oneof(scalar, fc.array(scalar, { maxLength: 2 }), fc.dictionary(word, scalar, { maxKeys: 2 }));

const changes = fc.record({
  path: fc.constantFrom(...Object.keys(DOCUMENTS), "workflow.json"),
  place: fc.nat(9999),
  action: fc.constantFrom("replace", "replace", "remove", "rename", "copy", "retype"),
  key: word,
  value,
  edit: edits,
});

/** The valid project after a few changes to its JSON: to a value, to a key, or to the text itself. */
export const mutatedProjects = fc.noBias(fc.array(changes, { minLength: 1, maxLength: 4 })).map((chosen) => {
  const files = structuredClone(VALID_PROJECT);
  for (const change of chosen) if (change.action !== "retype") changeMember(files[change.path], change);
  for (const path of Object.keys(DOCUMENTS)) files[path] = JSON.stringify(files[path], undefined, 1);
  for (const { action, path, edit } of chosen) if (action === "retype") files[path] = applyEdit(files[path], edit);
  return files;
});

function changeMember(document, { place, action, key, value }) {
  const members = membersOf(document);
  const [holder, name] = members[place % members.length] ?? [document, key];
  const member = action === "replace" ? value : holder[name];
  const isList = Array.isArray(holder);
  if (action === "remove" || action === "rename") isList ? holder.splice(name, 1) : delete holder[name];
  if (action === "remove") return;
  const target = action === "replace" ? name : isList ? holder.length : key;
  // Assigning to `__proto__` would add no member.
  const added = { value: structuredClone(member), enumerable: true, writable: true, configurable: true };
  Object.defineProperty(holder, target, added);
}

function membersOf(holder) {
  if (typeof holder !== "object" || holder === null) return [];
  return Object.keys(holder).flatMap((name) => [[holder, name], ...membersOf(holder[name])]);
}
