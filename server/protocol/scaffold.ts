/** The files of a new workflow that runs and passes its tests, by their paths. The editor and `boruna new` both write them. */
export function scaffoldFiles(name: string): Readonly<Record<string, string>> {
  return {
    "workflow.json": workflowNamed(name),
    "policy.json": POLICY,
    "demo.json": DEMO_ANSWERS,
    "steps/fetch.ax": FETCH_STEP,
    "steps/summarize.ax": SUMMARIZE_STEP,
    "steps/fetch_test.ax": FETCH_TESTS,
    "tests/summarizes.test.json": SUMMARIZES,
    "tests/server-is-down.test.json": SERVER_IS_DOWN,
    "tests/denied.test.json": DENIED,
  };
}

function workflowNamed(name: string): string {
  return `{
  "schema_version": 1,
  "name": ${JSON.stringify(name)},
  "version": "0.1.0",
  "steps": {
    "fetch": {
      "kind": "source",
      "source": "steps/fetch.ax",
      "capabilities": ["net.fetch"]
    },
    "summarize": {
      "kind": "source",
      "source": "steps/summarize.ax",
      "capabilities": ["llm.call"],
      "inputs": { "article": "fetch.result" }
    }
  },
  "edges": [["fetch", "summarize"]]
}
`;
}

const POLICY = `{
  "schema_version": 1,
  "default_allow": false,
  "rules": {
    "llm.call": { "allow": true, "budget": 1 },
    "net.fetch": { "allow": true, "budget": 1 },
    "step.input": { "allow": true, "budget": 0 }
  },
  "net_policy": { "allowed_domains": ["example.com"] }
}
`;

const DEMO_ANSWERS = `{
  "net.fetch": [{ "result": { "title": "Bees can count", "text": "In a trial, bees told four shapes from five." } }],
  "llm.call": [{ "result": { "headline": "Bees know their numbers", "keywords": ["bees", "counting"] } }]
}
`;

const FETCH_STEP = `type Article {
    title: String,
    text: String,
}

// A call needs its capability three times: here, in the step's list, and in the policy.
// In a demo run, demo.json answers it. The result's type says what to read from the JSON.
fn main() -> Result<Article, String> !{net.fetch} {
    json_decode(net_fetch("https://example.com/articles/1"))
}
`;

const SUMMARIZE_STEP = `// The fields that this step takes from the result of \`fetch\`. They are checked as you type.
type Article {
    text: String,
}

type Summary {
    headline: String,
    keywords: List<String>,
}

// The empty body stands for one call of the model, which is held to the result's type.
fn summarize(prompt: String, model: String) -> Summary !{llm.call} {
}

// The parameters of \`main\` are the step's \`inputs\` in workflow.json.
fn main(article: Article) -> Summary !{llm.call} {
    summarize("Summarize this article: " ++ article.text, "ollama/llama3")
}
`;

const FETCH_TESTS = `// A test sees the items of fetch.ax. Run it from the gutter, or with \`boruna test\`.
fn test_the_article_is_read_from_the_reply() !{net.fetch} {
    let article = Article { title: "Ants", text: "They farm." }
    demo_answer("net.fetch", json_encode(article))
    assert_eq(main(), Ok(article))
}

fn test_a_reply_that_is_no_json_is_an_error() -> Bool !{net.fetch} {
    demo_answer("net.fetch", "<html>")
    match main() {
        Ok(_) => false,
        Err(_) => true,
    }
}
`;

const SUMMARIZES = `{
  "answers": { "llm.call": [{ "result": { "headline": "Bees count", "keywords": ["bees"] } }] },
  "expect": {
    "steps": { "summarize": { "headline": "Bees count", "keywords": ["bees"] } },
    "calls": { "llm.call": 1, "net.fetch": 1 }
  }
}
`;

const SERVER_IS_DOWN = `{
  "answers": { "net.fetch": [{ "status": 503 }] },
  "expect": { "status": "failed", "error": "TransientNetwork", "calls": { "llm.call": 0 } }
}
`;

const DENIED = `{
  "policy": "deny-all",
  "expect": { "status": "failed", "error": "CapabilityDenied", "calls": { "net.fetch": 0 } }
}
`;
