import { fixture } from "../support/fixture";

const CURSOR = "$0";

/** A project in which one file has the cursor mark. A lone text is `main.ax`. `at` is what a feature takes. */
export function withCursor(texts, options = {}) {
  const files = typeof texts === "string" ? { "main.ax": texts } : texts;
  const [path, marked] = Object.entries(files).find(([, text]) => typeof text === "string" && text.includes(CURSOR));
  const made = fixture({ ...files, [path]: marked.replace(CURSOR, "") }, options);
  const file = made.id(path);
  return { ...made, path, file, at: [made.project, file, marked.indexOf(CURSOR)] };
}

/** The text with each span in `«»`. */
export function withMarks(text, spans) {
  return spans
    .toSorted((left, right) => right.start - left.start)
    .reduce(
      (marked, { start, end }) => `${marked.slice(0, start)}«${marked.slice(start, end)}»${marked.slice(end)}`,
      text,
    );
}

export const LIBRARY = {
  "libs/acme-http/package.ax.json": {
    name: "acme.http",
    version: "1.2.0",
    description: "Fetches [pages](https://pages.example).",
    required_capabilities: ["net.fetch"],
  },
  "libs/acme-http/src/core.ax": `type Page { url: String, body: String }

// Loads one page.
fn load(url: String) -> Page !{net.fetch} { Page { url: url, body: net_fetch(url) } }
`,
};

export const WORKFLOW = {
  "workflow.json": {
    name: "report",
    steps: {
      fetch: { kind: "source", source: "fetch.ax" },
      shape: { kind: "source", source: "main.ax", inputs: { page: "fetch.result" } },
      save: { kind: "source", source: "fetch.ax", depends_on: ["shape"] },
    },
  },
  "fetch.ax": "fn main() -> List<Int> { [1] }",
};
