// The manual is docs/, which the npm package and the extension both carry. These are the pages that are made from it.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { posix } from "node:path";

const PICTURE = /^!\[.*\]\((.*)\)\n\n/gm;
const RELATIVE_LINK = /(?<=\]\()(?!https?:)([\w./-]*)(?:#([\w-]+))?(?=\))/g;
const CODE_OR_HEADING = /^```.*?^```|^(#+) ([^\n]*)/gms;

export const PAGES = [
  "README.md",
  ...readdirSync("docs").flatMap((name) => (/\.md$/.test(name) ? `docs/${name}` : [])),
];

const read = (page) => readFileSync(page, "utf8").replaceAll("\r\n", "\n");

/** Editors' Markdown previews know no `.ax`, and their colours for Rust fit it. */
export function writeRulePage() {
  writeFileSync("dist/rules.md", movedToDist("docs/rules.md").replace(/^```ax\b/gm, "```rust"));
}

/** The README as the extension's page, and as the start of the manual for the command Open Manual. */
export function writeExtensionPages() {
  const { repository } = JSON.parse(read("package.json"));
  writeFileSync("dist/extension-page.md", extensionPage(repository));
  // A preview shows only the pictures in or below the folder of its page.
  const withPictureBeside = (markup, path) => {
    copyFileSync(posix.join("dist", path), `dist/${posix.basename(path)}`);
    return markup.replace(path, posix.basename(path));
  };
  writeFileSync("dist/manual.md", movedToDist("README.md").replace(PICTURE, withPictureBeside));
}

/**
 * VS Code's page for an extension shows only pictures from the web, and follows only links to the web or within the page.
 * vsce points both at the repository, if the manifest names one. Otherwise the manual follows the README on that one page.
 */
export function extensionPage(repository) {
  if (repository) return read("README.md");
  const pointer = "To read this with its pictures, run **Boruna: Open Manual** from the command palette.\n\n";
  const lastLinkTo = (page) => linksOf("README.md").findLastIndex(({ file }) => file === page);
  // The README's last links are its table of pages, and give their order here.
  const pages = PAGES.toSorted((a, b) => lastLinkTo(a) - lastLinkTo(b));
  return pages.map((page) => withAnchors(page).replace(PICTURE, page === "README.md" ? pointer : "")).join("\n");
}

function withAnchors(page) {
  // VS Code gives each heading an id too, and the prefix keeps ours apart from those.
  const idOf = (file, anchor) => ["manual", posix.basename(file, ".md"), anchor].filter(Boolean).join("--");
  return read(page)
    .replace(CODE_OR_HEADING, (text, level, title) =>
      level ? `${text} <a id="${idOf(page, level === "#" ? "" : anchorOf(title))}"></a>` : text,
    )
    .replace(RELATIVE_LINK, (link, path, anchor) => (/\.png$/.test(path) ? link : `#${idOf(path || page, anchor)}`));
}

function movedToDist(page) {
  return read(page).replace(RELATIVE_LINK, (link, path) => (path ? posix.join("..", posix.dirname(page), link) : link));
}

/** The links and pictures of a page, with their files named from the repository's root. */
export function linksOf(page) {
  return [...read(page).matchAll(RELATIVE_LINK)].map(([, path, anchor]) => ({
    file: path ? posix.join(page, "..", path) : page,
    anchor,
  }));
}

export function anchorsOf(page) {
  return [...read(page).matchAll(CODE_OR_HEADING)].flatMap(([, level, title]) => (level ? anchorOf(title) : []));
}

/** As GitHub and VS Code make it. */
const anchorOf = (title) =>
  title
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
