import { describe, expect, it } from "vitest";
import {
  code,
  codeBlock,
  DIVIDER,
  link,
  list,
  paragraph,
  prose,
  strong,
  toMarkdown,
  toPlainText,
} from "../../server/ide/markup";

const target = { file: "/my (new) project/a.ax", start: 0, end: 1 };
const uriOf = ({ file }) => `file://${file}`;

describe("Markdown", () => {
  it.each([
    ["[a](b)", "\\[a\\](b)"],
    ["![a](b)", "!\\[a\\](b)"],
    ["<img src=x> &amp;", "\\<img src=x\\> \\&amp;"],
    ["`a` *b* _c_ ~d~ $e$ a|b", "\\`a\\` \\*b\\* \\_c\\_ \\~d\\~ \\$e\\$ a\\|b"],
    ["https://a.example www.a.example a@b.example", "https\\://a.example www\\.a.example a\\@b.example"],
    ["# title", "\\# title"],
    ["- item", "\\- item"],
    ["12. item", "12\\. item"],
    ["    indented", "indented"],
    ["one\r\n\r\n# two", "one # two"],
    ["back\\slash", "back\\\\slash"],
    ["1.5 calls of net.fetch in load_page, größe_中", "1.5 calls of net.fetch in load_page, größe_中"],
  ])("shows %j as text", (text, markdown) => {
    expect(toMarkdown([paragraph(text)])).toBe(markdown);
  });

  it("keeps backticks inside code", () => {
    expect(toMarkdown([paragraph(code("a` [b](c) ``"))])).toBe("``` a` [b](c) `` ```");
    expect(toMarkdown([paragraph(code("a\n\n[b](c)"))])).toBe("`a [b](c)`");
    expect(toMarkdown([codeBlock('"\n```\n[a](b)"')])).toBe('````ax\n"\n```\n[a](b)"\n````');
  });

  it("keeps a link's text and address inside the link, and never makes it an image", () => {
    expect(toMarkdown([paragraph("look!", link("a](b)", target))], uriOf)).toBe(
      "look\\![a\\](b)](file:///my%20%28new%29%20project/a.ax)",
    );
  });
});

it("renders every block both ways", () => {
  const markup = [
    codeBlock("fn f()"),
    paragraph(strong("Needs"), ...prose(" `net.fetch` <here>")),
    DIVIDER,
    list([[link("a.ax", target)], ["- b"]]),
  ];
  expect(toMarkdown(markup)).toBe("```ax\nfn f()\n```\n\n**Needs** `net.fetch` \\<here\\>\n\n---\n\n- a.ax\n- \\- b");
  expect(toPlainText(markup)).toBe("fn f()\n\nNeeds net.fetch <here>\n\n---\n\n- a.ax\n- - b");
});
