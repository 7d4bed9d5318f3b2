// The page of the panel for an app. Every text of the user's becomes a text node.
import type { AppCycle, AppReport, AppScreen, ValueTree } from "../../../server/protocol/app-report";
import { button, element, titled } from "../../graph/page/elements";
import type { PageRequest, PageState, SavedPage } from "../messages";
import "./style.css";

declare function acquireVsCodeApi(): {
  postMessage(request: PageRequest): void;
  getState(): SavedPage | undefined;
  setState(state: SavedPage): void;
};

const host = acquireVsCodeApi();
let messages = host.getState()?.messages ?? [];
/** The last run in which the app started. It stays while the source has an error. */
let history: AppReport | undefined;
/** The number of the cycle that is shown, where 0 is the start. Undefined follows the latest. */
let chosen: number | undefined;
let isWaiting = false;

const box = Object.assign(document.createElement("input"), { placeholder: "tag:payload", ariaLabel: "Message" });
const effects = Object.assign(document.createElement("input"), { type: "checkbox" });
const explanation = "Pass effects and views through the gateway, and send their demo answers back";
const problem = Object.assign(element("div", "problem"), { role: "alert" });
const notes = element("div", "notes");
const view = element("div", "tree");
const state = element("div", "tree");
const cycles = Object.assign(document.createElement("select"), { size: 10, ariaLabel: "History" });
document.body.append(
  element(
    "header",
    "",
    box,
    button("primary", "Send", "send", send),
    button("", "Restart", "restart", () => run([])),
    titled(element("label", "", effects, "Perform effects"), explanation),
  ),
  problem,
  element("main", "", section("View", view), section("State", state)),
  section("History", cycles),
  notes,
);

effects.checked = host.getState()?.effects ?? false;
effects.addEventListener("change", () => run(messages));
box.addEventListener("keydown", ({ key, isComposing }) => key === "Enter" && !isComposing && send());
cycles.addEventListener("change", () => {
  chosen = cycles.selectedIndex === cycles.length - 1 ? undefined : cycles.selectedIndex;
  showScreen();
});
window.addEventListener("message", ({ data }: MessageEvent<PageState>) => receive(data));
run(messages);
box.focus();

/** The message follows the state that is shown. It takes the place of those after that, and of one that failed. */
function send(): void {
  const text = box.value.trim();
  if (text === "") return;
  box.value = "";
  const upToChosen = chosen === undefined ? messages.length : (history?.cycles[chosen - 1]?.message.sent ?? -1) + 1;
  const failedAt = isWaiting ? undefined : history?.failed_message?.sent;
  run([...messages.slice(0, Math.min(upToChosen, failedAt ?? upToChosen)), text]);
}

function run(sent: readonly string[]): void {
  messages = sent;
  chosen = undefined;
  isWaiting = true;
  host.setState({ ...host.getState(), messages, effects: effects.checked });
  host.postMessage({ kind: "run", messages, effects: effects.checked });
}

function receive({ file, report, refusal }: PageState): void {
  isWaiting = false;
  host.setState({ ...host.getState(), file });
  if (report?.initial) history = report;
  document.body.classList.toggle("outdated", history !== report);
  const { error, failed_message: failed } = report ?? {};
  const reason = refusal ?? (error && `${failed ? `“${failed.text}” failed: ` : ""}${error.message}`);
  const place = error?.location && `Line ${error.location.line}`;
  const link = place ? [button("link", place, "error", () => host.postMessage({ kind: "showError" }))] : [];
  problem.replaceChildren(...(reason ? [reason, " ", ...link] : []));
  notes.replaceChildren(
    ...[...(report?.notes ?? []), ...(report?.debug_output ?? [])].map((line) => element("p", "", line)),
  );
  if (!history) return;
  cycles.replaceChildren(new Option("0  start"), ...history.cycles.map((cycle, index) => optionOf(cycle, index)));
  if (chosen !== undefined && chosen >= history.cycles.length) chosen = undefined;
  cycles.selectedIndex = chosen ?? history.cycles.length;
  showScreen();
}

function optionOf({ message, shown_effects }: AppCycle, index: number): HTMLElement {
  const asked = shown_effects.map(({ kind, payload }) => `  →  ${kind}(${payload})`).join("");
  const line = `${index + 1}  ${message.is_answer ? "answer " : ""}${message.text}${asked}`;
  return titled(new Option(line), line);
}

function showScreen(): void {
  const screen: AppScreen | null | undefined = history?.cycles[cycles.selectedIndex - 1] ?? history?.initial;
  if (!screen?.trees) return;
  view.replaceChildren(treeOf(screen.trees.view));
  state.replaceChildren(treeOf(screen.trees.state));
}

function treeOf({ name, text, parts }: ValueTree): HTMLElement {
  const label = name === "" ? [] : [element("span", "name", `${name}: `)];
  if (!parts) return element("div", "leaf", ...label, text);
  const summary = element("summary", "", ...label, element("span", "type", text));
  return Object.assign(element("details", "", summary, ...parts.map(treeOf)), { open: true });
}

function section(title: string, content: HTMLElement): HTMLElement {
  return Object.assign(element("section", "", element("h2", "", title), content), { ariaLabel: title });
}
