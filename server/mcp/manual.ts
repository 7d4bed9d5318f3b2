// How an agent learns the language: the server's instructions, and the manual that the package carries.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import * as z from "zod";
import { annotations, failure, optional, reply } from "./tool";

/** Some clients keep only the first 2,000 characters. */
export const INSTRUCTIONS = `This server checks, explains, runs and tests the Boruna project in its working folder. It writes nothing: you edit the files, and each call reads them anew. Runs are demo runs, with answers from demo.json or stock ones.

Boruna's language, .ax, looks like Rust but is not. It has no semicolons, methods, closures, indexing or +=. Call builtins as functions, and join Strings with ++.

\`\`\`ax
type Order { id: Int, cents: Int }
fn main() -> String !{net.fetch} {
    let order = Order { id: 7, cents: 900 }
    net_fetch("https://shop.example.com/orders/" ++ int_to_string(order.id))
}
\`\`\`

An effect needs three permissions: every function on the call stack declares its capability in !{...}, the step lists it in workflow.json, and the policy allows it.

Read the manual before you write code. Its pages are the resources boruna://manual/NAME.md, and boruna_manual gives them too. Start with language.md (syntax and all builtins), projects.md (workflows and policies) and testing.md. rules.md explains each finding.

1. Call boruna_project_check. Apply its safe_edits, or one patch of a finding, and check again until no error is left.
2. Call boruna_capability_reach and boruna_capability_flows to see what the code can touch, and whose data goes there.
3. Try it with boruna_workflow_run (one step or all), and call boruna_test.

A patch of low confidence widens a step's list or a policy. Apply one only if your user wants the code to have that effect.`;

/** The pictures, and the pages on how the product is built. */
const NOT_FOR_AGENTS = /^(images|architecture|performance)/;

interface Page {
  readonly name: string;
  readonly title: string;
  readonly sections: readonly string[];
  readonly text: string;
}

export function addManual(server: McpServer, folder: string): void {
  const pages = readdirSync(folder)
    .filter((name) => !NOT_FOR_AGENTS.test(name))
    .map((name) => readPage(folder, name));
  for (const { name, title, sections, text } of pages) {
    const about = { title, description: sections.join("; "), mimeType: "text/markdown" };
    // The pages' links to each other are relative, and so lead to these URIs.
    server.registerResource(name, `boruna://manual/${name}`, about, ({ href }) => ({
      contents: [{ uri: href, mimeType: about.mimeType, text }],
    }));
  }
  // Many clients show resources only to the user, and never to the model.
  server.registerTool(
    "boruna_manual",
    {
      description: "Read a page of the manual, or one of its sections. Without a page, list the pages and sections.",
      inputSchema: {
        page: optional(z.string(), "Such as language.md"),
        section: optional(z.string(), "A heading of that page. In rules.md, a rule's name"),
      },
      annotations,
    },
    ({ page: wanted, section }) => {
      const listed = pages.map(({ name, title, sections }) => ({ page: name, title, sections }));
      if (!wanted) return reply({ success: true, pages: listed });
      const page = pages.find(({ name }) => [wanted, `${wanted}.md`].includes(name));
      if (!page) return reply(failure("unknown_page", `There is no page \`${wanted}\`.`, { pages: listed }));
      const text = section ? sectionOf(page, section) : page.text;
      if (text) return reply({ success: true, page: page.name, text });
      return reply(failure("unknown_section", `There is no section \`${section}\`.`, { sections: page.sections }));
    },
  );
}

function readPage(folder: string, name: string): Page {
  const text = readFileSync(join(folder, name), "utf8");
  const [title = name, ...sections] = [...text.matchAll(/^#+ (.*)/gm)].map(([, heading = ""]) => plain(heading));
  return { name, title, sections, text };
}

/** With the sections below it. */
function sectionOf({ text }: Page, wanted: string): string | undefined {
  const headings = [...text.matchAll(/^(#+) (.*)/gm)];
  const at = headings.findIndex(([, , heading = ""]) => plain(heading).toLowerCase() === plain(wanted).toLowerCase());
  const start = headings[at];
  const end = headings.slice(at + 1).find(([, level = ""]) => level.length <= (start?.[1]?.length ?? 0));
  return start && text.slice(start.index, end?.index);
}

function plain(heading: string): string {
  return heading.replaceAll("`", "").trim();
}
