import { cpSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";

const PATIENCE_MILLISECONDS = 60_000;
const ONE_ATTEMPT = { timeout: 8000 };

/** A VS Code window on a fresh copy of an example, with `files` added, and the things that a user does in it. */
export async function openWorkbench(codeServer, { example, files = {}, viewport = { width: 1440, height: 900 } }) {
  // The space is on purpose.
  const folder = join(mkdtempSync(join(codeServer.home, "my projects ")), example ?? "project");
  if (example) cpSync(join("examples", example), folder, { recursive: true });
  else mkdirSync(folder);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }

  const context = await codeServer.browser.newContext({ viewport });
  context.setDefaultTimeout(PATIENCE_MILLISECONDS);
  const page = await context.newPage();
  await page.goto(`${codeServer.url}?folder=${encodeURIComponent(folder)}`);
  await page.locator(".explorer-folders-view").waitFor();

  const editor = page.locator(".editor-group-container.active .editor-instance");
  const quickInput = page.locator(".quick-input-widget");
  const quickRows = quickInput.locator(".monaco-list-row");

  const until = (locator, action) => retry(() => action().then(() => locator.first().waitFor(ONE_ATTEMPT)));

  const search = (text, row) =>
    retry(async () => {
      // An open palette never learns of commands that have come since.
      if (await quickInput.isVisible()) await page.keyboard.press("Escape");
      await page.keyboard.press("F1");
      await quickInput.locator("input").fill(text, ONE_ATTEMPT);
      // Not waiting after the click keeps a slow command from being run twice.
      await row.first().click({ ...ONE_ATTEMPT, noWaitAfter: true });
    });

  return {
    page,
    folder,
    editor,
    quickInput,
    until,
    close: () => context.close(),
    command: (title) => search(`>${title}`, quickRows.filter({ hasText: title })),
    // A closed list keeps its rows, and uses them again for other items.
    pick: (label) => quickRows.filter({ hasText: label, visible: true }).first().click(),
    notification: (text) => page.locator(".notification-toast").filter({ hasText: text }),
    lens: (title) => editor.locator(".codelens-decoration a").filter({ hasText: title }).first(),
    webview: page.frameLocator("iframe.webview.ready").frameLocator("#active-frame"),
    runStatus: page.locator(".statusbar-item").filter({ hasText: "Demo run" }),
    debugConsole: async () => (await page.locator(".repl .monaco-list-row").allTextContents()).join("\n"),
    policyStatus: page.locator(".statusbar-item").filter({ hasText: "Policy:" }),

    /** Saves the window as NAME.png in the folder that `BORUNA_SCREENSHOTS` names, for a person to look at. */
    async screenshot(name) {
      const into = process.env.BORUNA_SCREENSHOTS;
      if (into) await page.screenshot({ path: join(into, `${name}.png`) });
    },

    async open(path) {
      await search(path, quickRows.filter({ hasText: basename(path) }));
      await editor
        .locator(`.monaco-editor.focused[data-uri$="/${isAbsolute(path) ? basename(path) : path}"]`)
        .waitFor();
    },

    async reload() {
      await Promise.all([
        page.waitForEvent("load"),
        search(">Developer: Reload Window", quickRows.filter({ hasText: "Reload Window" })),
      ]);
      await page.locator(".explorer-folders-view").waitFor();
    },

    async goTo(line, column) {
      await search(`:${line}:${column}`, quickRows.filter({ hasText: `line ${line}` }));
      await editor.locator(".monaco-editor.focused").waitFor();
    },

    /** The text of the hover at the cursor. */
    async hover() {
      const hover = editor.locator(".monaco-hover:not(.hidden)").filter({ has: page.locator(".hover-contents") });
      await until(hover.filter({ hasNotText: "Loading" }), async () => {
        await page.keyboard.press("Control+k");
        await page.keyboard.press("Control+i");
      });
      return hover.first().innerText();
    },

    /** The rows of the Problems view, which must be open. */
    problems: () =>
      page
        .locator(".markers-panel .monaco-list-row")
        .evaluateAll((rows) => rows.map((row) => row.textContent).join("\n")),

    text: () => linesOf(editor),
    runLog: () => linesOf(page.locator(".output-view")),

    /** What a run wrote at the ends of lines. VS Code draws it as CSS content. */
    marks: () =>
      editor
        .locator('.view-line span[class*="TextEditorDecorationType"]')
        .evaluateAll((spans) => spans.map((span) => getComputedStyle(span, "::after").content).join("\n")),
  };
}

/** Repeats what a busy window may drop: a key pressed before its handler exists, or a list closed by a change of focus. */
async function retry(action) {
  const deadline = Date.now() + PATIENCE_MILLISECONDS;
  for (;;) {
    try {
      return await action();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** The lines in view. The editor keeps them in no order, and draws spaces as no-break spaces. */
function linesOf(container) {
  return container.locator(".view-lines > .view-line").evaluateAll((lines) =>
    lines
      .sort((upper, lower) => upper.offsetTop - lower.offsetTop)
      .map((line) => line.textContent.replaceAll("\u00a0", " "))
      .join("\n"),
  );
}
